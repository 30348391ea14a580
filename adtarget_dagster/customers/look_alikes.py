"""Customers who buy as some known ones do: the same items, as often, as lately and for as much."""

import numpy as np
import scipy.sparse as sp

from adtarget_dagster.customers.baskets import HABIT_BANDS, Baskets
from adtarget_dagster.customers.ridge import fit_ridge, fitting_rows

_HABIT_WEIGHT = 0.25  # of each habit, beside 1 for all of a customer's items
_PENALTY = 10


def resemblance(baskets: Baskets, is_seed: np.ndarray, usable_items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each customer's score, where 0 is ordinary, and each item's weight in it."""
    items, lengths = baskets.matrix(np.sqrt(baskets.long)), np.sqrt(baskets.long_total) + 1e-6
    rows = is_seed.copy()
    rows[fitting_rows(len(rows))] = True
    habits = [sp.eye_array(HABIT_BANDS, format="csr")[bands[rows]] * _HABIT_WEIGHT for bands in baskets.habits]
    traits = sp.hstack([items[rows] / lengths[rows, None], *habits], format="csr", dtype=np.float32)
    usable = np.r_[usable_items, np.ones(len(habits) * HABIT_BANDS, bool)][:, None]
    y = (is_seed[rows] / max(is_seed[rows].mean(), 1e-9) - 1).astype(np.float32)[:, None]
    of_items, of_habits = np.split(fit_ridge(traits, y, usable, _PENALTY, steps=20)[:, 0], [len(usable_items)])
    by_habits = sum(map(np.take, of_habits.reshape(-1, HABIT_BANDS), baskets.habits))
    return (items @ of_items / lengths + _HABIT_WEIGHT * by_habits).astype(float), of_items
