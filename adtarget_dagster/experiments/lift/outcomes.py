"""The experiments' tables, and those in sentences for a reader who is no statistician."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.experiments.lift.designs import SHOWN, Design
from adtarget_dagster.experiments.lift.results import find_segments, read_out
from adtarget_dagster.experiments.plots import lift_intervals
from adtarget_dagster.language.plurals import counted

_MAX_DESCRIBED = 4


def build_results(build: Build, designs: Mapping[str, Design]) -> Outcome:
    rows = read_out(load_cells(build), designs)
    build.store(rows[list(build.schema)])
    if rows.empty:
        return Outcome(
            summary="No campaign with a hold-out has data from after its upload yet.",
            checks=[Check("split_is_random", True)],
        )
    arms = [arm for _, arm in rows.groupby(["experiment", "arm"], sort=False)]
    arms.sort(key=lambda arm: arm["verdict"].eq("unclear").all())
    # A campaign's conversions alone are told by campaign_lift.
    news = [arm for arm in arms if len(arm) > 1 or arm["arm"].iloc[0] != SHOWN or arm["cost"].notna().any()] or arms
    told = [_describe_arm(*arm.itertuples()) for arm in news[:_MAX_DESCRIBED]]
    if news[_MAX_DESCRIBED:]:
        told.append(f"The table has {counted(len(news) - _MAX_DESCRIBED, 'more arm')}.")
    if (rows["status"].eq("undated") & rows["verdict"].eq("unclear") & ~rows["is_void"]).any():
        told.append(
            "A file without dates is judged strictly, in case it is still updated. Give a finished one its `end`."
        )
    noted = rows.dropna(subset="note").drop_duplicates("experiment")
    problems = " ".join(f"{row.experiment}: {row.note}" for row in noted.itertuples())
    return Outcome(
        summary=" ".join(told),
        figures={"experiments": rows["experiment"].nunique(), "arms": len(arms)},
        checks=[Check("split_is_random", not problems, problems)],
        plots={"Lift against the control": lift_intervals(rows, rows["experiment"] + ": " + rows["arm"])},
    )


def build_segments(build: Build, designs: Mapping[str, Design]) -> Outcome:
    rows = find_segments(load_cells(build), designs)
    build.store(rows[list(build.schema)])
    found = rows[rows["differs"] & rows["is_tested"]].sort_values(["p_value", "family", "position"])
    if rows.empty:
        return Outcome(summary="There are no attributes or earlier orders to find segments in.")
    if found.empty:
        return Outcome(summary="No effect reliably differs between segments, so go by the overall result.")
    families = [each for _, each in found.groupby("family", sort=False)][:_MAX_DESCRIBED]
    first = found[(found["experiment"] == found["experiment"].iloc[0]) & (found["arm"] == found["arm"].iloc[0])]
    title = f"For whom “{first['arm'].iloc[0]}” worked in {first['experiment'].iloc[0]}"
    return Outcome(
        summary=" ".join(map(_describe_segments, families)),
        figures={"attributes_that_matter": found["attribute"].nunique()},
        plots={title: lift_intervals(first, first["attribute"] + ": " + first["value"])},
    )


def load_cells(build: Build) -> pd.DataFrame:
    """The cells that can be compared. A campaign's data that ends before its upload says nothing of the ads."""
    sources = {
        "campaign_cells": "from campaign_cells where (measured_until < cast(uploaded_at as date)) is not true",
        "file_cells": "from file_cells",
    }
    tables = [build.db.sql(rows).to_arrow_table() for name, rows in sources.items() if build.has(name)]
    return pd.concat([each.to_pandas() for each in tables], ignore_index=True)


def _describe_arm(conversion: Any, revenue: Any = None) -> str:
    name = f"{conversion.experiment}: " + ("the campaign" if conversion.arm == SHOWN else f"“{conversion.arm}”")
    if conversion.is_void:
        return f"{name} gets no verdict, since the split was not random."
    finding = {
        "better": "raised conversion",
        "worse": "lowered conversion",
        "unclear": "has no clear effect on conversion",
    }
    share = ".1%" if conversion.control_mean >= 0.01 else ".3%"
    sentences = [
        f"{name} {finding[conversion.verdict]}{' so far' if conversion.running else ''}, "
        f"{conversion.mean:{share}} against {conversion.control_mean:{share}}, "
        f"which is {_with_range(conversion, 'added', '+,.0f')} buyers."
    ]
    if conversion.verdict == "better" and pd.notna(conversion.cost_per_added_buyer_high):
        sentences.append(f"Each cost {_with_range(conversion, 'cost_per_added_buyer', ',.2f')}.")
    if revenue and pd.notna(revenue.added_low):
        doubt = ", which may be chance" if revenue.verdict == "unclear" else ""
        sentences.append(f"Revenue changed by {_with_range(revenue, 'added', '+,.0f')}{doubt}.")
        if pd.notna(revenue.return_on_spend):
            paid = "it is unclear whether that covers the cost"
            if (revenue.return_on_spend_low > 1 and revenue.verdict == "better") or revenue.return_on_spend_high < 1:
                paid = "more than it cost" if revenue.return_on_spend > 1 else "less than it cost"
            sentences.append(f"That is {_with_range(revenue, 'return_on_spend', '.2f')} for each 1 spent: {paid}.")
    if pd.notna(conversion.note):
        sentences.append("But the split may not have been random.")
    return " ".join(sentences)


def _with_range(row: Any, name: str, style: str) -> str:
    value, low, high = (format(getattr(row, name + end), style) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"


def _describe_segments(rows: pd.DataFrame) -> str:
    best, worst = rows.loc[rows["difference"].idxmax()], rows.loc[rows["difference"].idxmin()]
    scale, unit = (100, "buyers per 100") if best["metric"] == "conversion" else (1, "revenue per person")
    return (
        f"{best['experiment']}: the effect of “{best['arm']}” depends on {best['attribute']}, from "
        f"{scale * best['difference']:+,.2f} {unit} where that is {best['value']} to "
        f"{scale * worst['difference']:+,.2f} where it is {worst['value']}."
    )
