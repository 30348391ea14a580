"""When a difference counts as real: read once or every day, alone or as one of many."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtri

ALPHA = 0.05
POWER = 0.8
Z = float(ndtri(1 - ALPHA / 2))
TYPICAL_LIFT = 0.25
"""The relative effect that sequential tests find soonest. They are valid whatever the true one is."""

LEVELS = {"running": ALPHA, "final": 0.03, "undated": ALPHA / 9}
"""The p-value that a verdict takes, by the experiment's status, so that all its readings together err 5% of the time.

A final reading leaves room for the running ones before it. A file without dates may be refreshed while its test runs,
so it gets Pocock's constant level for a month of daily readings. Both were set by simulation.
"""


def p_value(chi_square: ArrayLike, freedom: ArrayLike, information: ArrayLike, running: ArrayLike) -> np.ndarray:
    """The p-value of a finished test, or for a running one a p-value that holds however often it is read.

    That is the normal mixture test of Johari et al. (2017). `information` is a typical effect's square over the
    estimate's variance.
    """
    chi_square, freedom, information = np.asarray(chi_square), np.asarray(freedom), np.asarray(information)
    log_odds = chi_square / 2 * information / (1 + information) - freedom / 2 * np.log1p(information)
    return np.where(running, np.exp(-np.maximum(log_odds, 0)), chdtrc(freedom, chi_square))


def critical_z(information: ArrayLike, running: ArrayLike) -> np.ndarray:
    """The standard errors at which `p_value` reaches ALPHA."""
    information = np.asarray(information)
    return np.where(running, np.sqrt((1 + 1 / information) * (np.log1p(information) - 2 * np.log(ALPHA))), Z)


def holm(p_values: ArrayLike, families: ArrayLike = 0) -> np.ndarray:
    """Holm's step-down correction within each family. NaN marks a test that was not made."""
    tests = pd.DataFrame({"p": np.asarray(p_values, float)}).assign(family=np.asarray(families))
    made = tests.dropna(subset="p").sort_values("p", kind="stable")
    remaining = made.groupby("family").cumcount(ascending=False) + 1
    adjusted = (made["p"] * remaining).groupby(made["family"]).cummax()
    return adjusted.clip(upper=1).reindex(tests.index).to_numpy(float, copy=True)


def verdicts(p_values: ArrayLike, ahead: ArrayLike, is_control: ArrayLike = False) -> np.ndarray:
    conditions = np.broadcast_arrays(is_control, ~(np.asarray(p_values) <= ALPHA), ahead)
    return np.select(list(conditions), ["control", "unclear", "better"], "worse")
