"""Ads with their intervals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from adtarget_dagster import charts
from adtarget_dagster.experiments.reports.report import by_size

MOST_BARS = 20
_VERDICT_COLOURS = {"control": charts.ACCENT, "better": charts.GOOD, "worse": charts.BAD, "unclear": charts.MUTED}


def variant_intervals(results: pd.DataFrame) -> Figure:
    """The most shown variants of the largest test."""
    pool = by_size(results)[0].nlargest(MOST_BARS, "impressions").sort_index()
    figure = charts.figure(8, 1.3 + 0.35 * len(pool))
    rates, costs = figure.subplots(1, 2, sharey=True)
    _intervals(rates, pool[["rate", "rate_low", "rate_high", "verdict"]], "Results per impression")
    currency = pool["currency"].iloc[0].replace("unknown", "")
    _intervals(costs, pool[["cost_per_result", "cost_low", "cost_high", "cost_verdict"]], f"Cost per result {currency}")
    rates.set_yticks(range(len(pool)), [charts.shorten(name, 30) for name in pool["variant"]])
    rates.set_ylim(len(pool) - 0.5, -0.8)
    rates.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _intervals(axes: Axes, rows: pd.DataFrame, title: str) -> None:
    for place, (value, low, high, verdict) in enumerate(rows.itertuples(index=False)):
        if np.isfinite(value):
            colour = _VERDICT_COLOURS[verdict]
            axes.plot([low, high], [place, place], color=colour, lw=2)
            axes.plot(value, place, "o", color=colour)
            axes.annotate(verdict, (value, place), (0, 5), textcoords="offset points", ha="center", fontsize=8)
            if verdict == "control":
                axes.axvline(value, color=colour, lw=1, ls="--", alpha=0.5)
    axes.set_xlabel(f"{title.strip()}, with 95% intervals")
    axes.margins(x=0.12)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="y", visible=False)
