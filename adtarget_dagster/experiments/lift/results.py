"""From the sums of each experiment to what it added, and for whom."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from adtarget_dagster.experiments.lift.arms import by_arm
from adtarget_dagster.experiments.lift.balance import imbalances
from adtarget_dagster.experiments.lift.bins import MIN_PEOPLE
from adtarget_dagster.experiments.lift.cells import EVERYONE, against_control
from adtarget_dagster.experiments.lift.designs import Design
from adtarget_dagster.stats.significance import ALPHA, LEVELS, holm, p_value, verdicts

_MIN_BUYERS = 5  # that the smaller arm can expect, in a segment that is tested


def read_out(cells: pd.DataFrame, designs: Mapping[str, Design]) -> pd.DataFrame:
    """The rows of `experiment_results`."""
    rows = _compare(cells, designs)
    rows = rows[rows["attribute"] == EVERYONE].reset_index(drop=True)
    rows["p_value"] = holm(rows["p_value"] * rows["peeking_factor"], rows.groupby(["experiment", "metric"]).ngroup())
    rows["verdict"] = verdicts(rows["p_value"].mask(rows["is_void"]), rows["difference"] > 0)
    rows["cost"] = np.nan
    for name, arms in rows.groupby("experiment"):
        rows.loc[arms.index, "cost"] = _costs(arms, designs[str(name)].cost)
    added, least, most = (rows[each] * rows["people"] for each in ("difference", "low", "high"))
    buyers_cost, revenue_cost = (
        rows["cost"].where((rows["metric"] == each) & (rows["cost"] > 0)) for each in ("conversion", "revenue")
    )
    return rows.assign(
        control=rows["control_arm"],
        days=rows["experiment"].map({name: design.days for name, design in designs.items()}),
        added=added,
        added_low=least,
        added_high=most,
        cost_per_added_buyer=buyers_cost / added.where(added > 0),
        cost_per_added_buyer_low=buyers_cost / most.where(most > 0),
        cost_per_added_buyer_high=buyers_cost / least.where(least > 0),
        return_on_spend=added / revenue_cost,
        return_on_spend_low=least / revenue_cost,
        return_on_spend_high=most / revenue_cost,
    )


def find_segments(cells: pd.DataFrame, designs: Mapping[str, Design]) -> pd.DataFrame:
    """The rows of `experiment_segments`. Cochran's Q asks whether the effect varies with each attribute.

    Those tests are corrected for all the arms, metrics and attributes of their experiment.
    """
    rows = _compare(cells, designs)
    rows = rows[rows["attribute"] != EVERYONE].reset_index(drop=True)
    smaller, both = rows[["people", "control_people"]].min(axis=1), rows["people"] + rows["control_people"]
    expected = smaller * (rows["buyers"] + rows["control_buyers"]) / both
    tested = (smaller >= MIN_PEOPLE) & (expected >= _MIN_BUYERS) & ~rows["is_void"]
    family = rows.groupby(["experiment", "arm", "metric", "attribute"], sort=False).ngroup()

    def total(values: pd.Series) -> pd.Series:
        return values.where(tested, 0).groupby(family).transform("sum")

    weight, segments = 1 / rows["variance"], total(tested.astype(float))
    spread = total(weight * (rows["difference"] - total(weight * rows["difference"]) / total(weight)) ** 2)
    varies = pd.Series(p_value(spread, segments - 1, total(rows["information"]) / segments, rows["running"]))
    once = ~family.duplicated() & (segments > 1)
    corrected = pd.Series(holm(varies.where(once) * rows["peeking_factor"], rows["experiment"]))
    corrected = corrected.groupby(family).transform("first")
    own = holm(rows["p_value"].where(tested) * rows["peeking_factor"], rows["experiment"])
    rows = rows.assign(verdict=verdicts(own, rows["difference"] > 0), differs=corrected <= ALPHA, p_value=corrected)
    return rows.assign(is_tested=tested, family=family)[both >= MIN_PEOPLE].sort_values(["family", "position"])


def _compare(cells: pd.DataFrame, designs: Mapping[str, Design]) -> pd.DataFrame:
    statuses, notes, void = {}, {}, []
    for name, own in cells.groupby("experiment"):
        design = designs[str(name)]
        statuses[str(name)] = design.status(None if pd.isna(until := own["measured_until"].iloc[0]) else until.date())
        if own["is_control"].any() and not own["is_control"].all() and (found := imbalances(own, design.shares)):
            notes[name] = " ".join(each.text for each in found)
            void += [name] if any(each.voids_verdict for each in found) else []
    rows = against_control(cells, statuses)
    rows["peeking_factor"] = ALPHA / rows["status"].map(LEVELS).astype(float)  # what p-values are multiplied by
    return rows.assign(note=rows["experiment"].map(notes).astype("str"), is_void=rows["experiment"].isin(void))


def _costs(arms: pd.DataFrame, cost: float | dict[str, float] | None) -> pd.Series:
    """What each arm cost beyond treating its people as the control's were. One sum is shared out by size."""
    if not isinstance(cost, dict):
        return (np.nan if cost is None else cost) * arms["people"] / arms.drop_duplicates("arm")["people"].sum()
    control = arms["control_arm"].iloc[0]
    costs = by_arm(cost, [control, *arms["arm"].unique()], arms["experiment"].iloc[0], "cost")
    return arms["arm"].map(costs) - costs[control] * arms["people"] / arms["control_people"]
