"""Each campaign's conversions against its hold-out's, in one row."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.experiments.lift.cells import EVERYONE
from adtarget_dagster.experiments.lift.designs import Design
from adtarget_dagster.experiments.lift.outcomes import load_cells
from adtarget_dagster.experiments.lift.results import read_out
from adtarget_dagster.experiments.plots import lift_intervals
from adtarget_dagster.warehouse.sql import query

_FEW = 0.05  # of the conversions
_FROM_RESULTS = {
    "lift": "difference",
    "lift_low": "low",
    "lift_high": "high",
    "relative_lift": "relative",
    "relative_low": "relative_low",
    "relative_high": "relative_high",
    "verdict": "verdict",
}


def build_lift(build: Build, designs: Mapping[str, Design]) -> Outcome:
    results = read_out(load_cells(build).query("metric == 'conversion'"), designs)
    cells = build.db.table("campaign_cells").filter("metric = 'conversion'").to_arrow_table().to_pandas()
    current = {row["campaign"]: row for row in build.engine.fetch(query("experiments/arm_sizes")).to_pylist()}
    rows = []
    for name in designs:
        row: dict[str, Any] = dict.fromkeys(build.schema) | {"campaign": name, "shown": 0, "held_out": 0}
        arms = cells[(cells["experiment"] == name) & (cells["attribute"] == EVERYONE)]
        if arms.empty:
            row |= current.get(name, {}) | {"basis": "current audience", "verdict": "not uploaded"}
        else:
            row |= _measured(arms, results[results["experiment"] == name])
        rows.append({column: None if pd.isna(value) else value for column, value in row.items()})
    build.store_rows(rows)
    [figures] = [
        each.figures for partition, each in build.input_manifests().items() if partition.table == "campaign_cells"
    ]
    conversions, unknown = figures.get("conversions", 0), figures.get("unknown_people", 0)
    coverage = f"Of {conversions:,} conversions, {unknown:,} name nobody known."
    return Outcome(
        summary=" ".join(map(_describe, rows)),
        figures=figures,
        checks=[Check("conversions_match", unknown <= (1 - _FEW) * conversions, coverage)],
        plots={"Lift against the hold-out": lift_intervals(results, results["experiment"])} if len(results) else {},
    )


def _measured(arms: pd.DataFrame, results: pd.DataFrame) -> dict[str, Any]:
    first = arms.iloc[0]
    row = {name: int(first[name]) for name in ("first_version", "last_version")} | {
        "basis": "confirmed uploads",
        "verdict": "no data yet" if arms["is_control"].any() and not arms["is_control"].all() else "no hold-out",
        "uploaded_at": first["uploaded_at"],
        "last_conversion": first["measured_until"],
        "shown_converted": 0,
        "held_out_converted": 0,
    }
    for arm in arms.itertuples():
        side = "held_out" if arm.is_control else "shown"
        row |= {side: arm.people, f"{side}_converted": arm.buyers, f"{side}_rate": arm.buyers / arm.people}
    for result in results.to_dict("records"):
        row |= {ours: result[theirs] for ours, theirs in _FROM_RESULTS.items()}
    return row


def _describe(row: Mapping[str, Any]) -> str:
    if row["verdict"] == "not uploaded":
        return f"{row['campaign']} has no lift to measure until `adtarget uploaded` confirms its upload."
    if row["verdict"] == "no data yet":
        return f"{row['campaign']} has no lift to measure yet: the orders or conversions end before its upload."
    if row["lift"] is None:
        return f"{row['campaign']} has no hold-out to compare with."
    finding = {"better": "the ads raised", "worse": "the ads lowered", "unclear": "it is unclear if the ads moved"}
    until = ". The conversions have no dates, so all of them count"
    if row["last_conversion"]:
        until = f", from each one's upload to {row['last_conversion']:%d %b %Y}"
    return (
        f"{row['campaign']}: {finding[row['verdict']]} conversions, {row['shown_rate']:.1%} against the hold-out's "
        f"{row['held_out_rate']:.1%} ({100 * row['lift']:+.1f} points, 95% interval "
        f"{100 * row['lift_low']:+.1f} to {100 * row['lift_high']:+.1f}). That is of the "
        f"{row['shown'] + row['held_out']:,} members uploaded or held out since {row['uploaded_at']:%d %b %Y}{until}."
    )
