"""The BG/NBD model of repeat buying (Fader, Hardie and Lee, 2005), which needs no past period to learn from.

Each customer buys at a steady rate, drawn from a gamma(r, alpha), and after each repeat purchase leaves for good
with a chance drawn from a beta(a, b). The tables here have `visits`, and the days since the first (`age`) and last
(`idle`) of them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import betaln, digamma, expit, gammaln, log_expit

_MAX_CUSTOMERS = 25_000  # four numbers are known well enough from these


@dataclass(frozen=True)
class BgNbd:
    r: float
    alpha: float
    a: float
    b: float

    @classmethod
    def fit(cls, history: pd.DataFrame) -> Self:
        """Maximum likelihood, with a faint prior that keeps a handful of customers from giving an absurd model."""
        history = history.iloc[:: 1 + len(history) // _MAX_CUSTOMERS]
        repeats, age, last = _columns(history)
        distinct, counts = np.unique(repeats, return_counts=True)  # the slow functions depend on the repeats alone
        start = np.log([0.7, age.mean() / max(repeats.mean(), 0.1), 0.7, 4.0])

        def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
            r, alpha, a, b = np.exp(logs)
            log_odds = cls(r, alpha, a, b)._log_odds_gone(repeats, age, last)
            gone, since_first, to_last = expit(log_odds), np.log1p(age / alpha), np.log1p(last / alpha)
            of_repeats = gammaln(r + distinct) - gammaln(r) + betaln(a, b + distinct) - betaln(a, b)
            of_times = -log_expit(-log_odds) - (r + repeats) * since_first - repeats * np.log(alpha)
            exposure = (r + repeats) * ((1 - gone) / (alpha + age) + gone / (alpha + last))
            of_both = counts @ (digamma(a + b) - digamma(a + b + distinct))
            gradient = [
                counts @ (digamma(r + distinct) - digamma(r)) - np.sum(since_first - gone * (since_first - to_last)),
                len(age) * r / alpha - exposure.sum(),
                of_both + gone.sum() / a,
                of_both + counts @ (digamma(b + distinct) - digamma(b)) - np.sum(gone / (b + (repeats - 1).clip(0))),
            ]
            value = np.sum((logs - start) ** 2) / 8 - counts @ of_repeats - of_times.sum()
            return value / len(age), ((logs - start) / 4 - np.exp(logs) * gradient) / len(age)

        return cls(*np.exp(minimize(loss, start, jac=True, bounds=[(each - 9, each + 9) for each in start]).x))

    def p_alive(self, history: pd.DataFrame) -> np.ndarray:
        return expit(-self._log_odds_gone(*_columns(history)))

    def daily_rate(self, history: pd.DataFrame) -> np.ndarray:
        """Visits a day, for as long as they stay."""
        repeats, age, _ = _columns(history)
        return (self.r + repeats) / (self.alpha + age)

    def p_purchase(self, history: pd.DataFrame, days: int) -> np.ndarray:
        repeats, age, _ = _columns(history)
        return self.p_alive(history) * -np.expm1(-(self.r + repeats) * np.log1p(days / (self.alpha + age)))

    def visits_of_buyers(self, history: pd.DataFrame, days: int) -> np.ndarray:
        """The visits expected of those who come at all, taking each one's chance of leaving at its mean."""
        repeats, age, _ = _columns(history)
        leaving = self.a / (self.a + self.b + repeats)
        exposure = days / (self.alpha + age)
        visits = -np.expm1(-(self.r + repeats) * np.log1p(leaving * exposure)) / leaving
        return visits / -np.expm1(-(self.r + repeats) * np.log1p(exposure))

    def _log_odds_gone(self, repeats: np.ndarray, age: np.ndarray, last: np.ndarray) -> np.ndarray:
        log_odds = np.log(self.a / (self.b + np.maximum(repeats - 1, 0)))
        log_odds += (self.r + repeats) * np.log((self.alpha + age) / (self.alpha + last))
        return np.where(repeats > 0, log_odds, -np.inf)


def _columns(history: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The paper's x, T and t_x."""
    age = history.age.to_numpy(float)
    return history.visits.to_numpy(float) - 1, age, age - history.idle.to_numpy(float)
