"""The customers' plots."""

from collections.abc import Mapping, Sequence

import numpy as np

from adtarget_dagster import charts

_SHARES = np.linspace(0, 1, 51)


def plot_gains(panels: Sequence[tuple[str, str, np.ndarray, Mapping[str, np.ndarray], str]]) -> charts.Plot:
    """Each panel is a title, what is counted, each customer's count, the rankings, and the one that serves."""
    return charts.Plot(
        [_gains(*panel) for panel in panels],
        "The sooner a line rises, the better that ranking put the right people first.",
    )


def _gains(title: str, measure: str, outcome: np.ndarray, rankings: Mapping[str, np.ndarray], serving: str) -> str:
    series, colours = [], iter(charts.PALETTE[1:])
    for method in sorted(rankings, key=lambda name: name == serving):
        gains = np.cumsum([0, *outcome[np.argsort(-rankings[method], kind="stable")]]) / outcome.sum()
        points = list(zip(_SHARES, np.interp(_SHARES, np.linspace(0, 1, len(gains)), gains), strict=True))
        label, colour = (f"{method} (in use)", charts.ACCENT) if method == serving else (method, next(colours))
        series.append(charts.Series(label, points, colour))
    return charts.curves(
        [charts.Series("at random", [(0, 0), (1, 1)], charts.MUTED, "dashes"), *series],
        charts.percent_axis("Share of customers, best ranked first"),
        charts.percent_axis(f"Share of all {measure}"),
        title,
    )
