"""What the backtests and the logs show, in sentences and plots."""

import json
from typing import Any

import pandas as pd

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.clicks.logs.layout import VALUE_PADDING, LogLayout
from adtarget_dagster.clicks.model import plots
from adtarget_dagster.clicks.model.personal import PersonalGain
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.warehouse.sql import query

DETAILS_FILE = "details.json"
"""Beside a day's metrics: its ROC and calibration curves, and its features' importances."""

_UNTESTED = "No day was tested: that takes logs of two days in a row."


def summarise_metrics(build: Build) -> Outcome:
    if not build.store(query("clicks/ctr_summary")):
        return Outcome(summary=f"{_UNTESTED} The click model serves all the same.")
    found = {row["model"]: row for row in build.db.table("stored").to_arrow_table().to_pylist()}
    summary, drawn = compare(found, f"Over {counted(found['default']['windows'], 'day')} of tests"), {}
    if curves := _details(build).get("curves"):
        drawn["The models on the last tested day"] = plots.roc_and_calibration(curves)
        if len(rates := curves["default"]["actual"]) == 10:
            lift = 10 * rates[-1] / sum(rates)
            summary = f"The tenth of impressions rated highest got {lift:.1f} times the average click rate. {summary}"
    if found["default"]["auc"] is not None:
        drawn["Quality by tested day"] = plots.metrics_by_day(build.db.sql("from ctr_metrics order by day").df())
    wins, verdict = PersonalGain.of(found["default"]).verdict()
    return Outcome(summary=f"{summary} {verdict}", figures={"personal_choice_wins": wins}, plots=drawn)


def rank_features(build: Build) -> Outcome:
    features = pd.DataFrame(_details(build).get("features", []), columns=["feature", "importance", "selected"])
    build.store(features.assign(rank=features.index + 1))
    if not features.selected.any():
        return Outcome(summary="No statistical feature has any weight: that takes user fields, and clicks on 3 days.")
    return Outcome(
        summary=f"The paper's hybrid keeps {features.selected.sum()} of {len(features)} statistical features, "
        f"led by {features.feature[0]}.",
        plots={"The past clicks that tell most about the next": plots.importance(features)},
    )


def rate_field_values(build: Build, layout: LogLayout, smoothing: float) -> Outcome:
    fields = [field for field in (*layout.first, *layout.second) if field != layout.user]
    rates = query("clicks/field_ctr", fields=fields, smoothing=smoothing, padding=VALUE_PADDING)
    if not build.store(rates):
        return Outcome(summary="The last 7 days have no impressions.")
    [mean] = build.fetch_one("select avg(clicked) from cleaned_logs")
    ad_fields = [field.name for field in fields if field.role == "ad"]
    shown = build.db.sql(query("clicks/plotted_values", ad_fields=ad_fields).text).df()
    return Outcome(
        summary=f"{mean:.2%} of the last 7 days' impressions were clicked.",
        figures={"ctr": mean},
        plots={"Who clicks, on what and when": plots.ctr_by_field(shown, mean)},
    )


def compare(found: dict[str, Any], where: str) -> str:
    ours, paper, mean = found["default"], found["hybrid"], found["mean"]
    if ours["auc"] is None:
        return f"{where}, the models cannot be ranked: that takes both clicks and other impressions."
    saved = 1 - ours["log_loss"] / mean["log_loss"]
    return (
        f"{where}, the click model's AUC is {ours['auc']:.3f} (the hybrid's: {paper['auc']:.3f}), "
        f"and its log loss is {abs(saved):.1%} {'below' if saved >= 0 else 'above'} that of the mean click rate."
    )


def _details(build: Build) -> dict[str, Any]:
    tested = build.days_of("ctr_metrics")
    return json.loads((build.folder_of("ctr_metrics") / DETAILS_FILE).read_text(encoding="utf-8")) if tested else {}
