"""The audiences' plots."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from adtarget_dagster import charts
from adtarget_dagster.audiences.lift import CONFIDENCE


def plot_lift(rows: Sequence[Mapping[str, Any]]) -> Figure:
    figure = charts.figure(height=1.1 + 0.4 * len(rows))
    axes = figure.subplots()
    for place, row in enumerate(rows):
        colour = {"better": charts.GOOD, "worse": charts.BAD}.get(row["verdict"], charts.MUTED)
        axes.hlines(place, 100 * row["lift_low"], 100 * row["lift_high"], color=colour, linewidth=2.5)
        axes.plot(100 * row["lift"], place, "o", color=colour, markersize=8)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(range(len(rows)), [charts.shorten(row["campaign"]) for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlabel(f"Conversion rate less the hold-out's, in points, with its {CONFIDENCE:.0%} interval")
    axes.grid(axis="y", visible=False)
    return figure
