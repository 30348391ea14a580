"""Signs that the split was not random: a sample ratio mismatch, or arms that differed before the test."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from adtarget_dagster.experiments.lift.arms import by_arm
from adtarget_dagster.experiments.lift.cells import EVERYONE
from adtarget_dagster.experiments.lift.history import ATTRIBUTES

_ALPHA = 0.001  # the check runs at every reading, so it must seldom raise a false alarm
_MEANT_EQUAL = 1.45  # arms whose sizes are closer than this were presumably meant to be equal
_GROSS = 0.1  # the share of an arm that would have to change its segment to match another arm


class Imbalance(NamedTuple):
    text: str
    voids_verdict: bool


def imbalances(cells: pd.DataFrame, shares: dict[str, float]) -> list[Imbalance]:
    """Of one experiment's cells. A failed split, unlike histories or grossly unlike people leave no verdict."""
    cells = cells[cells["metric"] == "conversion"]
    sizes = cells[cells["attribute"] == EVERYONE].set_index("arm")["people"]
    found = []
    if shares or sizes.max() < _MEANT_EQUAL * sizes.min():
        planned = by_arm(shares, list(sizes.index), cells["experiment"].iloc[0], "shares") if shares else sizes * 0 + 1
        expected = sizes.sum() * planned / planned.sum()
        if chdtrc(len(sizes) - 1, ((sizes - expected) ** 2 / expected).sum()) < _ALPHA:
            told = ", ".join(f"{size:,} in “{arm}”" for arm, size in sizes.items())
            meant = "the planned split" if shares else "equal arms (if another split was planned, give `shares`)"
            found.append(Imbalance(f"The arms' sizes ({told}) do not fit {meant}.", bool(shares)))
    attributes = cells[cells["attribute"] != EVERYONE].groupby("attribute", sort=False)
    gaps = {str(name): _gap(each, _ALPHA / attributes.ngroups) for name, each in attributes}
    if unlike := [name for name, gap in gaps.items() if gap]:
        is_void = max(gaps.values()) > _GROSS or not set(ATTRIBUTES).isdisjoint(unlike)
        found.append(Imbalance(f"The arms already differed in {', '.join(unlike[:5])}.", is_void))
    return found


def _gap(cells: pd.DataFrame, alpha: float) -> float:
    """How far the arms' make-up differs, up to 1. It is 0 unless the larger segments fail a chi-squared test."""
    rows, columns = cells["position"].to_numpy(), cells["arm"].factorize()[0]
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    counts[rows, columns] = cells["people"]
    counts = counts[counts.sum(axis=1) * counts.sum(axis=0).min() / counts.sum() >= 5]
    if min(counts.shape) < 2 or not counts.sum(axis=0).all():
        return 0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    p_value = chdtrc((len(counts) - 1) * (counts.shape[1] - 1), ((counts - expected) ** 2 / expected).sum())
    return float(np.ptp(counts / counts.sum(axis=0), axis=1).sum() / 2) if p_value < alpha else 0
