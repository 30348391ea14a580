"""Ads, experiments and budgets, each with its interval."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import offset_copy

from adtarget_dagster import charts

MOST_BARS = 20
_VERDICT_COLOURS = {"control": charts.ACCENT, "better": charts.GOOD, "worse": charts.BAD, "unclear": charts.MUTED}


def variant_intervals(test: pd.DataFrame) -> Figure:
    """The most shown variants of one test."""
    test = test.nlargest(MOST_BARS, "impressions").sort_index()
    figure, (rates, costs) = _panels(test["variant"], 2)
    _intervals(rates, test[["rate", "rate_low", "rate_high", "verdict"]], "Results per impression")
    currency = test["currency"].iloc[0].replace("unknown", "")
    _intervals(costs, test[["cost_per_result", "cost_low", "cost_high", "cost_verdict"]], f"Cost per result {currency}")
    rates.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def segment_intervals(segments: pd.DataFrame) -> Figure:
    rows = segments.head(MOST_BARS).sort_values(["variant", "breakdown", "value"])
    figure, [axes] = _panels(rows["variant"].map(lambda name: charts.shorten(name, 20)) + ", " + rows["value"], 1)
    changes = rows[["rate_change", "rate_change_low", "rate_change_high", "verdict"]]
    _intervals(axes, changes, "Results per impression against the control", from_zero=True)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def lift_intervals(rows: pd.DataFrame, labels: pd.Series) -> Figure:
    """Differences from the control, with a panel for each metric."""
    names = labels.unique()[:MOST_BARS]
    metrics = list(rows["metric"].unique())
    figure, panels = _panels(names, len(metrics))
    for axes, metric in zip(panels, metrics, strict=True):
        shown = rows.set_index(labels)[(rows["metric"] == metric).to_numpy()]
        shown = shown[~shown.index.duplicated()].reindex(names)[["difference", "low", "high", "verdict"]]
        title = "Added buyers per 100 people" if metric == "conversion" else "Added revenue per person"
        shown[["difference", "low", "high"]] *= 100 if metric == "conversion" else 1
        _intervals(axes, shown, title, from_zero=True)
    return figure


def budget_bars(plan: pd.DataFrame) -> Figure:
    rows = plan.nlargest(MOST_BARS, "amount")
    figure, [axes] = _panels(rows["label"], 1)
    places = np.arange(len(rows))
    axes.barh(places - 0.17, rows["amount"], 0.34, color=charts.ACCENT, label="Planned")
    axes.barh(places + 0.17, rows["usual_spend"].fillna(0), 0.34, color=charts.MUTED, label="At the pace so far")
    axes.set_xlabel("Spend")
    axes.legend(loc="lower right")
    return figure


def _panels(labels: Iterable[str], count: int) -> tuple[Figure, list[Axes]]:
    names = [charts.shorten(label, 36) for label in labels]
    figure = charts.figure(8, 1.3 + 0.35 * len(names))
    panels = list(figure.subplots(1, count, sharey=True, squeeze=False)[0])
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set_ylim(len(names) - 0.5, -0.8)
    for axes in panels:
        axes.grid(axis="y", visible=False)
        axes.locator_params(axis="x", nbins=4)
    return figure, panels


def _intervals(axes: Axes, rows: pd.DataFrame, title: str, *, from_zero: bool = False) -> None:
    """`rows` hold a value, its interval's ends and a verdict."""
    known = rows.set_axis(["value", "low", "high", "verdict"], axis=1).reset_index(drop=True).dropna(subset="value")
    colours = known["verdict"].map(_VERDICT_COLOURS).tolist()
    axes.hlines(known.index, known["low"], known["high"], colours, lw=2)
    axes.scatter(known["value"], known.index, color=colours, zorder=3)
    above = offset_copy(axes.transData, axes.get_figure(root=True), y=5, units="points")
    for place, value, _, _, verdict in known.itertuples():
        axes.text(value, place, verdict, transform=above, ha="center", fontsize=8, in_layout=False, clip_on=True)
        if verdict == "control":
            axes.axvline(value, color=charts.ACCENT, lw=1, ls="--", alpha=0.5)
    axes.set_xlabel(f"{title.strip()}\nwith 95% intervals")
    axes.margins(x=0.12)
    if from_zero:
        axes.axvline(0, color=charts.ACCENT, lw=1, ls="--", alpha=0.5)
    elif (values := rows.iloc[:, 0].dropna()).any():
        # A barely shown ad's interval would squeeze all the others.
        axes.set_xlim(max(axes.get_xlim()[0], -0.1 * values.max()), min(axes.get_xlim()[1], 2 * values.max()))
