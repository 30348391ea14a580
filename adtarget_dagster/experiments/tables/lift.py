"""Did it pay, and for whom?"""

from datetime import date
from pathlib import Path

from adtarget_dagster.audiences.configured import audience_of, wants_audiences
from adtarget_dagster.audiences.ledger_head import ledger_state
from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.experiments.lift import designs
from adtarget_dagster.experiments.lift.designs import Design
from adtarget_dagster.experiments.tables.columns import with_interval
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.settings.experiments import ExperimentFile

_ARM = [
    Column("experiment", "VARCHAR", "The experiment's or the campaign's name."),
    Column("arm", "VARCHAR", "The arm that is compared with the control. A campaign's is `shown`."),
    Column("metric", "VARCHAR", "conversion or revenue, each per person."),
]
_SEGMENT = [
    Column("attribute", "VARCHAR", "One of `attributes`, or a fact about the orders before the test."),
    Column("value", "VARCHAR", "One of its values, or a range of them."),
]
_MEANS = [
    Column("people", "BIGINT", "In the arm."),
    Column("control_people", "BIGINT", "In the control."),
    Column("control_mean", "DOUBLE", "The control's mean, corrected for earlier orders if there are any."),
    Column("mean", "DOUBLE", "The arm's, likewise."),
    *with_interval("difference", "", "The arm's mean less the control's."),
]
_CELLS = [
    *_ARM,
    *_SEGMENT,
    Column("position", "INTEGER", "The value's place in its attribute."),
    Column("is_control", "BOOLEAN"),
    Column("people", "BIGINT"),
    Column("buyers", "BIGINT"),
    Column("mean", "DOUBLE"),
    Column("second", "DOUBLE", "The mean square of the outcomes' distance from their mean."),
    Column("third", "DOUBLE", "The mean cube."),
    Column("purchase", "DOUBLE", "A typical buyer's outcome."),
    Column("measured_until", "TIMESTAMP", "How far the orders or conversions reach."),
]


def _measures_campaigns(settings: Settings) -> bool:
    has_holdout = any(each.holdout for each in settings.campaigns)
    audience = audience_of(settings)
    return wants_audiences(settings) and bool(
        audience.conversions or (settings.orders and audience.contacts and has_holdout)
    )


def _files(settings: Settings) -> list[ExperimentFile]:
    return [each.only(ExperimentFile) for each in settings.experiments if each.people]


@table(
    when=_files,
    inputs=["order_lines", "contacts", "identities"],
    settings=lambda s: (_files(s),),
    columns=_CELLS,
    checks={
        "one_row_each": "Each person is in an experiment's file once, with an arm.",
        "people_match_orders": "The orders know some of each experiment's people.",
    },
    internal=True,
)
def file_cells(build: Build, experiments: list[ExperimentFile]) -> Outcome:
    """The people of each experiment's file, summed up by arm and segment."""
    from adtarget_dagster.experiments.lift.files import build_cells

    return build_cells(build, experiments)


@table(
    when=_measures_campaigns,
    inputs=["eligibility", "order_lines", "contacts", "identities", "persons"],
    state=ledger_state,
    settings=lambda s: (
        {name: design.end for name, design in designs.of_campaigns(s).items()},
        audience_of(s).conversions,
        audience_of(s).format,
        audience_of(s).time_format,
        s.timezone,
    ),
    columns=[
        *_CELLS,
        Column("first_version", "INTEGER"),
        Column("last_version", "INTEGER"),
        Column("uploaded_at", "TIMESTAMP"),
    ],
    internal=True,
)
def campaign_cells(
    build: Build,
    ends: dict[str, date | None],
    conversions: Path | None,
    file_format: FileSection,
    time_format: str | None,
    timezone: str,
) -> Outcome:
    """The members of each campaign's confirmed uploads, summed up by arm and segment."""
    from adtarget_dagster.experiments.lift.campaigns import build_cells

    return build_cells(
        build, ends, conversions, build.read_options(file_format, time_format=time_format, timezone=timezone)
    )


@table(
    when=_measures_campaigns,
    inputs=["campaign_cells", "audiences"],
    settings=lambda s: (designs.of_campaigns(s),),
    columns=[
        Column("campaign", "VARCHAR", "The campaign's name."),
        Column("basis", "VARCHAR", "Who is counted: confirmed uploads or, with no verdict, the current audience."),
        Column("shown", "BIGINT", "The members who could see the ads."),
        Column("shown_converted", "BIGINT", "Those of them who converted."),
        Column("held_out", "BIGINT", "The members who were held out."),
        Column("held_out_converted", "BIGINT", "Those of them who converted."),
        Column("shown_rate", "DOUBLE", "shown_converted / shown."),
        Column("held_out_rate", "DOUBLE", "held_out_converted / held_out."),
        *with_interval("lift", "lift_", "The first rate less the second, corrected for any earlier orders."),
        *with_interval("relative_lift", "relative_", "The rates' ratio less 1. NULL if an arm has no conversion."),
        Column("verdict", "VARCHAR", "better, worse, unclear, no hold-out, not uploaded, or no data yet."),
        Column("first_version", "INTEGER", "The first version of the lists whose members are compared."),
        Column("last_version", "INTEGER", "The last one that brought new members."),
        Column("uploaded_at", "TIMESTAMP", "When the first was confirmed. Each member counts from their own upload."),
        Column("last_conversion", "TIMESTAMP", "The latest that counts. NULL if they have no dates, and so all count."),
    ],
    checks={"conversions_match": "The conversions name people whom the project knows."},
    headline=True,
    reads_outcomes=True,
)
def campaign_lift(build: Build, campaigns: dict[str, Design]) -> Outcome:
    """What each campaign's ads added to conversions, against its hold-out."""
    from adtarget_dagster.experiments.lift.campaign_lift import build_lift

    return build_lift(build, campaigns)


@table(
    when=lambda s: _files(s) or _measures_campaigns(s),
    inputs=["file_cells", "campaign_cells"],
    settings=lambda s: (designs.of_all(s),),
    columns=[
        *_ARM,
        Column("control", "VARCHAR", "The control's name."),
        Column("status", "VARCHAR", "running, final or undated. Running intervals hold however often they are read."),
        *_MEANS,
        Column("verdict", "VARCHAR", "better, worse or unclear."),
        Column("p_value", "DOUBLE", "Behind the verdict: two-sided, and corrected for other arms and other readings."),
        *with_interval("relative", "relative_", "The means' ratio less 1: 0.2 is 20% more."),
        *with_interval("added", "added_", "The buyers or revenue added in the whole arm."),
        Column("cost", "DOUBLE", "What the arm cost."),
        Column("days", "BIGINT", "From its start to its end, if both are given."),
        *with_interval("cost_per_added_buyer", "cost_per_added_buyer_", "On the rows of conversion."),
        *with_interval("return_on_spend", "return_on_spend_", "Added revenue over cost, on the rows of revenue."),
        Column("note", "VARCHAR", "Why the split may not have been random."),
    ],
    checks={"split_is_random": "The arms' sizes, attributes and earlier orders fit a random split."},
    headline=True,
)
def experiment_results(build: Build, experiments: dict[str, Design]) -> Outcome:
    """What each arm of each experiment added in buyers and revenue, and at what cost."""
    from adtarget_dagster.experiments.lift.outcomes import build_results

    return build_results(build, experiments)


@table(
    when=lambda s: _files(s) or _measures_campaigns(s),
    inputs=["file_cells", "campaign_cells"],
    settings=lambda s: (designs.of_all(s),),
    columns=[
        *_ARM,
        *_SEGMENT,
        *_MEANS,
        Column("verdict", "VARCHAR", "better, worse or unclear in this segment, corrected for all the segments."),
        Column("differs", "BOOLEAN", "Whether the effect reliably varies with this attribute."),
        Column("p_value", "DOUBLE", "Behind `differs`: corrected for all the arms, metrics and attributes."),
    ],
)
def experiment_segments(build: Build, experiments: dict[str, Design]) -> Outcome:
    """For whom each experiment worked."""
    from adtarget_dagster.experiments.lift.outcomes import build_segments

    return build_segments(build, experiments)
