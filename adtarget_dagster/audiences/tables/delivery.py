"""The lists to upload, and what the ads then achieved."""

from pathlib import Path

from adtarget_dagster.audiences.tables.eligibility import GROUP, audience_of, wants_audiences
from adtarget_dagster.audiences.tables.members import CAMPAIGN
from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.settings.base import FileSection, required

_FEW = 0.05  # of the conversions


@table(
    group=GROUP,
    when=lambda s: audience_of(s).contacts,  # with no campaigns too: those that were deleted leave removal lists
    inputs=["audiences", "contacts", "identities"],
    settings=lambda s: (audience_of(s).holdout_salt, {each.name: each.holdout for each in s.campaigns}),
    columns=[
        CAMPAIGN,
        Column("platform", "VARCHAR", "Meta, Google, X or X (handles)."),
        Column("file", "VARCHAR", "The list to upload."),
        Column("people", "BIGINT", "The people in it."),
        Column("minimum", "BIGINT", "The fewest that the platform takes."),
        Column("large_enough", "BOOLEAN", "Whether it has as many. The platform will match only some of them."),
        Column("removal_file", "VARCHAR", "The list of those who have left, until `adtarget uploaded`."),
        Column("to_remove", "BIGINT", "The rows in it."),
    ],
    checks={"lists_large_enough": "Every list has its platform's minimum of people."},
    headline=True,
    delete_when_stale=True,
)
def exports(build: Build, salt: str, shares: dict[str, float]) -> Outcome:
    """Each audience, less its hold-out, hashed for Meta, Google and X, with the people to take off each."""
    from adtarget_dagster.audiences.exports import describe_exports, describe_small, write_exports
    from adtarget_dagster.audiences.identities import join_sources

    join_sources(build.db)
    written = write_exports(build.db, build.project, salt, shares)
    build.store_rows(written)
    small = describe_small(written)
    return Outcome(
        summary=describe_exports(written),
        figures={"to_remove": sum(each.to_remove for each in written)},
        checks=[Check("lists_large_enough", not small, small)],
        files=[build.project.folder / each.file for each in written if each.file],
    )


@table(
    group=GROUP,
    when=lambda s: wants_audiences(s) and audience_of(s).conversions,
    inputs=["audiences", "eligibility", "contacts", "identities"],
    settings=lambda s: (
        required(audience_of(s).conversions),
        audience_of(s).format,
        [each.name for each in s.campaigns],
    ),
    columns=[
        CAMPAIGN,
        Column("basis", "VARCHAR", "Who is compared: the members of the confirmed uploads, else the current audience."),
        Column("shown", "BIGINT", "The members who could see the ads."),
        Column("shown_converted", "BIGINT", "Those of them who converted."),
        Column("held_out", "BIGINT", "The members who were held out."),
        Column("held_out_converted", "BIGINT", "Those of them who converted."),
        Column("shown_rate", "DOUBLE", "shown_converted / shown."),
        Column("held_out_rate", "DOUBLE", "held_out_converted / held_out."),
        Column("lift", "DOUBLE", "The first rate less the second."),
        Column("lift_low", "DOUBLE", "The lower end of its 95% interval."),
        Column("lift_high", "DOUBLE", "The upper end."),
        Column("relative_lift", "DOUBLE", "The rates' ratio less 1. NULL if an arm has no conversion."),
        Column("relative_low", "DOUBLE", "The lower end of its 95% interval."),
        Column("relative_high", "DOUBLE", "The upper end."),
        Column("verdict", "VARCHAR", "better, worse, unclear or no hold-out."),
    ],
    checks={"conversions_match": "The conversions name people and campaigns that the project knows."},
    headline=True,
)
def campaign_lift(build: Build, file: Path, file_format: FileSection, names: list[str]) -> Outcome:
    """What each campaign's ads added to conversions, against its hold-out."""
    from adtarget_dagster.audiences import conversions
    from adtarget_dagster.audiences.fields import CONVERSIONS
    from adtarget_dagster.audiences.ledger import Ledger
    from adtarget_dagster.audiences.lift import describe_lift
    from adtarget_dagster.audiences.plots import plot_lift

    reading = build.read(file, CONVERSIONS, into="conversions", section=file_format)
    conversions.find_converters(build.db, reading)
    rows = [conversions.lift_of(build.db, name, Ledger(build.project).uploaded_arms(name)) for name in names]
    build.store_rows(rows)
    strangers, astray = conversions.count_strangers(build.db, names)
    coverage = f"Of {reading.kept:,} conversions, {strangers:,} name nobody known and {astray:,} another campaign."
    measured = [row for row in rows if row["lift"] is not None]
    return Outcome(
        summary=" ".join(map(describe_lift, rows)),
        figures={"conversions": reading.kept, "unknown_people": strangers, "unknown_campaigns": astray},
        checks=[Check("conversions_match", max(strangers, astray) <= (1 - _FEW) * reading.kept, coverage)],
        plots={"Lift against the hold-out": plot_lift(measured)} if measured else {},
    )
