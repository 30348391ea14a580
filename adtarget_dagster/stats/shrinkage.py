"""Rates drawn toward their group's mean, so that a few lucky results prove nothing."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

# How many results the prior is worth. Twelve means that ads of one test differ by about 30%.
_USUAL_STRENGTH = 12
_STRENGTHS = _USUAL_STRENGTH * np.exp(np.linspace(-3, 1.5, 19))


class Rates(NamedTuple):
    """The gamma posterior of each rate, as if `results` had come from `exposure`."""

    results: np.ndarray
    exposure: np.ndarray
    usual: np.ndarray  # the mean rate of its group

    @property
    def mean(self) -> np.ndarray:
        return np.asarray(self.results / self.exposure)


def shrink(results: np.ndarray, exposure: np.ndarray, groups: np.ndarray) -> Rates:
    """How far rates differ within a group is learned from all the groups. Exposures must be positive."""
    groups = np.unique(groups, return_inverse=True)[1]

    def usual_rates(strength: float) -> np.ndarray:
        usual = (np.bincount(groups, results) + 0.5) / np.bincount(groups, exposure)
        for _ in range(10):
            weight = strength / (strength + usual[groups] * exposure)
            usual = (np.bincount(groups, weight * results) + 0.25) / np.bincount(groups, weight * exposure)
        return np.asarray(usual[groups])

    def log_posterior(strength: float) -> float:
        expected = usual_rates(strength) * exposure
        odds = expected / (strength + expected)
        fit = gammaln(strength + results) - gammaln(strength) + strength * np.log1p(-odds) + results * np.log(odds)
        # Cox and Reid's term allows for each group's mean having been fitted too.
        fitted = np.log(np.bincount(groups, strength * odds)).sum() / 2
        return float(fit.sum() - fitted - np.log(strength / _USUAL_STRENGTH) ** 2 / 2)

    strength = max(_STRENGTHS, key=log_posterior)
    usual = usual_rates(strength)
    return Rates(strength + results, strength / usual + exposure, usual)
