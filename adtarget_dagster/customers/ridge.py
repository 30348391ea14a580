"""Many ridge regressions on one sparse matrix, each without some of its columns."""

import numpy as np
import scipy.sparse as sp

_MAX_ROWS = 60_000
_STEPS = 8  # the penalties in use are strong, so the ranking settles early


def fitting_rows(count: int) -> slice:
    """Evenly spaced rows, enough to fit on."""
    return slice(None, None, 1 + count // _MAX_ROWS)


def fit_ridge(x: sp.csr_array, y: np.ndarray, usable: np.ndarray, penalty: float, steps: int = _STEPS) -> np.ndarray:
    """A column of weights for each column of y, zero where `usable` is.

    Conjugate gradients need no dense matrix of items by items, so a catalogue may have any size.
    """
    scaling = 1 / (x.power(2).sum(axis=0)[:, None] + np.float32(penalty))
    residual = x.T @ y * usable
    weights, direction = np.zeros_like(residual), residual * scaling
    size = (residual * direction).sum(axis=0)
    for _ in range(steps):
        image = (x.T @ (x @ direction) + penalty * direction) * usable
        step = size / ((direction * image).sum(axis=0) + 1e-20)
        weights += step * direction
        residual -= step * image
        previous, size = size, (residual**2 * scaling).sum(axis=0)
        direction = residual * scaling + size / (previous + 1e-20) * direction
    return weights
