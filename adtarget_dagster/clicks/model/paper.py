"""The paper's hybrid model (its Algorithms 1 to 3), and the plain regression that it is compared with."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import lightgbm as lgb
import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from adtarget_dagster.clicks.logs.layout import CLICK, Pair
from adtarget_dagster.clicks.model.boosting import REPEATABLE
from adtarget_dagster.clicks.model.keys import Keys
from adtarget_dagster.clicks.model.rows import DAY, HOUR, USER, Rows

STATISTICS = ("mean", "sum", "std")

_ONE_REGRESSION = Lock()
_SELECTION_TREES = 50
_TREE_OPTIONS = REPEATABLE | {"learning_rate": 0.05, "feature_fraction": 0.3, "min_data_in_leaf": 50, "lambda_l2": 10}


@dataclass(frozen=True)
class Features:
    """The paper's matrices. The first `len(clicked)` rows are for training, and the rest are the tested day's."""

    clicked: np.ndarray
    one_hot: csr_array
    basic: np.ndarray
    statistical: np.ndarray
    names: list[str]


def make_features(rows: Rows, clicked: np.ndarray, pairs: Sequence[Pair], smoothing: float, shift: float) -> Features:
    """`rows` holds the training rows and then the tested ones, with a packed count for each pair."""
    prior = (clicked.sum() + 0.5) / (len(clicked) + 1)
    real_prior = prior / (prior + (1 - prior) / np.exp(shift))  # the pairs count every row, sampled or not
    hour, minute = rows.times % DAY // HOUR, rows.times % HOUR // 60
    matrices = {field.column: rows.keys(field.column).one_hot()[1] for field in rows.fields}
    days = rows.by_day()
    history = [
        _historical_ctr(matrix, days, clicked, prior, smoothing) for name, matrix in matrices.items() if name != USER
    ]
    statistical = np.empty((len(rows), 3 * len(pairs)), np.float32, order="F")
    for number, pair in enumerate(pairs):
        clicks, seen = np.divmod(rows.table[pair.column].to_numpy(), CLICK)
        spread = np.sqrt(clicks / np.maximum(seen, 1) * (seen - clicks) / np.maximum(seen - 1, 1))
        statistical[:, 3 * number : 3 * number + 3] = np.c_[
            smoothed(clicks, seen, real_prior, smoothing), clicks, spread
        ]
    return Features(
        clicked,
        hstack([*matrices.values(), Keys(hour).one_hot()[1]], format="csr"),
        np.stack([*history, hour, minute], axis=1, dtype=np.float32),
        statistical,
        [f"{pair.name}__{statistic}" for pair in pairs for statistic in STATISTICS],
    )


def smoothed(clicks: np.ndarray, impressions: np.ndarray, prior: float, smoothing: float) -> np.ndarray:
    """Equation 3, pulled toward the prior. As printed, it gives a value never seen a rate of 1."""
    return (clicks + smoothing * prior) / (impressions + smoothing)


def importances(features: Features, seed: int) -> pd.Series:
    """Algorithm 2's scores: each statistical feature's share of the trees' gain, largest first.

    On labels of 0 and 1, the fall in squared error is half the fall in Gini impurity, weighted by the node's size.
    """
    gains = np.zeros(len(features.names))
    if features.names:
        options = _TREE_OPTIONS | {"objective": "l2", "learning_rate": 0.1, "max_depth": 3, "num_leaves": 8}
        rows = lgb.Dataset(features.statistical[: len(features.clicked)], features.clicked)
        gains = lgb.train(options | {"seed": seed}, rows, _SELECTION_TREES).feature_importance("gain")
    return pd.Series(gains / (gains.sum() or 1), features.names).sort_values(ascending=False, kind="stable")


def select(shares: pd.Series, threshold: float) -> list[str]:
    """Algorithm 2's choice: features while their shares add up to at most `threshold`, but always the first."""
    within = (shares.cumsum() <= threshold + 1e-9) | (np.arange(len(shares)) == 0)
    return list(shares.index[within & (shares > 0)])


def hybrid_log_odds(
    features: Features, selected: Sequence[str], *, trees: int, depth: int, seed: int
) -> dict[str, np.ndarray]:
    """The tested rows' log odds from the trees alone, and from a regression on their leaves."""
    known = len(features.clicked)
    table = np.c_[features.basic, features.statistical[:, [features.names.index(name) for name in selected]]]
    options = _TREE_OPTIONS | {"objective": "binary", "max_depth": depth, "num_leaves": 2**depth, "seed": seed}
    booster = lgb.train(options, lgb.Dataset(table[:known], features.clicked), trees)
    leaves = np.asarray(booster.predict(table, pred_leaf=True, num_threads=1), np.int32).reshape(len(table), -1)
    grown = leaves.shape[1]
    columns = (leaves + np.arange(grown, dtype=np.int32) * 2**depth).ravel()
    starts = np.arange(0, columns.size + 1, grown, dtype=np.int32)
    one_hot = csr_array((np.ones(columns.size, np.float32), columns, starts), shape=(len(table), grown * 2**depth))
    return {
        "trees": np.asarray(booster.predict(table[known:], raw_score=True, num_threads=1)),
        # The leaves were grown on these very rows, so only a strong penalty keeps the regression from overfitting.
        "hybrid": _regress(one_hot, features.clicked, inverse_penalty=0.25 / grown, tolerance=1e-3),
    }


def regression_log_odds(features: Features) -> np.ndarray:
    """The tested rows' log odds from a logistic regression on the fields and the hour."""
    return _regress(features.one_hot, features.clicked, inverse_penalty=0.1, tolerance=1e-4)


def _regress(one_hot: csr_array, clicked: np.ndarray, inverse_penalty: float, tolerance: float) -> np.ndarray:
    # BLAS adds up in another order with more threads. That limit and the filter hold for the whole process.
    with _ONE_REGRESSION, threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        regression = LogisticRegression(C=inverse_penalty, tol=tolerance).fit(one_hot[: len(clicked)], clicked)
    return regression.decision_function(one_hot[len(clicked) :]).astype(np.float64)


def _historical_ctr(
    matrix: csr_array, days: list[np.ndarray], clicked: np.ndarray, prior: float, smoothing: float
) -> np.ndarray:
    """The smoothed click rate of each row's values on the days before its own."""
    rates, clicks, seen = np.empty(matrix.shape[0]), np.zeros(matrix.shape[1]), np.zeros(matrix.shape[1])
    for day in days:
        rows = matrix[day]
        rates[day] = rows @ smoothed(clicks, seen, prior, smoothing)
        if day[0] < len(clicked):
            clicks, seen = clicks + rows.T @ clicked[day], seen + rows.sum(axis=0)
    return rates
