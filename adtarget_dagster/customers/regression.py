"""Models that correct a simple rule's predictions, and so fall back on the rule where data is thin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from adtarget_dagster.clicks.model.forest import Forest

_NEWTON_STEPS = 25
_TREE_COUNT = 35
_TREES = {
    "objective": "binary",
    "num_leaves": 5,
    "learning_rate": 0.12,
    "min_sum_hessian_in_leaf": 50,
    "lambda_l2": 50,
    "feature_fraction": 0.5,
    "max_bin": 31,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


class Family(NamedTuple):
    """A generalised linear model's inverse link, and its loss's gradient and expected curvature."""

    mean: Callable[[np.ndarray], np.ndarray]
    gradient: Callable[[np.ndarray, np.ndarray], np.ndarray]
    curvature: Callable[[np.ndarray], np.ndarray]


LOGISTIC = Family(expit, lambda mean, y: mean - y, lambda mean: mean * (1 - mean))
GAMMA = Family(np.exp, lambda mean, y: 1 - y / mean, np.ones_like)


class TrainingRows(NamedTuple):
    """Rows to learn from."""

    features: np.ndarray
    y: np.ndarray
    offset: np.ndarray  # the simple rule's log odds, or log mean
    weights: np.ndarray
    periods: np.ndarray  # each row's cutoff, numbered from 0

    def where(self, mask: np.ndarray) -> "TrainingRows":
        return TrainingRows(*(column[mask] for column in self))


@dataclass(frozen=True)
class Correction:
    """What to add to the offset: a ridge regression, then perhaps a few small trees. It is plain data, for JSON."""

    low: list[float]
    high: list[float]
    slopes: list[float]
    intercept: float
    period_effects: list[float]
    trees: str = ""

    @classmethod
    def fit(cls, family: Family, examples: TrainingRows, penalty: float) -> Self:
        """Each period gets its own level, so that a busy month teaches no false slope.

        scikit-learn's regressions take no offset, hence Newton's method here.
        """
        features, y, offset, weights, periods = examples
        centre, scale, count = features.mean(axis=0), features.std(axis=0) + 0.1, features.shape[1]
        design = np.column_stack([(features - centre) / scale, np.ones(len(y)), np.eye(periods.max() + 1)[periods]])
        penalties = np.where(np.arange(design.shape[1]) < count, penalty, 1.0)
        beta = np.zeros(design.shape[1])
        for _ in range(_NEWTON_STEPS):
            mean = family.mean(offset + design @ beta)
            scaled = design * np.sqrt(weights * family.curvature(mean))[:, None]
            gradient = design.T @ (weights * family.gradient(mean, y)) + penalties * beta
            step = np.linalg.solve(scaled.T @ scaled + np.diag(penalties), gradient)
            beta -= step / max(1, np.abs(step).max())
            if np.abs(step).max() < 2e-3:
                break
        slopes = beta[:count] / scale
        low, high = features.min(axis=0).tolist(), features.max(axis=0).tolist()
        return cls(low, high, slopes.tolist(), float(beta[count] - centre @ slopes), beta[count + 1 :].tolist())

    def with_trees(self, examples: TrainingRows, seed: int) -> Self:
        """Add trees that learn what the logistic regression missed."""
        import lightgbm

        start = examples.offset + self(examples.features) + np.take(self.period_effects, examples.periods)
        rows = lightgbm.Dataset(examples.features, examples.y, weight=examples.weights, init_score=start)
        return replace(self, trees=lightgbm.train(_TREES | {"seed": seed}, rows, _TREE_COUNT).model_to_string())

    def linear(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        """The regression alone, of features that broadcast together. Each is held within the range that was seen."""
        total = np.zeros(np.broadcast_shapes(*map(np.shape, columns)), columns[0].dtype)
        for column, low, high, slope in zip(columns, self.low, self.high, self.slopes, strict=True):
            total += column.clip(low, high) * slope
        return total.astype(float) + self.intercept

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Without any period's effect."""
        linear = self.linear(list(features.T))
        return linear + Forest(self.trees).predict(list(features.T))
