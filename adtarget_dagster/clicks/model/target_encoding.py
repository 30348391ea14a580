"""Trees that learn from each value's click rate (target encoding) and the exposures, without the regression.

Alone they are the weaker model, but they err elsewhere, so on a short log a blend usually beats both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import lightgbm as lgb
import numpy as np
from scipy.sparse import csr_array

from adtarget_dagster.clicks.model.forest import Forest
from adtarget_dagster.clicks.model.keys import Lookup
from adtarget_dagster.clicks.model.linear import Numbers
from adtarget_dagster.clicks.model.rows import Rows
from adtarget_dagster.clicks.model.trees import MAX_LEVELS, REPEATABLE

MAX_WINDOW_ROWS = 150_000
"""With more, the regression's own trees have enough to learn from, and these would only cost time."""

_SHARE, _TREES = 0.25, 100
_FOLDS, _STRETCHES = 8, 24  # a fold is stretches of time, so that a visit's rows do not vouch for each other
_SMOOTHING = 5
_OPTIONS = REPEATABLE | {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 16,
    "min_data_in_leaf": 50,
    "lambda_l2": 20,
    "feature_fraction": 0.4,
    "extra_trees": True,
}


@dataclass(frozen=True)
class TargetEncodedTrees:
    """`encodings` gives each column's values their lift over the mean click rate, and their impressions."""

    encodings: dict[str, Lookup]
    trees: str

    @classmethod
    def fit(cls, rows: Rows, numbers: Numbers, columns: Sequence[str], seed: int) -> Self:
        features, encodings = list(numbers.values()), {}
        lift = rows.clicked - rows.clicked.mean()
        for column in columns:
            keys, matrix = rows.keys(column).one_hot()
            encodings[column] = Lookup(keys, _encode(matrix.T @ lift, matrix.sum(axis=0)))
            # A common value's own rows hardly move its encoding, and one encoding for each keeps the values apart.
            features += encodings[column][rows.keys(column)] if len(keys) <= MAX_LEVELS else _out_of_fold(matrix, lift)
        dataset = lgb.Dataset(np.stack(features, axis=1, dtype=np.float32), rows.clicked)
        return cls(encodings, lgb.train(_OPTIONS | {"seed": seed}, dataset, _TREES).model_to_string())

    def blend(self, log_odds: np.ndarray, rows: Rows, numbers: Numbers) -> np.ndarray:
        """Move another model's log odds for the rows part of the way to those of these trees."""
        features = list(numbers.values())
        for column, encoding in self.encodings.items():
            features += encoding[rows.keys(column)]
        return log_odds + _SHARE * (self._forest.predict(features) - log_odds)

    @cached_property
    def _forest(self) -> Forest:
        return Forest(self.trees)


def _encode(lift: np.ndarray, impressions: np.ndarray) -> np.ndarray:
    return np.array([lift / (impressions + _SMOOTHING), impressions], np.float32)


def _out_of_fold(matrix: csr_array, lift: np.ndarray) -> list[np.ndarray]:
    """Each row's encoding from the other folds, so that its own label is not in it."""
    places = np.arange(len(lift))
    folds = places * _STRETCHES // len(lift) % _FOLDS
    outside = folds[:, None] != np.arange(_FOLDS)
    lifts, impressions = _encode(matrix.T @ (outside * lift[:, None]), matrix.T @ outside)
    return [(matrix @ lifts)[places, folds], (matrix @ impressions)[places, folds] * _FOLDS / (_FOLDS - 1)]
