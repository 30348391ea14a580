"""Diminishing returns. Results follow `spend / (spend + half)`: steep at first, then flat as the audience is used up.

A curve is given by its elasticity at the usual spend. At 0.7, 10% more money gives 7% more results.
"""

import numpy as np

USUAL_ELASTICITY, ELASTICITY_SPREAD = 0.7, 0.15


def growth(scale: np.ndarray, elasticity: np.ndarray | float) -> np.ndarray:
    """The results at `scale` times the usual spend, as a multiple of the usual results."""
    return np.asarray(scale / (elasticity + (1 - elasticity) * scale))


def scale_at(slope: np.ndarray, elasticity: np.ndarray) -> np.ndarray:
    """Where `growth` has this slope. It is negative if the curve is never so steep."""
    return np.asarray((np.sqrt(elasticity / slope) - elasticity) / (1 - elasticity))
