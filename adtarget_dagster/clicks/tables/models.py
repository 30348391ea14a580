"""Click models: training, judging and explaining them."""

import json
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

from adtarget_dagster.build import Build, Column, Daily, Outcome, Window, table
from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS, Layout
from adtarget_dagster.clicks.model import schedule
from adtarget_dagster.warehouse.sql import query

if TYPE_CHECKING:
    from adtarget_dagster.clicks.model.model import Kind
    from adtarget_dagster.clicks.model.trial import Trial

HISTORY = Window("cleaned_logs", 1 - 2 * WINDOW_DAYS, 0)  # as far back as the paper's features for a week reach

_TRIAL_INPUTS = [
    Window("impressions", 0, 0),
    Window("abnormal_users", -1, -1),
    *(Window(name, -WINDOW_DAYS, -1) for name in ("cleaned_logs", "pair_tallies", "statistical_features")),
]
_DETAILS = "details.json"
_UNTESTED = "No day was tested: that takes logs of two days in a row."
_KINDS: dict["Kind", str] = {
    "mean": "The mean click rate",
    "linear": "The regression",
    "boosted": "The regression with trees",
}

_MODEL = Column("model", "VARCHAR", "`mean`, `logistic_regression`, `trees`, `hybrid` (the paper's) or `default`.")
_QUALITY = [
    Column("auc", "DOUBLE", "The area under the ROC curve. NULL for a day with no click."),
    Column("log_loss", "DOUBLE", "The mean log loss."),
    Column("normalized_entropy", "DOUBLE", "The log loss over the entropy of the day's click rate. Lower is better."),
    Column("calibration", "DOUBLE", "Predicted over actual clicks."),
]
_TRAINED = [
    Column("day", "DATE", "The last day that it learned from."),
    Column("days", "INTEGER", "How many days it learned from."),
    Column("model", "VARCHAR", "The gate's choice: `mean`, `linear` or `boosted`."),
    Column("trees", "INTEGER", "How many trees it has."),
    Column("training_rows", "BIGINT", "How many impressions it learned from."),
    Column("click_share", "DOUBLE", "The share of clicks that down-sampling kept."),
    Column("other_share", "DOUBLE", "The share of other impressions that it kept."),
    *(Column(f"{kind}_log_loss", "DOUBLE", f"The `{kind}` candidate's held-out log loss.") for kind in _KINDS),
    Column("seed", "BIGINT", "The seed."),
]

click_table = partial(table, group="clicks", when=lambda s: s.clicks)


def _reads(*options: str) -> Any:
    """The settings of a table that reads the fields' roles, the seed and these options of [clicks.model]."""
    return lambda s: [Layout.of(s.clicks), s.clicks.ad_fields, s.seed, [getattr(s.clicks.model, o) for o in options]]


_PAPER_OPTIONS = ("max_rows", "smoothing", "importance_share", "trees", "depth")


@click_table(
    daily=Daily(days=lambda s, log_days: schedule.model_days(s.clicks.model, log_days), side_by_side=True),
    inputs=[HISTORY],
    settings=_reads("max_rows", "pin"),
    columns=[*_TRAINED, Column("serving", "BOOLEAN", "Whether `adtarget score` uses it.")],
    stored_columns=_TRAINED,
    view=lambda s: query("clicks/ctr_model_view", columns=_TRAINED, pin=s.clicks.model.pin),
)
def ctr_model(build: Build) -> Outcome:
    """The click model that has learned up to this day: the best of three candidates on its latest rows."""
    import pyarrow as pa

    from adtarget_dagster.clicks.model import model, rows, storage, training, window

    clicks, seed = build.settings.clicks, build.settings.seed
    schedule.serving_day(clicks.model, build.log_days)  # refuses a pin that names no day
    fields = rows.fields_of(clicks)
    sample = window.read_window(build.engine, fields, build.day, max_rows=clicks.model.max_rows, seed=seed)
    build.progress(f"training on {len(sample.rows):,} impressions")
    trained = training.train(sample, seed, model.thread_count(build.settings.compute))
    storage.save(trained.model, build.folder)
    kind, days, count = trained.model.kind, len(sample.rows.by_day()), len(sample.rows)
    facts = [days, kind, trained.trees, count, sample.click_share, sample.other_share]
    row = [build.day, *facts, *map(trained.losses.get, _KINDS), seed]
    build.store(pa.Table.from_pylist([dict(zip(build.schema, row, strict=True))]))
    why = "won on the held-out rows" if trained.losses else "is all that so few clicks or rows allow"
    return Outcome(
        summary=f"{_KINDS[kind]} {why}. It learned from {count:,} impressions of {_days(days)}.",
        figures={f"{name}_log_loss": loss for name, loss in trained.losses.items()},
    )


@click_table(
    daily=Daily(days=lambda s, log_days: schedule.tested_days(s.clicks.model, log_days), side_by_side=True),
    inputs=[*_TRIAL_INPUTS, Window("ctr_model", -1, -1)],
    settings=_reads(*_PAPER_OPTIONS),
    columns=[
        Column("day", "DATE", "The day that was tested."),
        _MODEL,
        *_QUALITY,
        Column("impressions", "BIGINT", "How many impressions were judged."),
        Column("clicks", "BIGINT", "How many of them were clicked."),
    ],
    checks={
        "inputs_stable": "Each field's values are spread much as in the week before.",
        "calibrated": "The default model predicted the day's clicks to within a fifth, or within chance.",
    },
)
def ctr_metrics(build: Build) -> Outcome:
    """How well five models, having learned only from earlier days, predicted this day's clicks."""
    import pandas as pd

    from adtarget_dagster.clicks.model import metrics, model, storage

    trial = _trial(build, build.day)
    default, threads = storage.load(build.folder_of("ctr_model")), model.thread_count(build.settings.compute)
    clicked, chances = trial.judged.clicked, trial.predictions(default, threads)
    found = {name: metrics.measure(clicked, each) for name, each in chances.items()}
    build.store(pd.DataFrame([{"day": build.day, "model": name} | figures for name, figures in found.items()]))
    details = {
        "curves": {name: metrics.curves(clicked, chances[name]) for name in found if found[name]["auc"] is not None},
        "features": [[name, share, name in trial.selected] for name, share in trial.importances.items()],
    }
    (build.folder / _DETAILS).write_text(json.dumps(details), encoding="utf-8")
    return Outcome(
        summary=_compare(found, f"On {len(clicked):,} impressions"),
        figures={name: value for name, value in found["default"].items() if value is not None},
        checks=[metrics.check_drift(trial.week, trial.judged), metrics.check_calibration(clicked, chances["default"])],
    )


@click_table(
    inputs=["ctr_metrics"],
    columns=[_MODEL, Column("windows", "INTEGER", "How many days were tested."), *_QUALITY],
    headline=True,
)
def ctr_summary(build: Build) -> Outcome:
    """Each model's figures, averaged over the tested days as in the paper."""
    from adtarget_dagster.clicks.model import plots

    if not build.store(query("clicks/ctr_summary")):
        return Outcome(summary=f"{_UNTESTED} The click model serves all the same.")
    found = {row["model"]: row for row in build.db.table("stored").to_arrow_table().to_pylist()}
    summary, drawn = _compare(found, f"Over {_days(found['default']['windows'])} of tests"), {}
    if curves := _details(build).get("curves"):
        drawn["ROC curves and calibration on the last tested day"] = plots.roc_and_calibration(curves)
        if len(rates := curves["default"]["actual"]) == 10:
            lift = 10 * rates[-1] / sum(rates)
            summary = f"The tenth of impressions rated highest got {lift:.1f} times the average click rate. {summary}"
    if found["default"]["auc"] is not None:
        drawn["Quality by tested day"] = plots.metrics_by_day(build.db.sql("from ctr_metrics order by day").df())
    return Outcome(summary=summary, plots=drawn)


@click_table(
    inputs=["ctr_metrics"],
    columns=[
        Column("rank", "INTEGER", "1 is the most important."),
        Column("feature", "VARCHAR", "A column of `statistical_features`."),
        Column("importance", "DOUBLE", "Its share of the trees' fall in impurity."),
        Column("selected", "BOOLEAN", "Whether the paper's hybrid uses it."),
    ],
)
def feature_importance(build: Build) -> Outcome:
    """The paper's Algorithm 2 on the last tested window: which statistical features matter."""
    import pandas as pd

    from adtarget_dagster.clicks.model import plots

    features = pd.DataFrame(_details(build).get("features", []), columns=["feature", "importance", "selected"])
    build.store(features.assign(rank=features.index + 1))
    if not features.selected.any():
        return Outcome(summary="No statistical feature has any weight: that takes user fields, and clicks on 3 days.")
    return Outcome(
        summary=f"The paper's hybrid keeps {features.selected.sum()} of {len(features)} statistical features, "
        f"led by {features.feature[0]}.",
        plots={"The statistical features that matter most": plots.importance(features)},
    )


@click_table(
    inputs=[Window("cleaned_logs", 1 - WINDOW_DAYS, 0)],
    settings=_reads("smoothing"),
    columns=[
        Column("field", "VARCHAR", "A listed field, or the hour or minute."),
        Column("value", "VARCHAR", "One of its values."),
        Column("impressions", "BIGINT", "Impressions with that value."),
        Column("clicks", "BIGINT", "Their clicks."),
        Column("ctr", "DOUBLE", "Clicks over impressions."),
        Column("smoothed_ctr", "DOUBLE", "The same, pulled toward the overall rate where impressions are few."),
    ],
)
def field_ctr(build: Build) -> Outcome:
    """The click rate of each value of each field, over the last 7 days."""
    from adtarget_dagster.clicks.model import keys, plots

    clicks, layout = build.settings.clicks, Layout.of(build.settings.clicks)
    fields = [field for field in (*layout.first, *layout.second) if field != layout.user]
    rates = query("clicks/field_ctr", fields=fields, smoothing=clicks.model.smoothing, padding=keys.VALUE_PADDING)
    if not build.store(rates):
        return Outcome(summary="The last 7 days have no impressions.")
    [(mean,)] = build.db.execute("select avg(clicked) from cleaned_logs").fetchall()
    shown = build.db.sql(query("clicks/plotted_values", ad_fields=clicks.ad_fields).text).df()
    return Outcome(
        summary=f"{mean:.2%} of the last 7 days' impressions were clicked.",
        figures={"ctr": mean},
        plots={"Click rate by field, with the overall rate as a line": plots.ctr_by_field(shown, mean)},
    )


@click_table(
    when=lambda s: s.clicks and (s.clicks.model.sweep_trees or s.clicks.model.sweep_depths),
    inputs=_TRIAL_INPUTS,
    settings=_reads(*_PAPER_OPTIONS, "sweep_trees", "sweep_depths"),
    columns=[
        Column("trees", "INTEGER", "How many trees."),
        Column("depth", "INTEGER", "Their depth."),
        Column("model", "VARCHAR", "`trees` alone, or the `hybrid`."),
        *_QUALITY,
    ],
)
def ctr_sweep(build: Build) -> Outcome:
    """The paper's hybrid on the last day, with other numbers of trees and then other depths."""
    import pandas as pd

    from adtarget_dagster.clicks.model import plots

    options = build.settings.clicks.model
    results = pd.DataFrame(_trial(build, build.log_days[-1]).sweep(build.progress), columns=list(build.schema))
    build.store(results)
    if results.auc.isna().all():
        return Outcome(summary="Nothing was swept: that takes clicks on the last day and in the week before it.")
    best = results[results.model == "hybrid"].sort_values("auc").iloc[-1]
    return Outcome(
        summary=f"The hybrid did best with {best.trees} trees of depth {best.depth}: AUC {best.auc:.3f}.",
        plots={"AUC by number of trees and by depth": plots.sweep(results, options.trees, options.depth)},
    )


def _trial(build: Build, day: date) -> "Trial":
    from adtarget_dagster.clicks.model.trial import Trial

    own_keys = build.has("pair_tallies") and not build.settings.compute.spark_master  # Spark hashes differently
    tallies = "pair_tallies" if own_keys else None
    return Trial(build.engine, build.settings.clicks, day, seed=build.settings.seed, tallies=tallies)


def _details(build: Build) -> dict[str, Any]:
    tested = build.days_of("ctr_metrics")
    return json.loads((build.folder_of("ctr_metrics") / _DETAILS).read_text(encoding="utf-8")) if tested else {}


def _compare(found: dict[str, Any], where: str) -> str:
    ours, paper, mean = found["default"], found["hybrid"], found["mean"]
    if ours["auc"] is None:
        return f"{where}, the models cannot be ranked: that takes both clicks and other impressions."
    saved = 1 - ours["log_loss"] / mean["log_loss"]
    return (
        f"{where}, the click model's AUC is {ours['auc']:.3f} (the paper's hybrid: {paper['auc']:.3f}), "
        f"and its log loss is {abs(saved):.1%} {'below' if saved >= 0 else 'above'} that of the mean click rate."
    )


def _days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"
