"""A sparse logistic regression that learns how far to trust each field.

Each term (a field, a pair of fields, or a curve over a number) has a weight for each of its keys, and a penalty of
its own. A term's keys hardly share rows, so one Newton step for all of them costs three sparse products.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from adtarget_dagster.clicks.model.keys import Keys, Lookup
from adtarget_dagster.clicks.model.rows import USER, Rows

Numbers = Mapping[str, np.ndarray]

_FIELD_PENALTY, _CROSS_PENALTY, _CURVE_PENALTY = 30.0, 100.0, 15.0  # 1 / variance, before any evidence
_PRIOR_KEYS = 3  # how many well-measured keys those beliefs are worth
_TAIL = 6  # degrees of freedom of the weights' Student t prior
_DECAY = 1.4  # part of what a key shows within the window is gone by the next day


@dataclass(frozen=True)
class Term:
    """One or two columns or, with `knots`, a piecewise linear curve over an exposure or a numeric column."""

    sources: list[str]
    knots: list[float] = field(default_factory=list)

    @cached_property
    def name(self) -> str:
        return "*".join(self.sources) + (" curve" if self.knots else "")

    def keys(self, rows: Rows, numbers: Numbers) -> Keys:
        if not self.knots:
            return reduce(Keys.cross, map(rows.keys, self.sources))
        place = np.interp(self._number(rows, numbers), self.knots, np.arange(len(self.knots)))
        place[np.isnan(place)] = len(self.knots)  # a missing number has a key of its own
        lower = place.astype(np.uint64)
        return Keys(
            np.c_[lower, lower + 1].ravel(),
            np.arange(0, 2 * len(place) + 1, 2),
            np.c_[1 - (place - lower), place - lower].ravel(),
        )

    def heights(self, weights: Lookup) -> np.ndarray:
        """A curve's weight at each knot, and then that of a missing number."""
        return weights[Keys(np.arange(len(self.knots) + 1, dtype=np.uint64))][0]

    def curve(self, rows: Rows, numbers: Numbers, heights: np.ndarray) -> np.ndarray:
        """The same as looking up a curve's keys, and several times as fast."""
        found = np.interp(self._number(rows, numbers), self.knots, heights[:-1])
        found[np.isnan(found)] = heights[-1]
        return found

    def _number(self, rows: Rows, numbers: Numbers) -> np.ndarray:
        [source] = self.sources
        return numbers[source] if source in numbers else rows.number(source)


@dataclass(frozen=True)
class Contributions:
    """For some rows: each term's part of the log odds, the evidence behind that part, and the log odds."""

    effects: dict[str, np.ndarray]
    evidence: dict[str, np.ndarray]
    log_odds: np.ndarray


@dataclass(frozen=True)
class Linear:
    """A fitted regression. `averages` holds each term's mean effect over the rows that it learned from."""

    intercept: float
    terms: list[Term] = field(default_factory=list)
    weights: list[Lookup] = field(default_factory=list)
    averages: list[float] = field(default_factory=list)

    def contributions(self, rows: Rows, numbers: Numbers) -> Contributions:
        """A term whose column or number is not given has its average effect."""
        effects, evidence, log_odds = {}, {}, np.full(len(rows), self.intercept)
        for term, weights, average in zip(self.terms, self.weights, self.averages, strict=True):
            if all(source in numbers or rows.has(source) for source in term.sources):
                if term.knots:
                    effects[term.name] = term.curve(rows, numbers, self._heights[term.name])
                else:
                    effects[term.name], evidence[term.name] = weights[term.keys(rows, numbers)]
            log_odds += effects.get(term.name, average)
        return Contributions(effects, evidence, log_odds)

    @cached_property
    def _heights(self) -> dict[str, np.ndarray]:
        return {
            term.name: term.heights(each) for term, each in zip(self.terms, self.weights, strict=True) if term.knots
        }


class _Block:
    """One term's design matrix, and its weights so far."""

    def __init__(self, term: Term, keys: Keys) -> None:
        self.term = term
        self.keys, self.matrix = keys.one_hot()
        self.weights, self.evidence = np.zeros(len(self.keys)), np.zeros(len(self.keys))
        self.prior = _CURVE_PENALTY if term.knots else _CROSS_PENALTY if len(term.sources) > 1 else _FIELD_PENALTY
        self.penalty = self.prior

    def penalties(self) -> np.ndarray | float:
        """Some sites and ads lie far from the rest, so a weight that is clearly large is held back less."""
        if self.term.knots or USER in self.term.sources:
            return self.penalty
        size = self.penalty * (self.weights**2 + 1 / (self.evidence + self.penalty))
        return self.penalty * (_TAIL + 1) / (_TAIL + size)

    def between(self, start: int, stop: int) -> csr_array:
        starts = self.matrix.indptr[start : stop + 1]
        entries = slice(starts[0], starts[-1])
        arrays = self.matrix.data[entries], self.matrix.indices[entries], starts - starts[0] if start else starts
        return csr_array(arrays, shape=(stop - start, len(self.keys)))


class LinearFitter:
    """Fits on more and more of the rows, each time from where it stopped. No weight has seen a later row."""

    def __init__(self, rows: Rows, numbers: Numbers, terms: Sequence[Term]) -> None:
        self._rows, self._numbers = rows, numbers
        self._blocks: list[_Block] = []
        self._intercept = 0.0
        self.add(terms)

    def add(self, terms: Sequence[Term]) -> None:
        self._blocks += [_Block(term, term.keys(self._rows, self._numbers)) for term in terms]

    def learn_penalties(self, stop: int, sweeps: int) -> np.ndarray:
        """Tune each field's penalty on the rows before `stop`, and return their log odds."""
        return self._sweep(stop, sweeps, tune=True)

    def fit(self, stop: int, sweeps: int) -> None:
        self._sweep(stop, sweeps, tune=False)

    def forget_weights(self) -> None:
        self._intercept = 0.0
        for block in self._blocks:
            block.weights[:] = 0

    def contributions(self, start: int, stop: int) -> Contributions:
        effects, evidence, log_odds = {}, {}, np.full(stop - start, self._intercept)
        for block in self._blocks:
            matrix, name = block.between(start, stop), block.term.name
            effects[name], evidence[name] = matrix @ block.weights, matrix @ block.evidence
            log_odds += effects[name]
        return Contributions(effects, evidence, log_odds)

    def model(self) -> Linear:
        blocks = self._blocks
        return Linear(
            self._intercept,
            [block.term for block in blocks],
            [Lookup(block.keys, np.array([block.weights, block.evidence], np.float32)) for block in blocks],
            [float((block.matrix @ block.weights).mean()) for block in blocks],
        )

    def _sweep(self, stop: int, sweeps: int, *, tune: bool) -> np.ndarray:
        clicked = self._rows.clicked[:stop]
        self._intercept = self._intercept or mean_log_odds(clicked)
        matrices = [(matrix := block.between(0, stop), matrix.T) for block in self._blocks]
        log_odds = np.full(stop, self._intercept)
        for block, (matrix, _) in zip(self._blocks, matrices, strict=True):
            log_odds += matrix @ block.weights
        for _ in range(sweeps):
            probability = expit(log_odds)
            error, curvature = clicked - probability, np.maximum(probability * (1 - probability), 1e-6)
            step = float(np.clip(error.sum() / (curvature.sum() + 1), -1, 1))
            self._intercept += step
            residual = error - curvature * step
            for block, (matrix, transposed) in zip(self._blocks, matrices, strict=True):
                block.evidence = transposed @ curvature
                penalty = block.penalties() * (1 if tune else _DECAY)
                steps = ((transposed @ residual - penalty * block.weights) / (block.evidence + penalty)).clip(-1, 1)
                block.weights += steps
                residual -= curvature * (matrix @ steps)
                if tune and not block.term.knots:
                    block.penalty = _tuned_penalty(block, matrix, residual, curvature)
            log_odds += (error - residual) / curvature
        return log_odds


def numbers_between(numbers: Numbers, start: int, stop: int) -> Numbers:
    return {name: values[start:stop] for name, values in numbers.items()}


def mean_log_odds(clicked: np.ndarray) -> float:
    """Half a click is added, so that a window with none still has finite odds."""
    return float(logit((clicked.sum() + 0.5) / (len(clicked) + 1)))


def _tuned_penalty(block: _Block, matrix: csr_array, residual: np.ndarray, curvature: np.ndarray) -> float:
    """One Fisher-scoring step on the variance of a term's weights.

    The variance is right when the weights are as large as their free parameters explain. These are counted from
    squared residuals, since counting them from the curvature shrinks away the fields that have few rows a key.
    """
    share = 1 / np.diff(matrix.indptr)
    free = (share * residual**2 / (matrix @ block.evidence + block.penalty - share * curvature)).sum()
    excess = block.penalty * (np.square(block.weights).sum() + _PRIOR_KEYS / block.prior) - free - _PRIOR_KEYS
    information = np.square(block.evidence / (block.evidence + block.penalty)).sum() + _PRIOR_KEYS
    return block.penalty / float(np.clip(1 + excess / information, 0.4, 3))
