"""Two rates of results, per impression or per unit of spend."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv, betaln, gammaincinv, logsumexp, xlogy

from adtarget_dagster.stats.fisher import fisher_p
from adtarget_dagster.stats.significance import ALPHA, TYPICAL_LIFT

# Spreads of the log rate ratio, with their weights. The wide one finds a large gap from a few results.
_MIXTURE = {TYPICAL_LIFT: 0.75, 1.0: 0.25}


def poisson_interval(results: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Garwood's exact interval. Importing statsmodels for it would add half a second to every run."""
    return np.where(results > 0, gammaincinv(results, ALPHA / 2), 0), gammaincinv(results + 1, 1 - ALPHA / 2)


@dataclass(frozen=True)
class Counts:
    """Our results and theirs. If the rates are equal, each result is ours with the chance `share`.

    `share` is NaN where there is nothing to compare, and so is then everything that follows from it.
    """

    ours: np.ndarray
    theirs: np.ndarray
    share: np.ndarray
    exposure: np.ndarray  # of both together

    @property
    def ahead(self) -> np.ndarray:
        return np.asarray(self.ours > self.share * (self.ours + self.theirs))

    @property
    def ratio(self) -> np.ndarray:
        """Our rate over theirs."""
        return self._as_ratio(self.ours / (self.ours + self.theirs))

    @property
    def ratio_interval(self) -> tuple[np.ndarray, np.ndarray]:
        """The exact interval for a single reading."""
        low = np.where(self.ours > 0, betaincinv(self.ours, self.theirs + 1, ALPHA / 2), 0)
        high = np.where(self.theirs > 0, betaincinv(self.ours + 1, self.theirs, 1 - ALPHA / 2), 1)
        return self._as_ratio(low), self._as_ratio(high)

    def sequential_p(self) -> np.ndarray:
        """A p-value that holds however often it is read: one over the likelihood ratio of a mixture of betas."""
        equal = xlogy(self.ours, self.share) + xlogy(self.theirs, 1 - self.share)
        unequal = []
        for spread, weight in _MIXTURE.items():
            first, second = 1 / (spread**2 * (1 - self.share)), 1 / (spread**2 * self.share)
            unequal.append(np.log(weight) + betaln(first + self.ours, second + self.theirs) - betaln(first, second))
        return np.asarray(np.exp(np.minimum(equal - logsumexp(unequal, axis=0), 0)))

    def exact_p(self, *, trials: bool) -> np.ndarray:
        """The two-sided p-value of a single reading: Fisher's if each unit of exposure gives one result or none."""
        at_least = np.where(self.ours > 0, betainc(self.ours, self.theirs + 1, self.share), 1)
        at_most = np.where(self.theirs > 0, betainc(self.theirs, self.ours + 1, 1 - self.share), 1)
        tail = np.where(np.isnan(self.share), np.nan, np.minimum(at_least, at_most))
        ours, theirs, shown = self.ours.round(), self.theirs.round(), (self.share * self.exposure).round()
        # Engagements can outnumber impressions.
        fits = trials & (ours <= shown) & (theirs <= self.exposure - shown)
        ours, theirs, shown, total = ours[fits], theirs[fits], shown[fits], self.exposure[fits].round()
        more, fewer = fisher_p(ours, shown, ours + theirs, total), fisher_p(theirs, total - shown, ours + theirs, total)
        tail[fits] = np.minimum(more, fewer)
        return np.asarray((2 * tail).clip(max=1))

    def _as_ratio(self, our_part: np.ndarray) -> np.ndarray:
        return np.asarray(our_part / (1 - our_part) * (1 - self.share) / self.share)
