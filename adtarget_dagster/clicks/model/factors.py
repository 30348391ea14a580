"""Finding users' tastes in what the regression leaves unexplained, one latent factor at a time.

A factor gives each ad a place on an axis, and each user a liking for one end of it. The two are fitted in turn, and
a user's rows with an ad are described only by the user's other ads and the ad's other users. Otherwise each side
would learn those rows' labels back from the other, and with a few rows a user that is all that they would learn.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import pandas as pd
from scipy.special import expit

from adtarget_dagster.clicks.model.keys import Keys, Lookup, combine
from adtarget_dagster.clicks.model.rows import USER, Rows
from adtarget_dagster.clicks.model.tastes import Tastes

_MAX_FACTORS, _ROUNDS = 8, 16
_AD_PENALTY, _FIRST_USER_PENALTY = 1.0, 10.0
_MIN_Z = 3


class _Side:
    """One column's weights for a factor: a ridge regression of the errors on the other side's part."""

    def __init__(self, keys: Keys, random: np.random.Generator) -> None:
        self.keys, self._matrix = keys.one_hot()
        self.weights = np.zeros(len(self.keys), np.float32)
        self._share, self._random = 1 / np.diff(self._matrix.indptr).astype(np.float32), random

    def guess(self) -> np.ndarray:
        return self._matrix @ self._random.standard_normal(len(self.keys), np.float32)

    def fit(self, gradient: np.ndarray, curvature: np.ndarray, penalty: float) -> np.ndarray:
        """Returns each row's weight as it would be without that row."""
        evidence = self._matrix.T @ curvature + penalty
        self.weights = self._matrix.T @ gradient / evidence
        evidence = self._matrix @ evidence
        return (self._matrix @ self.weights * evidence - self._share * gradient) / (evidence - self._share * curvature)


def find_factors(
    rows: Rows, log_odds: np.ndarray, columns: Sequence[str], placeholders: np.ndarray, seed: int
) -> Iterator[Tastes]:
    """Each factor of the first rows, as many as `log_odds` has. `columns` are the ad's, the coarse ones first."""
    if not columns:
        return
    cells = [rows.cells(column)[: len(log_odds)] for column in (USER, *columns)]
    meetings, _ = pd.factorize(reduce(combine, cells))
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(meetings), prepend=-1))
    users, ids = pd.factorize(cells[0][firsts])
    telling = ((np.bincount(users) > 1) & ~np.isin(ids, placeholders))[users]
    if not telling.any():
        return
    probability, random = expit(log_odds), np.random.default_rng(seed)
    error, curvature = (
        np.bincount(meetings, each)[telling].astype(np.float32)
        for each in (rows.clicked[: len(log_odds)] - probability, probability * (1 - probability))
    )
    user, *ads = (_Side(rows.keys(column).take(firsts[telling]), random) for column in (USER, *columns))
    for _ in range(_MAX_FACTORS):
        explained, likings, places = _fit_factor(user, ads, error, curvature)
        if _dot(explained, error) <= _MIN_Z * np.sqrt(_dot(explained**2, curvature)):
            return
        error = error - curvature * explained
        of_ads = {column: Lookup(ad.keys, each[None]) for column, ad, each in zip(columns, ads, places, strict=True)}
        yield Tastes(Lookup(user.keys, likings[None]), of_ads)


def stack_factors(factors: Sequence[Tastes]) -> Tastes | None:
    """Factors that were found in the same rows, as one."""

    def stack(lookups: list[Lookup]) -> Lookup:
        return Lookup(lookups[0].keys, np.concatenate([each.numbers for each in lookups]))

    if not factors:
        return None
    ads = {column: stack([each.ads[column] for each in factors]) for column in factors[0].ads}
    return Tastes(stack([each.users for each in factors]), ads)


def _fit_factor(
    user: _Side, ads: Sequence[_Side], error: np.ndarray, curvature: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """The log odds that the strongest factor gives each row, its users' weights, and each ad column's."""

    def moments(values: np.ndarray) -> tuple[float, float]:
        centre = _dot(values, curvature) / total
        return centre, (_dot((values - centre) ** 2, curvature) / total) ** 0.5 + 1e-9

    total, penalty = float(curvature.sum()), _FIRST_USER_PENALTY
    found = reduce(np.add, (ad.guess() for ad in ads))
    place = np.zeros_like(found)
    for remaining in reversed(range(_ROUNDS)):
        centre, spread = moments(found)
        # Half a step: what the regression has overfitted would draw whole ones to and fro, and hide a weaker taste.
        place = (found - centre) / spread + (place if remaining else 0)
        place /= moments(place)[1]
        liking = user.fit(error * place, curvature * place**2, penalty)
        explained = liking * place
        slope = _dot(explained, error) / (_dot(explained**2, curvature) + 1e-9)
        if remaining:
            penalty = min(max(penalty / min(max(slope, 0.7), 2), 1), 200)  # it is right when the slope is 1
            found, gradient, weight = np.zeros_like(place), error * liking, curvature * liking**2
            for ad in ads:
                found += ad.fit(gradient - weight * found, weight, _AD_PENALTY)
    trust = min(max(slope, 0), 1)
    places = [(ads[0].weights - centre) / spread, *(ad.weights / spread for ad in ads[1:])]
    return trust * explained, trust * user.weights, places


def _dot(one: np.ndarray, other: np.ndarray) -> float:
    return float((one * other).sum())  # BLAS would add up in another order with more threads
