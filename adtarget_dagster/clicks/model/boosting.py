"""Growing the two sets of trees: those that correct the regression, and the target-encoded ones."""

from collections.abc import Sequence
from typing import Any

import lightgbm as lgb
import numpy as np
from scipy.sparse import csr_array

from adtarget_dagster.clicks.model.forest import Forest
from adtarget_dagster.clicks.model.keys import Lookup
from adtarget_dagster.clicks.model.linear import Numbers
from adtarget_dagster.clicks.model.rows import Rows
from adtarget_dagster.clicks.model.target_encoding import TargetEncodedTrees
from adtarget_dagster.clicks.model.trees import MAX_LEVELS

# One thread and a fixed histogram layout give the same trees on any machine.
REPEATABLE = {
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
    "max_bin": 63,
    "bin_construct_sample_cnt": 20_000,
}

_MAX_TREES, _PATIENCE = 80, 15
_MIN_TREES = 30  # a small held-out slice stops training too early, by chance

AMPLE_ROWS = 300_000
"""With so many, a model gains little from the last of them, and is trained in quicker ways."""

MAX_ENCODED_ROWS = 150_000
"""With more, the regression's own trees have enough to learn from, and target-encoded ones would only cost time."""

_ENCODED_TREES = 100
_FOLDS, _STRETCHES = 8, 24  # a fold is stretches of time, so that a visit's rows do not vouch for each other
_SMOOTHING = 5
_ENCODED_OPTIONS = REPEATABLE | {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 16,
    "min_data_in_leaf": 50,
    "lambda_l2": 20,
    "feature_fraction": 0.4,
    "extra_trees": True,
}


def dataset(columns: Sequence[np.ndarray], clicked: np.ndarray) -> lgb.Dataset:
    return lgb.Dataset(np.stack(columns, dtype=np.float32).T, clicked)


class ResidualTrees:
    """Trains on rows in time order, whose `log_odds` the regression gave before it had seen them.

    Those from `stop` on are held out, to decide the number of trees.
    """

    def __init__(self, features: np.ndarray, clicked: np.ndarray, log_odds: np.ndarray, stop: int, seed: int) -> None:
        self._features, self._clicked, self._log_odds, self._stop = features, clicked, log_odds, stop
        rarer = min(clicked.sum(), len(clicked) - clicked.sum())
        self._options: dict[str, Any] = REPEATABLE | {
            "objective": "binary",
            "seed": seed,
            "learning_rate": 0.06 if rarer < 15_000 else 0.12,
            "num_leaves": int(np.clip(np.sqrt(rarer) / 6, 6, 31)),
            "min_data_in_leaf": 50,
            "lambda_l2": 50,
            "feature_fraction": 0.7,
            "extra_trees": True,
        }

        if stop >= AMPLE_ROWS:
            self._options |= {
                "use_quantized_grad": True,
                "num_grad_quant_bins": 16,
                "learning_rate": 0.2,
                "num_leaves": 15,
            }
        booster = lgb.train(
            self._options,
            self._dataset(slice(stop)),
            _MAX_TREES,
            valid_sets=[self._dataset(slice(stop, None))],
            callbacks=[lgb.early_stopping(_PATIENCE // (2 if stop >= AMPLE_ROWS else 1), verbose=False)],
            keep_training_booster=True,
        )
        self.count = max(booster.best_iteration, _MIN_TREES)
        for _ in range(self.count - booster.current_iteration()):
            booster.update()
        self._tested = booster.model_to_string(self.count)

    def held_out_log_odds(self) -> np.ndarray:
        return self._log_odds[self._stop :] + Forest(self._tested).predict(list(self._features[self._stop :].T))

    def final(self) -> str:
        """The trees to serve, in LightGBM's text format. Where rows are scarce they learn again from all of them."""
        if self._stop >= AMPLE_ROWS:
            return self._tested
        return lgb.train(self._options, self._dataset(slice(None)), self.count).model_to_string()

    def _dataset(self, rows: slice) -> lgb.Dataset:
        return lgb.Dataset(self._features[rows], self._clicked[rows], init_score=self._log_odds[rows])


def fit_encoded_trees(rows: Rows, numbers: Numbers, columns: Sequence[str], seed: int) -> TargetEncodedTrees:
    features, encodings = list(numbers.values()), {}
    lift = rows.clicked - rows.clicked.mean()
    for column in columns:
        keys, matrix = rows.keys(column).one_hot()
        encodings[column] = Lookup(keys, _encode(matrix.T @ lift, matrix.sum(axis=0)))
        # A common value's own rows hardly move its encoding, and one encoding for each keeps the values apart.
        features += encodings[column][rows.keys(column)] if len(keys) <= MAX_LEVELS else _out_of_fold(matrix, lift)
    booster = lgb.train(_ENCODED_OPTIONS | {"seed": seed}, dataset(features, rows.clicked), _ENCODED_TREES)
    return TargetEncodedTrees(encodings, booster.model_to_string())


def _encode(lift: np.ndarray, impressions: np.ndarray) -> np.ndarray:
    return np.array([lift / (impressions + _SMOOTHING), impressions], np.float32)


def _out_of_fold(matrix: csr_array, lift: np.ndarray) -> list[np.ndarray]:
    """Each row's encoding from the other folds, so that its own label is not in it."""
    places = np.arange(len(lift))
    folds = places * _STRETCHES // len(lift) % _FOLDS
    outside = folds[:, None] != np.arange(_FOLDS)
    lifts, impressions = _encode(matrix.T @ (outside * lift[:, None]), matrix.T @ outside)
    return [(matrix @ lifts)[places, folds], (matrix @ impressions)[places, folds] * _FOLDS / (_FOLDS - 1)]
