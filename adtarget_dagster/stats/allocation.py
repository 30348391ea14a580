"""Sharing out a total so that the last unit is worth the same everywhere."""

from collections.abc import Callable

import numpy as np


def water_fill(
    demand: Callable[[np.ndarray], np.ndarray], totals: np.ndarray, groups: np.ndarray, ceiling: np.ndarray
) -> np.ndarray:
    """Each member's amount, adding up to its group's total unless the members cannot take that much.

    `demand` gives the amounts that are worth at least a level each, and none above the group's `ceiling`.
    """
    low, high = np.zeros(len(totals)), ceiling
    for _ in range(60):
        middle = (low + high) / 2
        too_much = np.bincount(groups, demand(middle[groups]), len(totals)) > totals
        low, high = np.where(too_much, middle, low), np.where(too_much, high, middle)
    return demand(high[groups])
