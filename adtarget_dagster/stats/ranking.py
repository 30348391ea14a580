"""The best few of many."""

import numpy as np


def top(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the greatest values, greatest first; the earlier position wins a tie."""
    if not 0 < count < len(values):
        return np.argsort(-values, kind="stable")[:count]
    contenders = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return contenders[np.argsort(-values[contenders], kind="stable")[:count]]
