"""Where the number of users stops following a power law in their number of clicks."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from math import ceil, exp, log, sqrt
from statistics import linear_regression

_BIN_GROWTH = 1.3
_USERS_IN_BIN = 5  # a thinner bin is noise
_BINS, _FEWEST_BINS = 5, 3  # in a fitted stretch
_STRETCHES = 5
_LOWEST_CUT = 5
# A dozen real users lie beyond any break, which is too large a share of a small crowd. So the cut moves out until
# it leaves this share, but no farther than twice the break: a shallow law would put it out of any bot's reach.
_REAL_USERS_BEYOND, _FARTHEST = 0.001, 2


@dataclass(frozen=True)
class PowerLaw:
    """users = exp(log_scale) * clicks ** -exponent, fitted from `fitted_from` clicks up."""

    log_scale: float
    exponent: float
    fitted_from: float

    def users(self, clicks: float) -> float:
        return exp(self.log_scale - self.exponent * log(clicks))

    @property
    def breaks_at(self) -> int:
        """Beyond this the law expects under one user for each count, so the curve can only lie flat."""
        return ceil(exp(self.log_scale / self.exponent))

    def leaving(self, users: float) -> float:
        """The clicks beyond which the law expects this many users in all."""
        slope = self.exponent - 1
        return exp(min((self.log_scale - log(users * slope)) / slope, log(_FARTHEST * self.breaks_at)))


def fit(users_by_clicks: Mapping[int, int]) -> PowerLaw | None:
    """Fit the end of the falling curve. None if it has no such stretch.

    Real curves bend downwards, so a line through the whole of one would put the break far too high. A crowd of bots
    flattens the very end, so the stretches just before it are tried too, and the earliest break wins.
    """
    points, laws = _falling_stretch(users_by_clicks), []
    for end in range(len(points), 0, -1)[:_STRETCHES]:
        if end >= _BINS or end == len(points) >= _FEWEST_BINS:
            log_clicks, log_users = zip(*points[:end][-_BINS:], strict=True)
            slope, intercept = linear_regression(log_clicks, log_users)
            laws.append(PowerLaw(intercept, -slope, exp(log_clicks[0])))
    return min((law for law in laws if law.exponent > 1), key=lambda law: law.breaks_at, default=None)


def click_cut(users_by_clicks: Mapping[int, int], law: PowerLaw | None) -> int:
    """The most clicks that raise no suspicion: the law's break, but never within the usual users' spread."""
    if not users_by_clicks:
        return _LOWEST_CUT
    lower, upper = _quantile(users_by_clicks, 0.25), _quantile(users_by_clicks, 0.75)
    far_out = upper + 3 * (upper - lower)  # Tukey's outer fence
    by_law = [law.breaks_at, ceil(law.leaving(_REAL_USERS_BEYOND * sum(users_by_clicks.values())))] if law else []
    return max(*by_law, far_out, _LOWEST_CUT)


def _falling_stretch(users_by_clicks: Mapping[int, int]) -> list[tuple[float, float]]:
    """Log clicks and log users for each count, in widening bins from the median on, for as long as they fall."""
    points: list[tuple[float, float]] = []
    start = _quantile(users_by_clicks, 0.5) if users_by_clicks else 1
    while True:
        end = ceil(start * _BIN_GROWTH)
        users = sum(count for clicks, count in users_by_clicks.items() if start <= clicks < end)
        if users < _USERS_IN_BIN or (points and log(users / (end - start)) >= points[-1][1]):
            return points
        points.append((log(sqrt(start * (end - 1))), log(users / (end - start))))
        start = end


def _quantile(users_by_clicks: Mapping[int, int], share: float) -> int:
    counts = sorted(users_by_clicks)
    users_so_far = list(accumulate(users_by_clicks[clicks] for clicks in counts))
    return counts[bisect_left(users_so_far, share * users_so_far[-1])]
