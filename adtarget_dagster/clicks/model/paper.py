"""The paper's hybrid model (its Algorithms 1 to 3), and the plain regression that it is compared with."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Lock

import lightgbm as lgb
import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from adtarget_dagster.clicks.logs.layout import CLICK, IMPRESSION_BITS
from adtarget_dagster.clicks.model.boosting import REPEATABLE, dataset
from adtarget_dagster.clicks.model.forest import Forest
from adtarget_dagster.clicks.model.keys import Keys
from adtarget_dagster.clicks.model.rows import DAY, HOUR, USER, Rows

_ONE_REGRESSION = Lock()
_SELECTION_TREES = 50
_TREE_OPTIONS = REPEATABLE | {"learning_rate": 0.05, "feature_fraction": 0.3, "min_data_in_leaf": 50, "lambda_l2": 10}


@dataclass(frozen=True)
class Features:
    """The paper's features. The first `len(clicked)` rows are for training, and the rest are the tested day's."""

    clicked: np.ndarray
    basic: list[np.ndarray]
    statistical: dict[str, np.ndarray]

    def dataset(self, columns: Sequence[np.ndarray]) -> lgb.Dataset:
        return dataset([column[: len(self.clicked)] for column in columns], self.clicked)


def make_features(
    rows: Rows, clicked: np.ndarray, counts: Mapping[str, np.ndarray], smoothing: float, shift: float
) -> Features:
    """`rows` holds the training rows and then the tested ones, and `counts` each pair's packed counts for them."""
    prior = float(clicked.sum() + 0.5) / (len(clicked) + 1)
    real_prior = prior / (prior + (1 - prior) / math.exp(shift))  # the pairs count every row, sampled or not
    days, statistical = rows.by_day(), {}
    history = [
        _historical_ctr(rows.keys(field.column).one_hot()[1], days, clicked, prior, smoothing)
        for field in rows.fields
        if field.column != USER
    ]
    for pair, packed in counts.items():
        clicks, seen = (packed >> IMPRESSION_BITS).astype(np.float32), (packed & CLICK - 1).astype(np.float32)
        statistical[f"{pair}__mean"] = smoothed(clicks, seen, real_prior, smoothing)
        statistical[f"{pair}__sum"] = clicks
        statistical[f"{pair}__std"] = np.sqrt(clicks / np.maximum(seen, 1) * (seen - clicks) / np.maximum(seen - 1, 1))
    return Features(clicked, [*history, rows.times % DAY // HOUR, rows.times % HOUR // 60], statistical)


def smoothed(clicks: np.ndarray, impressions: np.ndarray, prior: float, smoothing: float) -> np.ndarray:
    """Equation 3, pulled toward the prior. As printed, it gives a value never seen a rate of 1."""
    return (clicks + smoothing * prior) / (impressions + smoothing)


def importances(features: Features, seed: int) -> pd.Series:
    """Algorithm 2's scores: each statistical feature's share of the trees' gain, largest first.

    On labels of 0 and 1, the fall in squared error is half the fall in Gini impurity, weighted by the node's size.
    """
    gains = np.zeros(len(features.statistical))
    if features.statistical:
        options = _TREE_OPTIONS | {"objective": "l2", "learning_rate": 0.1, "max_depth": 3, "num_leaves": 8}
        rows = features.dataset(list(features.statistical.values()))
        gains = lgb.train(options | {"seed": seed}, rows, _SELECTION_TREES).feature_importance("gain")
    return pd.Series(gains / (gains.sum() or 1), list(features.statistical)).sort_values(ascending=False, kind="stable")


def select(shares: pd.Series, threshold: float) -> list[str]:
    """Algorithm 2's choice: features while their shares add up to at most `threshold`, but always the first."""
    within = (shares.cumsum() <= threshold + 1e-9) | (np.arange(len(shares)) == 0)
    return list(shares.index[within & (shares > 0)])


def hybrid_log_odds(
    features: Features, selected: Sequence[str], *, trees: int, depth: int, seed: int
) -> dict[str, np.ndarray]:
    """The tested rows' log odds from the trees alone, and from a regression on their leaves."""
    columns, known = [*features.basic, *(features.statistical[name] for name in selected)], len(features.clicked)
    options = _TREE_OPTIONS | {"objective": "binary", "max_depth": depth, "num_leaves": 2**depth, "seed": seed}
    booster = lgb.train(options, features.dataset(columns), trees)
    forest, grown = Forest(booster.model_to_string()), booster.num_trees()
    leaves = np.stack(np.broadcast_arrays(features.clicked, *forest.leaves([each[:known] for each in columns]))[1:])
    places = np.ascontiguousarray(leaves.T) + np.arange(grown, dtype=np.int32) * 2**depth
    starts = np.arange(0, places.size + 1, grown, dtype=np.int32)
    one_hot = csr_array((np.ones(places.size, np.float32), places.ravel(), starts), shape=(known, grown * 2**depth))
    # The leaves were grown on these very rows, so only a strong penalty keeps the regression from overfitting.
    regression = _regress(one_hot, features.clicked, LogisticRegression(C=0.25 / grown, tol=1e-3))
    tested = [each[known:] for each in columns]
    hybrid = np.full(len(tested[0]), regression.intercept_[0], float)
    for weights, reached in zip(regression.coef_.reshape(grown, -1), forest.leaves(tested), strict=True):
        hybrid += weights.take(reached)
    return {"trees": forest.predict(tested), "hybrid": hybrid}


def regression_log_odds(rows: Rows, clicked: np.ndarray) -> np.ndarray:
    """The tested rows' log odds from a logistic regression on the fields and the hour."""
    keys = [*(rows.keys(field.column) for field in rows.fields), Keys(rows.times % DAY // HOUR)]
    one_hot = hstack([each.one_hot()[1] for each in keys], format="csr", dtype=float)
    regression = _regress(one_hot[: len(clicked)], clicked, LogisticRegression(C=0.1, solver="newton-cg"))
    return regression.decision_function(one_hot[len(clicked) :])


def _regress(one_hot: csr_array, clicked: np.ndarray, regression: LogisticRegression) -> LogisticRegression:
    # BLAS adds up in another order with more threads. That limit and the filter hold for the whole process.
    with _ONE_REGRESSION, threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return regression.fit(one_hot, clicked)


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
