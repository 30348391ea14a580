"""Fitting the regression, which learns how far to trust each field.

Each term (a field, a pair of fields, or a curve over a number) has a weight for each of its keys, and a penalty of
its own. A term's keys hardly share rows, so one Newton step for all of them costs three sparse products.
"""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from adtarget_dagster.clicks.model.keys import Lookup
from adtarget_dagster.clicks.model.linear import Contributions, Linear, Numbers, Term
from adtarget_dagster.clicks.model.rows import USER, Rows

_FIELD_PENALTY, _CROSS_PENALTY, _CURVE_PENALTY = 30.0, 100.0, 15.0  # 1 / variance, before any evidence
_PRIOR_KEYS = 3  # how many well-measured keys those beliefs are worth
_TAIL = 6  # degrees of freedom of the weights' Student t prior
_DECAY = 1.4  # part of what a key shows within the window is gone by the next day
_PRIOR_CONFIRMATION = 4.0  # 1 / variance of the belief that `_DECAY` is right


class _Block:
    """One term's design matrix, and its weights so far."""

    def __init__(self, term: Term, rows: Rows, numbers: Numbers) -> None:
        self.term = term
        self.keys, self.matrix = (
            _curve_design(term, term.number(rows, numbers)) if term.knots else term.keys(rows).one_hot()
        )
        self.weights, self.evidence = np.zeros((2, len(self.keys)), np.float32)
        self.prior = _CURVE_PENALTY if term.knots else _CROSS_PENALTY if len(term.sources) > 1 else _FIELD_PENALTY
        self.penalty, self.is_idle = self.prior, False
        self.is_optional = bool(term.knots) or (len(term.sources) > 1 and USER not in term.sources)
        self.claimed = self.confirmed = _PRIOR_CONFIRMATION

    def penalties(self) -> np.ndarray | float:
        """Some sites and ads lie far from the rest, so a weight that is clearly large is held back less."""
        if self.term.knots or USER in self.term.sources:
            return self.penalty
        size = self.penalty * (self.weights**2 + 1 / (self.evidence + self.penalty))
        return self.penalty * (_TAIL + 1) / (_TAIL + size)

    @property
    def decay(self) -> float:
        """How much harder the weights are held back to predict another day than to explain their own."""
        return _DECAY / min(max(self.confirmed / self.claimed, 0.01), _DECAY)

    def between(self, start: int, stop: int) -> csr_array:
        starts = self.matrix.indptr[start : stop + 1]
        entries = slice(starts[0], starts[-1])
        arrays = self.matrix.data[entries], self.matrix.indices[entries], starts - starts[0] if start else starts
        return csr_array(arrays, shape=(stop - start, len(self.keys)))


class LinearFitter:
    """Fits on more and more of the rows, each time from where it stopped. No weight has seen a later row."""

    def __init__(self, rows: Rows, numbers: Numbers, terms: Sequence[Term], pool: Executor) -> None:
        self._rows, self._numbers, self._pool = rows, numbers, pool
        self._blocks: list[_Block] = []
        self._intercept = 0.0
        self.add(terms)

    def add(self, terms: Sequence[Term]) -> None:
        self._blocks += self._pool.map(lambda term: _Block(term, self._rows, self._numbers), terms)

    def learn_penalties(self, stop: int, sweeps: int) -> np.ndarray:
        """Tune each field's penalty on the rows before `stop`, and return their log odds."""
        return self._sweep(stop, sweeps, tune=True)

    def fit(self, stop: int, sweeps: int) -> np.ndarray:
        return self._sweep(stop, sweeps, tune=False)

    def drop_idle_terms(self) -> None:
        """Drop the curves and pairs that explain nothing. The trees need the fields, and tastes are too faint."""
        self._blocks = [block for block in self._blocks if not (block.is_optional and block.is_idle)]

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

    def learn_decay(self, contributions: Contributions, clicked: np.ndarray) -> None:
        """Learn from later rows how much of each pair's effect lasts. Repeats within a visit look like a taste too."""
        probability = expit(contributions.log_odds)
        error, curvature = clicked - probability, probability * (1 - probability)
        for block in self._blocks:
            if len(block.term.sources) > 1:
                effect = contributions.effects[block.term.name]
                usual = effect * (block.decay / _DECAY)
                block.claimed += float((curvature * usual**2).sum())
                block.confirmed += float((usual * (error + curvature * effect)).sum())

    def model(self) -> Linear:
        blocks = self._blocks
        return Linear(
            self._intercept,
            [block.term for block in blocks],
            [Lookup(block.keys, np.array([block.weights, block.evidence], np.float32)) for block in blocks],
            [float((block.matrix @ block.weights).mean()) for block in blocks],
        )

    def _sweep(self, stop: int, sweeps: int, *, tune: bool) -> np.ndarray:
        clicked = self._rows.clicked[:stop].astype(np.float32)
        self._intercept = self._intercept or mean_log_odds(clicked)
        matrices = [(matrix := block.between(0, stop), matrix.T) for block in self._blocks]
        log_odds = np.full(stop, self._intercept, np.float32)
        for block, (matrix, _) in zip(self._blocks, matrices, strict=True):
            log_odds += matrix @ block.weights
        for _ in range(sweeps):
            probability = expit(log_odds)
            error, curvature = clicked - probability, np.maximum(probability * (1 - probability), 1e-6)
            step = float(np.clip(error.sum() / (curvature.sum() + 1), -1, 1))
            self._intercept += step
            residual = error - curvature * step
            leverages: dict[str, np.ndarray] = {}
            for block, (matrix, transposed) in zip(self._blocks, matrices, strict=True):
                block.evidence = transposed @ curvature
                penalty = block.penalties() * (1 if tune else block.decay)
                steps = ((transposed @ residual - penalty * block.weights) / (block.evidence + penalty)).clip(-1, 1)
                block.weights += steps
                residual -= curvature * (matrix @ steps)
                if tune:
                    block.is_idle = _is_noise(block.weights, block.evidence, penalty)
                if tune and not block.term.knots:
                    evidence, sources = matrix @ block.evidence, block.term.sources
                    leverage = sum(leverages.get(source, 0) for source in sources)
                    block.penalty = _tuned_penalty(block, matrix, residual, curvature, evidence, leverage)
                    leverages[block.term.name] = 1 / (evidence + block.penalty)
            log_odds += (error - residual) / curvature
        return log_odds


def mean_log_odds(clicked: np.ndarray) -> float:
    """Half a click is added, so that a window with none still has finite odds."""
    return float(logit((clicked.sum() + 0.5) / (len(clicked) + 1)))


def _is_noise(weights: np.ndarray, evidence: np.ndarray, penalty: np.ndarray | float) -> bool:
    """Whether weights gain no more than they would on noise alone, give or take a standard deviation."""
    free = evidence / (evidence + penalty)
    return bool((weights**2 * (evidence + penalty)).sum() < free.sum() + np.sqrt(2 * np.square(free).sum()))


def _curve_design(term: Term, values: np.ndarray) -> tuple[np.ndarray, csr_array]:
    """The knots' numbers, and a matrix that shares each row between the two around it. NaN has a knot of its own."""
    count = len(term.knots)
    place = np.nan_to_num(np.interp(values, term.knots, np.arange(count)).astype(np.float32), nan=count)
    lower = np.floor(place)
    shares, knots = np.empty((len(place), 2), np.float32), np.empty((len(place), 2), np.int32)
    shares[:, 0], shares[:, 1], knots[:, 0], knots[:, 1] = 1 - (place - lower), place - lower, lower, lower + 1
    arrays = shares.ravel(), knots.ravel(), np.arange(0, knots.size + 1, 2, dtype=np.int32)
    return np.arange(count + 2, dtype=np.uint64), csr_array(arrays, shape=(len(place), count + 2))


def _tuned_penalty(
    block: _Block,
    matrix: csr_array,
    residual: np.ndarray,
    curvature: np.ndarray,
    evidence: np.ndarray,
    leverage: np.ndarray | float,
) -> float:
    """One Fisher-scoring step on the variance of a term's weights.

    The variance is right when the weights are as large as their free parameters explain. These are counted from
    squared residuals, since counting them from the curvature shrinks away the fields that have few rows a key.

    A pair's two fields, by their `leverage`, have already taken part of what a key's rows have in common. Unless that
    is allowed for, a user's few rows seem to disagree with each other, and every taste is shrunk to nothing.
    """
    share = 1 if matrix.nnz == len(residual) else 1 / np.diff(matrix.indptr).astype(np.float32)
    others = evidence - share * curvature
    left = np.maximum(1 - others * leverage, 0.02)
    free = float((share * residual**2 / (others + block.penalty / left)).sum())
    excess = block.penalty * (np.square(block.weights).sum() + _PRIOR_KEYS / block.prior) - free - _PRIOR_KEYS
    information = np.square(block.evidence / (block.evidence + block.penalty)).sum() + _PRIOR_KEYS
    return block.penalty / float(np.clip(1 + excess / information, 0.4, 3))
