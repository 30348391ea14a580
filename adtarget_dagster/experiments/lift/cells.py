"""People summed up by arm and segment. Every later step needs only these sums, so no person is stored."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from adtarget_dagster.experiments.lift.bins import Segments
from adtarget_dagster.experiments.lift.history import MemberOrders, adjust
from adtarget_dagster.stats.means import Difference, Moments, compare_means

EVERYONE = ""
"""The attribute and value of the cells that hold a whole arm."""


def sum_up(
    arms: Segments,
    outcomes: Mapping[str, np.ndarray],
    attributes: Mapping[str, Segments],
    orders: MemberOrders | None = None,
) -> pd.DataFrame:
    """One row for each metric, attribute, value and arm. The first arm is the control."""
    people, count = len(arms.codes), len(arms.labels)
    attributes = {
        EVERYONE: Segments(np.zeros(people, int), [EVERYONE]),
        **attributes,
        **(orders.segments if orders else {}),
    }
    present = np.unique(arms.codes, return_inverse=True)[1]
    powers = {}
    for metric, outcome in outcomes.items():
        adjusted = adjust(outcome, orders.predictors[metric], present) if orders else outcome
        buyers = outcome > 0
        purchase = np.sqrt(np.mean(outcome[buyers] ** 2)) if buyers.any() else float(metric == "conversion")
        powers[metric] = (purchase, [buyers, adjusted, adjusted**2, adjusted**2 * adjusted])
    cells = []
    for attribute, (codes, labels) in attributes.items():
        keys = codes.astype(np.intp) * count + arms.codes
        sizes = np.bincount(keys)
        filled = np.flatnonzero(sizes)
        for metric, (purchase, columns) in powers.items():
            rate, mean, square, cube = (np.bincount(keys, each)[filled] / sizes[filled] for each in columns)
            cells.append(
                {
                    "metric": [metric] * len(filled),
                    "attribute": [attribute] * len(filled),
                    "value": np.take(labels, filled // count),
                    "position": filled // count,
                    "arm": np.take(arms.labels, filled % count),
                    "is_control": filled % count == 0,
                    "people": sizes[filled],
                    "buyers": (rate * sizes[filled]).round(),
                    "mean": mean,
                    "second": (square - mean**2).clip(min=0),
                    "third": cube - 3 * mean * square + 2 * mean**3,
                    "purchase": np.full(len(filled), purchase),
                }
            )
    return pd.DataFrame({name: np.concatenate([each[name] for each in cells]) for name in cells[0]})


def against_control(cells: pd.DataFrame, statuses: Mapping[str, str]) -> pd.DataFrame:
    """Each other arm's cells beside the control's, with their `Difference`."""
    keys = ["experiment", "metric", "attribute", "position"]
    figures = [*Moments._fields, "buyers", "arm"]
    controls = cells.loc[cells["is_control"], keys + figures].rename(
        columns={name: f"control_{name}" for name in figures}
    )
    pairs = cells[~cells["is_control"]].merge(controls, on=keys)
    pairs["status"] = pairs["experiment"].map(statuses)
    pairs["running"] = pairs["status"] == "running"
    arm, control = (
        Moments(*(pairs[side + name].to_numpy(float) for name in Moments._fields)) for side in ("", "control_")
    )
    found = compare_means(arm, control, pairs["purchase"].to_numpy(float), pairs["running"].to_numpy(bool))
    return pairs.assign(**dict(zip(Difference._fields, found, strict=True)))
