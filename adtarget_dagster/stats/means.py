"""The difference of two arms' means, for conversions and for spend alike."""

from typing import NamedTuple

import numpy as np

from adtarget_dagster.stats.significance import TYPICAL_LIFT, critical_z, p_value


class Moments(NamedTuple):
    """An arm's outcomes: their number and mean, and the mean square and cube of their distance from it."""

    people: np.ndarray
    mean: np.ndarray
    second: np.ndarray
    third: np.ndarray


class Difference(NamedTuple):
    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray
    relative: np.ndarray  # the means' ratio less 1; NaN unless both are positive
    relative_low: np.ndarray
    relative_high: np.ndarray
    p_value: np.ndarray
    variance: np.ndarray  # the one behind the p-value
    information: np.ndarray


def compare_means(arm: Moments, control: Moments, purchase: np.ndarray, running: np.ndarray) -> Difference:
    """A score interval, whose variance grows with the mean as the outcomes' skew implies. For conversions that is
    the usual pooled test.

    The plain normal interval fails when a small hold-out happens to miss the few who buy, or who spend most.
    `purchase` is a typical buyer's outcome. Each arm's variance gets one more of those, so that it is never zero.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ours, theirs = (each.second / each.people + (purchase / each.people) ** 2 for each in (arm, control))
        variance, difference = ours + theirs, arm.mean - control.mean
        people = arm.people + control.people
        second = arm.people * arm.second + control.people * control.second + purchase**2
        third = arm.people * arm.third + control.people * control.third + purchase**3
        slope = third / second * (1 / arm.people - 1 / control.people)
        pooled = (arm.people * arm.mean + control.people * control.mean) / people
        information = np.maximum((TYPICAL_LIFT * pooled) ** 2 / variance, 1)
        z = critical_z(information, running)
        shift, plain = z**2 * slope / 2, z * np.sqrt(variance)
        low = difference - np.maximum(plain, np.hypot(plain, shift) - shift)
        high = difference + np.maximum(plain, np.hypot(plain, shift) + shift)
        if_equal = np.maximum(variance, variance - slope * difference)
        ratio = np.where((arm.mean > 0) & (control.mean > 0), arm.mean / control.mean, np.nan)
        margin = np.exp(np.minimum(z * np.sqrt(ours / arm.mean**2 + theirs / control.mean**2), 50))
        # Where the difference may be zero the ratio may be one.
        least, most = ratio / margin - 1, ratio * margin - 1
        least, most = np.where(low < 0, np.minimum(least, low / pooled), least), np.maximum(most, high / pooled)
        p = p_value(difference**2 / if_equal, 1, information, running)
    return Difference(difference, low, high, ratio - 1, least.clip(min=-1), most, p, if_equal, information)
