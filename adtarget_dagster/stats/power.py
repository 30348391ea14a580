"""What a hold-out can show, before it is run. The test is that of `compare_means`, read at its end."""

from math import ceil, sqrt
from statistics import NormalDist

from adtarget_dagster.stats.significance import LEVELS, POWER

WORTHWHILE_LIFT = 0.2

_Z_FINAL, _Z_POWER = NormalDist().inv_cdf(1 - LEVELS["final"] / 2), NormalDist().inv_cdf(POWER)


def detectable_lift(shown: int, held_out: int, rate: float) -> float | None:
    """The smallest relative lift in conversion that is found 80% of the time, or None if none would be."""
    if not (shown and held_out and 0 < rate < 1):
        return None
    low, high = 0.0, 1 / rate - 1
    if _people(held_out / (shown + held_out), rate, high) > shown + held_out:
        return None
    for _ in range(50):
        middle = (low + high) / 2
        enough = _people(held_out / (shown + held_out), rate, middle) <= shown + held_out
        low, high = (low, middle) if enough else (middle, high)
    return high


def people_needed(holdout: float, rate: float, lift: float = WORTHWHILE_LIFT) -> int | None:
    """How many members, the hold-out included, it takes to find this relative lift 80% of the time."""
    return ceil(_people(holdout, rate, lift)) if 0 < holdout < 1 and 0 < rate * (1 + lift) < 1 else None


def _people(holdout: float, rate: float, lift: float) -> float:
    raised = min(rate * (1 + lift), 1)
    pooled = holdout * rate + (1 - holdout) * raised
    apart = raised * (1 - raised) / (1 - holdout) + rate * (1 - rate) / holdout
    if_equal = max(apart, pooled * (1 - pooled) / (holdout * (1 - holdout)))
    return ((_Z_FINAL * sqrt(if_equal) + _Z_POWER * sqrt(apart)) / (rate * lift)) ** 2
