"""Ads, experiments and budgets, each with its interval."""

from collections.abc import Iterable, Mapping

import pandas as pd

from adtarget_dagster import charts
from adtarget_dagster.experiments.lift.designs import SHOWN
from adtarget_dagster.experiments.reports.goals import UNKNOWN, result_name

MAX_ROWS = 12
_COLOURS = {"control": charts.ACCENT, "better": charts.GOOD, "worse": charts.BAD, "unclear": charts.MUTED}
_VERDICTS = {"control": "the control", "better": "better", "worse": "worse", "unclear": "no clear difference"}
_HOW_TO_READ = "Dots are estimates, and lines their 95% ranges."


def variant_intervals(test: pd.DataFrame) -> charts.Plot:
    """One test's control, its winners, and its most shown variants."""
    first = test.iloc[0]
    priority = (
        (test["verdict"] == "control") * 4
        + test["action"].isin(["scale", "run again"]) * 2
        + (test["verdict"] == "better")
    )
    rows = test.assign(priority=priority).nlargest(MAX_ROWS, ["priority", "impressions"])
    kind, currency = result_name(first["result_type"]), "" if first["currency"] == UNKNOWN else first["currency"]
    rates = rows[["rate", "rate_low", "rate_high", "verdict"]]
    panels = [_intervals(rows["variant"], rates, charts.percent_axis(f"{kind.capitalize()} rate"))]
    if rows["cost_per_result"].any():
        costs = rows[["cost_per_result", "cost_low", "cost_high", "cost_verdict"]]
        axis = charts.Axis(f"Cost per {kind}" + (f", in {currency}" if currency else ""))
        panels.append(_intervals(rows["variant"], costs, axis, _VERDICTS | {"better": "cheaper", "worse": "dearer"}))
    return charts.Plot(panels, f"The largest test, “{first['test']}”. {_HOW_TO_READ}{_rest(len(test))}")


def segment_intervals(segments: pd.DataFrame) -> charts.Plot:
    rows = segments.head(MAX_ROWS).sort_values(["variant", "breakdown", "value"])
    labels = rows["variant"] + ", " + rows["value"] + " (" + rows["result_type"].map(result_name) + " rate)"
    changes = rows[["rate_change", "rate_change_low", "rate_change_high", "verdict"]]
    panel = _intervals(labels, changes, charts.percent_axis("Change against the control"), mark=0)
    return charts.Plot([panel], _HOW_TO_READ + _rest(len(segments)))


def lift_intervals(rows: pd.DataFrame, labels: pd.Series) -> charts.Plot:
    """Differences from the control, with a panel for each metric."""
    panels = []
    for metric, own in rows.assign(label=labels.str.removesuffix(f": {SHOWN}")).groupby("metric", sort=False):
        shown = own.drop_duplicates("label").head(MAX_ROWS).set_index("label")[["difference", "low", "high", "verdict"]]
        title = "Added buyers per 100 people" if metric == "conversion" else "Added revenue per person"
        shown[["difference", "low", "high"]] *= 100 if metric == "conversion" else 1
        panels.append(_intervals(shown.index, shown, charts.Axis(title), mark=0))
    return charts.Plot(panels, f"{_HOW_TO_READ} The upright tick is no effect.{_rest(labels.nunique())}")


def budget_bars(plan: pd.DataFrame) -> charts.Plot:
    rows = plan.nlargest(MAX_ROWS, "amount").fillna({"usual_spend": 0})
    bars = [
        bar
        for label, amount, usual in zip(rows["label"], rows["amount"], rows["usual_spend"], strict=True)
        for bar in (charts.Bar(label, amount), charts.Bar("", usual, charts.MUTED))
    ]
    note = "Blue is the plan, and grey what each would get at its pace so far."
    return charts.Plot([charts.bars(bars, "{:,.0f}".format)], note + _rest(len(plan)))


def _intervals(
    labels: Iterable[str],
    rows: pd.DataFrame,
    axis: charts.Axis,
    words: Mapping[str, str] = _VERDICTS,
    mark: float | None = None,
) -> str:
    """`rows` hold a value, its interval's ends and a verdict. The control's value is marked."""
    drawn = []
    for label, figures, verdict in zip(labels, rows.iloc[:, :3].to_numpy(float), rows.iloc[:, 3], strict=True):
        value, low, high = figures
        told = f"{label}: {words[verdict]}" if verdict in words else label
        drawn.append(charts.Interval(told, value, low, high, _COLOURS.get(verdict, charts.MUTED)))
        mark = value if verdict == "control" and pd.notna(value) else mark
    return charts.intervals(drawn, axis, mark)


def _rest(count: int) -> str:
    return f" Only {MAX_ROWS} of the {count:,} are drawn." if count > MAX_ROWS else ""
