"""The paper's figure of users against clicks."""

from adtarget_dagster import charts
from adtarget_dagster.clicks.logs.abnormal import ClickCurve
from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS


def power_law_plot(curve: ClickCurve) -> charts.Plot:
    points = [point for point in curve.users_by_clicks.items() if min(point) > 0]
    series = [
        charts.Series("Users", [each for each in points if each[0] <= curve.cut], charts.ACCENT, "dots"),
        charts.Series("Heavy clickers", [each for each in points if each[0] > curve.cut], charts.CONTRAST, "dots"),
    ]
    if law := curve.law:
        ends = [(end, law.users(end)) for end in (law.fitted_from, law.breaks_at)]
        series.append(charts.Series("The usual fall in users as clicks rise", ends, charts.PALETTE[7]))
    cut = [(max(curve.cut, 1), users) for users in (1, max(curve.users_by_clicks.values()))]
    series.append(charts.Series(f"The limit, {curve.cut:,} clicks", cut, charts.BAD, "dashes"))
    clicks = charts.Axis(f"A user's clicks in the logs' last {WINDOW_DAYS} days", is_log=True)
    return charts.Plot([charts.curves(series, clicks, charts.Axis("Users", is_log=True))])
