"""The paper's figure of users against clicks."""

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from adtarget_dagster import charts
from adtarget_dagster.clicks.logs.abnormal import ClickCurve
from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS


def power_law_plot(curve: ClickCurve) -> Figure:
    figure = charts.figure()
    axes = figure.subplots()
    for is_heavy, colour, label in ((False, charts.ACCENT, "Users"), (True, charts.CONTRAST, "Heavy clickers")):
        points = {clicks: users for clicks, users in curve.users_by_clicks.items() if (clicks > curve.cut) == is_heavy}
        if points:
            axes.plot(list(points), list(points.values()), "o", markersize=4, color=colour, label=label)
    if law := curve.law:
        ends = [law.fitted_from, law.breaks_at]
        axes.plot(
            ends, [law.users(end) for end in ends], color="black", label=f"Power law, exponent {law.exponent:.1f}"
        )
    axes.axvline(curve.cut, color=charts.BAD, linestyle="--", label=f"Cut at {curve.cut:,} clicks")
    axes.set(xscale="log", yscale="log", xlabel=f"A user's clicks in the last {WINDOW_DAYS} days", ylabel="Users")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_formatter("")
    axes.legend()
    return figure
