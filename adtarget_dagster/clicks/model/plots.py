"""The click models' plots."""

from collections.abc import Iterable, Mapping
from datetime import date

import pandas as pd

from adtarget_dagster import charts
from adtarget_dagster.clicks import MODEL_NAMES

_COLOURS = {
    "default": charts.ACCENT,
    "hybrid": charts.CONTRAST,
    "trees": charts.GOOD,
    "logistic_regression": charts.PALETTE[3],
}
_STATISTICS = {"mean": "Click rate", "sum": "Number of clicks", "std": "Variation in clicks"}
_MAX_PANELS, _MAX_BARS = 6, 10


def ctr_by_field(rates: pd.DataFrame, mean: float) -> charts.Plot:
    """A panel for each of the fields whose commonest values differ most."""
    panels = []
    for field in rates.groupby("field", sort=False).smoothed_ctr.std(ddof=0).nlargest(_MAX_PANELS).index:
        values, title = rates[rates.field == field], f"By “{field}”"
        if field == "hour" and values.value.str.isdigit().all():
            hours = sorted(zip(values.value.astype(int), values.smoothed_ctr, strict=True))
            series = [charts.Series("", [(0, mean), (23, mean)], charts.MUTED, "dashes"), charts.Series("", hours)]
            axes = charts.Axis("Hour of the day", unit=6), charts.percent_axis("Click rate")
            panels.append(charts.curves(series, *axes, title))
        else:
            values = values.nlargest(_MAX_BARS, "impressions").sort_values("smoothed_ctr", ascending=False)
            rows = [
                charts.Bar(value or "(blank)", rate, charts.ACCENT if rate > mean else charts.MUTED)
                for value, rate in zip(values.value, values.smoothed_ctr, strict=True)
            ]
            panels.append(charts.bars(rows, title=title))
    note = f"The commonest values in the logs' columns. Blue bars are above the overall {charts.percent(mean)}."
    return charts.Plot(panels, note)


def importance(features: pd.DataFrame) -> charts.Plot:
    rows = [
        charts.Bar(describe_feature(name), share, charts.ACCENT if is_selected else charts.MUTED)
        for name, share, is_selected in features.head(_MAX_BARS)[["feature", "importance", "selected"]].to_numpy()
    ]
    note = "Each is counted over the 7 days before an impression. Bars are shares of all that these counts tell."
    return charts.Plot([charts.bars(rows)], f"{note} The hybrid model leaves out any grey ones.")


def describe_feature(name: str) -> str:
    """`device__keyword__mean` in words."""
    *fields, statistic = name.split("__")
    return f"{_STATISTICS[statistic]} so far for the same " + " and ".join(f"“{field}”" for field in fields)


def roc_and_calibration(curves: Mapping[str, Mapping[str, list[float]]]) -> charts.Plot:
    def panel(title: str, x: str, y: str, x_title: str, y_title: str, diagonal: str, style: str) -> str:
        series = [_series(model, curves[model][x], curves[model][y], style) for model in curves if model in _COLOURS]
        end = max((max(point) for each in series for point in each.points), default=0)
        guide = charts.Series(diagonal, [(0, 0), (end, end)], charts.MUTED, "dashes")
        return charts.curves([guide, *series], charts.percent_axis(x_title), charts.percent_axis(y_title), title)

    return charts.Plot(
        [
            panel("Ranking", "false_rate", "true_rate", "Non-clicks included", "Clicks found", "Guessing", "line"),
            panel("Calibration", "predicted", "actual", "Predicted click rate", "Real click rate", "Exact", "both"),
        ],
        "Ranking takes impressions from the best rated down: a higher curve finds the clicks sooner. "
        "Calibration has a dot for each tenth of the impressions: nearer the dashed line is better.",
    )


def metrics_by_day(metrics: pd.DataFrame) -> charts.Plot:
    days = charts.Axis("Day", lambda day: f"{date.fromordinal(int(day)):%d %b}", unit=1)
    models = [(model, metrics[metrics.model == model]) for model in reversed(_COLOURS)]
    titles = {"auc": "AUC (higher is better)", "normalized_entropy": "Error against guessing (lower is better)"}
    return charts.Plot(
        [
            charts.curves(
                [_series(model, map(date.toordinal, rows.day), rows[column]) for model, rows in models],
                days,
                charts.Axis(title),
            )
            for column, title in titles.items()
        ]
    )


def sweep(results: pd.DataFrame, trees: int, depth: int) -> charts.Plot:
    panels = {"trees": results[results.depth == depth], "depth": results[results.trees == trees]}
    return charts.Plot(
        [
            charts.curves(
                [_series(str(model), points[varied], points.auc) for model, points in rows.groupby("model")],
                charts.Axis(varied.capitalize(), unit=1),
                charts.Axis("AUC"),
            )
            for varied, rows in panels.items()
        ]
    )


def _series(model: str, xs: Iterable[float], ys: Iterable[float], style: str = "both") -> charts.Series:
    return charts.Series(MODEL_NAMES[model], list(zip(xs, ys, strict=True)), _COLOURS[model], style)
