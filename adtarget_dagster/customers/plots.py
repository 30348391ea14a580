"""The customers' plots."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from adtarget_dagster import charts

_SHARES = np.linspace(0, 1, 101)


def plot_gains(panels: Sequence[tuple[str, str, np.ndarray, Mapping[str, np.ndarray], str]]) -> Figure:
    """Each panel is a title, what is counted, each customer's count, the rankings, and the one that serves."""
    rows = (len(panels) + 1) // 2
    figure = charts.figure(width=9, height=3.1 * rows)
    for place, (title, measure, outcome, rankings, serving) in enumerate(panels, 1):
        axes, colours = figure.add_subplot(rows, 2, place), iter(charts.PALETTE[1:])
        for method in sorted(rankings, key=lambda name: name != serving):
            gains = np.cumsum([0, *outcome[np.argsort(-rankings[method], kind="stable")]]) / outcome.sum()
            curve = np.interp(_SHARES, np.linspace(0, 1, len(gains)), gains)
            if method == serving:
                axes.plot(_SHARES, curve, color=charts.ACCENT, linewidth=2.4, zorder=3, label=f"{method} (in use)")
            else:
                axes.plot(_SHARES, curve, color=next(colours), linewidth=1.2, label=method)
        axes.plot([0, 1], [0, 1], color=charts.MUTED, linestyle=":", label="at random")
        axes.set(title=charts.shorten(title), xlabel="Share of customers, best first", ylabel=f"Share of {measure}")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="lower right", fontsize=8)
    return figure
