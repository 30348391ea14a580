"""From log files to statistical features."""

from datetime import date
from pathlib import Path

from adtarget_dagster.build import Build, Column, Daily, Outcome, Window, table
from adtarget_dagster.clicks.logs import abnormal, checks, joining
from adtarget_dagster.clicks.logs.index import last_drop
from adtarget_dagster.clicks.logs.layout import IMPRESSION_BITS, WINDOW_DAYS, LogLayout
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import FileSection, find_files, required
from adtarget_dagster.warehouse.sql import query

_DAY = Column("day", "DATE", "The day, in the project's time zone.")
_ID = Column("impression_id", "VARCHAR", "Derived from the day's content, so it changes when the day is corrected.")
_EACH_DAY = Daily(side_by_side=True)
_WEEK_SO_FAR = Window("impressions", 1 - WINDOW_DAYS, 0)


def layout_of(settings: Settings) -> LogLayout:
    return LogLayout.of(required(settings.clicks))


def _stored(schema: dict[str, str]) -> list[Column]:
    return [Column(name, kind) for name, kind in schema.items()]


def _impression_columns(settings: Settings) -> list[Column]:
    layout = layout_of(settings)
    return [
        _DAY,
        _ID,
        Column(layout.time.name, "TIMESTAMP", "When it was shown, on the project's wall clock."),
        *(Column(field.name, "VARCHAR", "As in the logs; NULL where blank.") for field in layout.texts),
        Column(layout.label.name, "TINYINT", "1 if it was clicked, else 0."),
    ]


def _feature_columns(settings: Settings) -> list[Column]:
    statistics = [
        ("mean", "DOUBLE", "The click rate of this pair of values in the 7 days before; NULL if it is new."),
        ("sum", "BIGINT", "Its clicks."),
        ("std", "DOUBLE", "The label's sample standard deviation; NULL under two impressions."),
    ]
    pairs = layout_of(settings).pairs
    return [_DAY, _ID, *(Column(f"{pair.name}__{name}", *rest) for pair in pairs for name, *rest in statistics)]


def _table_of_impressions(*, inputs: list[str], distributed: bool = False) -> table[LogLayout]:
    return table(
        when=lambda s: s.clicks,
        inputs=inputs,
        daily=_EACH_DAY,
        settings=lambda s: (layout_of(s),),
        columns=_impression_columns,
        stored_columns=lambda s: _stored(layout_of(s).schema),
        view="clicks/logs/impressions_view",
        view_parameters=lambda s: {"layout": layout_of(s)},
        distributed=distributed,
    )


@table(
    when=lambda s: s.clicks,
    settings=lambda s: (
        (clicks := required(s.clicks)).log_paths() or [clicks.logs],
        find_files([clicks.click_logs] if clicks.click_logs else None),
        layout_of(s),
        clicks.format,
        clicks.time_format,
        clicks.archived_before,
    ),
    columns=[
        Column("file", "VARCHAR", "The log file."),
        _DAY,
        Column("status", "VARCHAR", "`read`, `archived`, or `duplicate` if another file holds the same rows."),
        Column("impressions", "BIGINT", "The file's rows on that day; unless it is a duplicate, without the repeated."),
        Column("clicks", "BIGINT", "How many of them were clicked."),
        Column("piece", "VARCHAR", "The Parquet file that holds them."),
        Column("repeated", "BIGINT", "The file's rows on that day that are left out because another file has them."),
    ],
    checks={
        "rows_reconcile": "Each file's rows equal those kept, skipped, erased and set aside.",
        "no_vanished_field": "No field that earlier logs had is missing or wholly blank later.",
        "not_only_clicks": "No day holds only clicks.",
        "no_missing_day": "None of the last 30 days is without impressions.",
        "steady_volume": "None of the last 30 days has 3 times, or a third of, the impressions usual before it.",
        "steady_click_rate": "None of the last 30 days has twice, or half, the click rate usual before it.",
    },
    blocking=checks.BLOCKING,
    state=last_drop,
)
def log_files(
    build: Build,
    paths: list[Path],
    click_paths: list[Path],
    layout: LogLayout,
    file_format: FileSection,
    time_format: str | None,
    archived_before: date | None,
) -> Outcome:
    """The days that each log file holds. A file is read once, and the project's days come from here."""
    from adtarget_dagster.clicks.logs.ingest import ingest

    options = build.read_options(file_format, time_format=time_format)
    return ingest(build, paths, click_paths, layout, options, archived_before)


@_table_of_impressions(inputs=["log_files"])
def impressions(build: Build, layout: LogLayout) -> Outcome:
    """Every impression of the day, abnormal users' too."""
    from adtarget_dagster.clicks.logs.ingest import link_day

    return Outcome(summary=f"{link_day(build):,} impressions.")


@table(
    when=lambda s: s.clicks,
    daily=_EACH_DAY,
    inputs=[_WEEK_SO_FAR],
    settings=lambda s: (required(s.clicks).abnormal_clicks,),
    columns=[
        _DAY,
        Column("user_id", "VARCHAR", "The user or device."),
        Column("reason", "VARCHAR", "The evidence against the user."),
        Column("impressions", "BIGINT", "The user's impressions in the 7 days ending on this one."),
        Column("clicks", "BIGINT", "And clicks."),
    ],
    distributed=True,
)
def abnormal_users(build: Build, threshold: int | None) -> Outcome:
    """Users beyond the power law's break in the 7 days ending on this one, who also click too readily or too fast."""
    curve = abnormal.click_curve(build.engine, threshold)
    users = build.store(abnormal.find_abnormal(build.engine, curve, build.day))
    heavy = sum(count for clicks, count in curve.users_by_clicks.items() if clicks > curve.cut)
    return Outcome(
        summary=f"Of {heavy:,} users with more than {curve.cut:,} clicks, {users:,} are abnormal.",
        figures={"cut": curve.cut, "heavy_clickers": heavy},
    )


@table(
    when=lambda s: s.clicks and s.clicks.user,
    inputs=[_WEEK_SO_FAR, Window("abnormal_users", 0, 0)],
    settings=lambda s: (required(s.clicks).abnormal_clicks,),
    columns=[
        Column("users", "VARCHAR", "`normal`, `abnormal` or `all`."),
        Column("impressions", "BIGINT", "Their impressions in the last 7 days of the logs."),
        Column("clicks", "BIGINT", "Their clicks."),
        Column("ctr", "DOUBLE", "Clicks per impression."),
    ],
    headline=True,
    distributed=True,
)
def traffic_quality(build: Build, threshold: int | None) -> Outcome:
    """Volume and click rate of normal, abnormal and all users in the last 7 days, and the power law with its cut."""
    from adtarget_dagster.clicks.logs.plots import power_law_plot

    curve = abnormal.click_curve(build.engine, threshold)
    volumes = abnormal.volumes(build.engine, "abnormal_users")
    build.store_rows((users, *volume, volume.rate) for users, volume in volumes.items())
    [users] = build.fetch_one("select count(*) from abnormal_users")
    return Outcome(
        summary=abnormal.describe(users, volumes),
        figures={"abnormal_users": users, "cut": curve.cut},
        plots={"Users by their number of clicks": power_law_plot(curve)} if curve.users_by_clicks else {},
    )


@_table_of_impressions(inputs=["impressions", "abnormal_users"], distributed=True)
def cleaned_logs(build: Build, layout: LogLayout) -> Outcome:
    """The day's impressions without those of its abnormal users."""
    [(removed,)] = build.engine.fetch_rows(query("clicks/logs/abnormal_impressions"))
    if removed:
        kept = build.store(query("clicks/logs/cleaned_logs", columns=layout.schema))
    else:
        kept = build.store_files(build.files_of("impressions"))
    return Outcome(summary=f"{kept:,} impressions kept, {removed:,} removed.", figures={"removed": removed})


@table(
    when=lambda s: s.clicks and s.clicks.user_fields and s.compute.spark_master,
    daily=Daily(days=lambda settings, log_days: log_days[:-1]),  # the last is not history yet
    inputs=["cleaned_logs"],
    settings=lambda s: (layout_of(s),),
    columns=_stored(joining.TALLY_SCHEMA),
    internal=True,
    distributed=True,
)
def pair_tallies(build: Build, layout: LogLayout) -> Outcome:
    """The day's clicks and impressions for each pair of values, so that Spark adds up seven small tables."""
    rows = build.store(joining.daily_tallies(build.engine, layout, "cleaned_logs"))
    return Outcome(summary=f"{rows:,} pairs of values.")


@table(
    when=lambda s: s.clicks,
    daily=_EACH_DAY,
    inputs=[Window("cleaned_logs", -WINDOW_DAYS, 0), Window("pair_tallies", -WINDOW_DAYS, -1)],
    settings=lambda s: (layout_of(s),),
    columns=_feature_columns,
    stored_columns=lambda s: _stored(layout_of(s).feature_schema),
    view="clicks/logs/statistical_features_view",
    view_parameters=lambda s: {"pairs": layout_of(s).pairs, "bits": IMPRESSION_BITS},
    distributed=True,
)
def statistical_features(build: Build, layout: LogLayout) -> Outcome:
    """The label's mean, sum and deviation over the 7 days before, for each pair of a user's field and another."""
    from adtarget_dagster.clicks.logs.features import store_features

    rows, before = store_features(build, layout), build.days_of("cleaned_logs")[:-1]
    return Outcome(
        summary=f"{3 * len(layout.pairs):,} features for {rows:,} impressions, from {len(before)} earlier days.",
        figures={"history_days": len(before)},
    )
