"""Customers who buy as some known ones do: the same items, as often, as lately and for as much."""

import numpy as np
import scipy.sparse as sp

from adtarget_dagster.customers.baskets import Baskets
from adtarget_dagster.customers.ridge import fit_ridge, fitting_rows

_BANDS = 5
_HABIT_WEIGHT = 0.25  # of each habit, beside 1 for all of a customer's items
_PENALTY = 10


def resemblance(baskets: Baskets, is_seed: np.ndarray, *, allow_sensitive: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each customer's score, where 0 is ordinary, and each item's weight in it."""
    history, items = baskets.history, baskets.faded["long"].sqrt()
    lengths = np.sqrt(baskets.faded["long"].sum(axis=1))[:, None] + 1e-6
    habits = [history["idle"], history["age"], history["visits"], history["spend"] / history["visits"]]
    traits = sp.hstack([items / lengths, *map(_bands, habits)], format="csr", dtype=np.float32)
    usable = np.ones((traits.shape[1], 1), bool)
    usable[: items.shape[1], 0] = allow_sensitive | ~baskets.catalogue.sensitive
    rows = is_seed.copy()
    rows[fitting_rows(len(rows))] = True
    y = (is_seed[rows] / max(is_seed[rows].mean(), 1e-9) - 1).astype(np.float32)[:, None]
    weights = fit_ridge(traits[rows], y, usable, _PENALTY, steps=20)[:, 0]
    return (traits @ weights).astype(float), weights[: items.shape[1]]


def _bands(values: np.ndarray) -> sp.csr_array:
    band = np.searchsorted(np.quantile(values, np.arange(1, _BANDS) / _BANDS), values)
    return sp.csr_array((np.full(len(band), _HABIT_WEIGHT), band, np.arange(len(band) + 1)), shape=(len(band), _BANDS))
