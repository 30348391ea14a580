"""Click models: training, judging and explaining them."""

from datetime import date

from adtarget_dagster.build import Build, Column, Daily, Outcome, Window, table
from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS, LogLayout
from adtarget_dagster.clicks.model import schedule
from adtarget_dagster.clicks.tables.logs import layout_of
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.click_model import BacktestOptions, ClickModel

_BACKTEST_INPUTS = [
    Window("impressions", 0, 0),
    Window("abnormal_users", -1, -1),
    Window("cleaned_logs", -WINDOW_DAYS, -1),
    *(Window(name, -WINDOW_DAYS, 0) for name in ("encoded_logs", "statistical_features")),
]
_KINDS = ("mean", "linear", "boosted")

_MODEL = Column("model", "VARCHAR", "`mean`, `logistic_regression`, `trees`, `hybrid` (the paper's) or `default`.")
_QUALITY = [
    Column("auc", "DOUBLE", "The area under the ROC curve. NULL for a day with no click."),
    Column("log_loss", "DOUBLE", "The mean log loss."),
    Column("normalized_entropy", "DOUBLE", "The log loss over the entropy of the day's click rate. Lower is better."),
    Column("calibration", "DOUBLE", "Predicted over actual clicks."),
]
_PERSONAL = [
    Column("per_user_auc", "DOUBLE", "The AUC within each user's own impressions, weighted by their number."),
    Column(
        "personal_gain",
        "DOUBLE",
        "For `default`: the click rate gained by choosing between two ads for each user, over one choice for all. "
        "NULL where the two differ on too few impressions.",
    ),
    Column("personal_gain_error", "DOUBLE", "Its standard error."),
    Column("choices_changed", "DOUBLE", "The share of those choices in which the two differ."),
]
_TRAINED = [
    Column("day", "DATE", "The last day that it learned from."),
    Column("days", "INTEGER", "How many days it learned from."),
    Column("model", "VARCHAR", "The candidate that won: `mean`, `linear` or `boosted`."),
    Column("trees", "INTEGER", "How many trees it has."),
    Column("training_rows", "BIGINT", "How many impressions it learned from."),
    Column("click_share", "DOUBLE", "The share of clicks that down-sampling kept."),
    Column("other_share", "DOUBLE", "The share of other impressions that it kept."),
    *(Column(f"{kind}_log_loss", "DOUBLE", f"The `{kind}` candidate's held-out log loss.") for kind in _KINDS),
    Column("seed", "BIGINT", "The seed."),
]


def _options(settings: Settings) -> ClickModel:
    return required(settings.clicks).model


@table(
    when=lambda s: s.clicks,
    daily=Daily(days=lambda s, log_days: schedule.encoded_days(_options(s), log_days), side_by_side=True),
    inputs=["impressions", "abnormal_users"],
    settings=lambda s: (layout_of(s),),
    columns=[Column("day", "DATE"), Column("impressions", "BIGINT")],
    internal=True,
)
def encoded_logs(build: Build, layout: LogLayout) -> Outcome:
    """The day's impressions, hashed and coded once for all the models that learn from it or are judged on it."""
    from adtarget_dagster.clicks.model.encoding import encode_day

    return encode_day(build, layout)


@table(
    when=lambda s: s.clicks,
    daily=Daily(days=lambda s, log_days: schedule.model_days(_options(s), log_days), side_by_side=True),
    inputs=[Window("encoded_logs", 1 - schedule.MAX_TRAINING_DAYS, 0)],
    settings=lambda s: (layout_of(s), _options(s).max_rows, _options(s).pin, s.seed),
    columns=[*_TRAINED, Column("serving", "BOOLEAN", "Whether `adtarget score` uses it.")],
    stored_columns=_TRAINED,
    view="clicks/ctr_model_view",
    view_parameters=lambda s: {"columns": [column.name for column in _TRAINED], "pin": _options(s).pin},
)
def ctr_model(build: Build, layout: LogLayout, max_rows: int, pin: date | None, seed: int) -> Outcome:
    """The click model that has learned up to this day: the best of three candidates on its latest rows."""
    from adtarget_dagster.clicks.model.daily_model import train_and_save

    return train_and_save(build, layout, max_rows, pin, seed)


@table(
    when=lambda s: s.clicks,
    daily=Daily(days=lambda s, log_days: schedule.tested_days(_options(s), log_days), side_by_side=True),
    inputs=[*_BACKTEST_INPUTS, Window("ctr_model", -1, -1)],
    settings=lambda s: (layout_of(s), _options(s).backtest, s.seed),
    columns=[
        Column("day", "DATE", "The day that was tested."),
        _MODEL,
        *_QUALITY,
        Column("impressions", "BIGINT", "How many impressions were judged."),
        Column("clicks", "BIGINT", "How many of them were clicked."),
        *_PERSONAL,
    ],
    checks={
        "inputs_stable": "Each field's values are spread much as in the week before.",
        "calibrated": "The default model predicted the day's clicks to within a fifth, or within chance.",
    },
)
def ctr_metrics(build: Build, layout: LogLayout, options: BacktestOptions, seed: int) -> Outcome:
    """How well five models, having learned only from earlier days, predicted this day's clicks."""
    from adtarget_dagster.clicks.model.evaluation import evaluate_day

    return evaluate_day(build, layout, options, seed)


@table(
    when=lambda s: s.clicks,
    inputs=["ctr_metrics"],
    columns=[_MODEL, Column("windows", "INTEGER", "How many days were tested."), *_QUALITY, *_PERSONAL],
    headline=True,
)
def ctr_summary(build: Build) -> Outcome:
    """Each model's metrics, averaged over the tested days as in the paper, and whether personal choice pays."""
    from adtarget_dagster.clicks.model.summaries import summarise_metrics

    return summarise_metrics(build)


@table(
    when=lambda s: s.clicks,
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
    from adtarget_dagster.clicks.model.summaries import rank_features

    return rank_features(build)


@table(
    when=lambda s: s.clicks,
    inputs=[Window("cleaned_logs", 1 - WINDOW_DAYS, 0)],
    settings=lambda s: (layout_of(s), _options(s).smoothing),
    columns=[
        Column("field", "VARCHAR", "A listed field, or the hour or minute."),
        Column("value", "VARCHAR", "One of its values."),
        Column("impressions", "BIGINT", "Impressions with that value."),
        Column("clicks", "BIGINT", "Their clicks."),
        Column("ctr", "DOUBLE", "Clicks over impressions."),
        Column("smoothed_ctr", "DOUBLE", "The same, pulled toward the overall rate where impressions are few."),
    ],
)
def field_ctr(build: Build, layout: LogLayout, smoothing: float) -> Outcome:
    """The click rate of each value of each field, over the last 7 days."""
    from adtarget_dagster.clicks.model.summaries import rate_field_values

    return rate_field_values(build, layout, smoothing)


@table(
    when=lambda s: s.clicks and (s.clicks.model.sweep_trees or s.clicks.model.sweep_depths),
    inputs=_BACKTEST_INPUTS,
    settings=lambda s: (layout_of(s), _options(s).backtest, s.seed, _options(s).sweep_trees, _options(s).sweep_depths),
    columns=[
        Column("trees", "INTEGER", "How many trees."),
        Column("depth", "INTEGER", "Their depth."),
        Column("model", "VARCHAR", "`trees` alone, or the `hybrid`."),
        *_QUALITY,
    ],
)
def ctr_sweep(
    build: Build, layout: LogLayout, options: BacktestOptions, seed: int, trees: list[int], depths: list[int]
) -> Outcome:
    """The paper's hybrid on the last day, with other numbers of trees and then other depths."""
    from adtarget_dagster.clicks.model.evaluation import sweep_last_day

    return sweep_last_day(build, layout, options, seed, trees, depths)
