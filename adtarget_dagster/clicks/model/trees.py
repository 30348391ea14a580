"""Small boosted trees that correct the regression, given its contributions and the exposures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import lightgbm as lgb
import numpy as np

from adtarget_dagster.clicks.model.keys import Lookup
from adtarget_dagster.clicks.model.linear import Contributions, Numbers
from adtarget_dagster.clicks.model.rows import Rows

# One thread and a fixed histogram layout give the same trees on any machine.
REPEATABLE = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1, "max_bin": 63}

MAX_LEVELS = 40

_MAX_TREES, _PATIENCE = 80, 15
_MIN_TREES = 30  # a small held-out slice stops training too early, by chance


@dataclass(frozen=True)
class TreeInputs:
    """Lays out the trees' features. `levels` orders the values of each small field by their click rate.

    A small field's effect would not do: it shifts from one refit to the next, and so would tell the trees the date.
    """

    levels: dict[str, Lookup]

    @classmethod
    def of(cls, rows: Rows, columns: Sequence[str], stop: int) -> Self:
        levels, lift = {}, rows.clicked[:stop] - rows.clicked[:stop].mean()
        for column in columns:
            keys, matrix = rows.keys(column).one_hot()
            if len(keys) <= MAX_LEVELS:
                known = matrix[:stop].T
                levels[column] = Lookup(keys, np.array([known @ lift / (known.sum(axis=1) + 20)]))
        return cls(levels)

    def matrix(self, rows: Rows, contributions: Contributions, numbers: Numbers) -> np.ndarray:
        return np.stack(self.columns(rows, contributions, numbers), axis=1, dtype=np.float32)

    def columns(self, rows: Rows, contributions: Contributions, numbers: Numbers) -> list[np.ndarray]:
        features = [contributions.log_odds, *numbers.values()]
        totals = {role: np.zeros(len(rows)) for role in ("user", "context", "ad", "cross")}
        for field in rows.fields:
            if field.column in self.levels:
                features += self.levels[field.column][rows.keys(field.column)]
            elif field.column in contributions.effects:
                features += [contributions.effects[field.column], contributions.evidence[field.column]]
            totals[field.role] += contributions.effects.get(field.column, 0)
        totals["cross"] += sum(effect for name, effect in contributions.effects.items() if "*" in name)
        return [*features, *totals.values()]


class ResidualTrees:
    """Trains on rows in time order, whose `log_odds` the regression gave before it had seen them."""

    def __init__(self, features: np.ndarray, clicked: np.ndarray, log_odds: np.ndarray, seed: int) -> None:
        self._features, self._clicked, self._log_odds = features, clicked, log_odds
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
            "bin_construct_sample_cnt": 50_000,
        }

    def validate(self, stop: int) -> tuple[int, np.ndarray]:
        """Train on the rows before `stop` while the rest gain. Returns the trees to use, and the rest's log odds."""
        booster = lgb.train(
            self._options,
            self._dataset(slice(stop)),
            _MAX_TREES,
            valid_sets=[self._dataset(slice(stop, None))],
            callbacks=[lgb.early_stopping(_PATIENCE, verbose=False)],
            keep_training_booster=True,
        )
        trees = max(booster.best_iteration, _MIN_TREES)
        for _ in range(trees - booster.current_iteration()):
            booster.update()
        correction = booster.predict(self._features[stop:], num_iteration=trees, raw_score=True, num_threads=1)
        return trees, self._log_odds[stop:] + correction

    def fit(self, trees: int) -> str:
        """Train on all rows, and return the trees in LightGBM's text format."""
        return lgb.train(self._options, self._dataset(slice(None)), trees).model_to_string()

    def _dataset(self, rows: slice) -> lgb.Dataset:
        return lgb.Dataset(self._features[rows], self._clicked[rows], init_score=self._log_odds[rows])
