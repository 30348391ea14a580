"""The lists to upload, and what the ads then achieved."""

from pathlib import Path

from adtarget_dagster.audiences.ledger import ledger_state
from adtarget_dagster.audiences.tables.eligibility import GROUP, audience_of, wants_audiences
from adtarget_dagster.audiences.tables.members import CAMPAIGN
from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.settings.base import FileSection, required


@table(
    group=GROUP,
    when=lambda s: audience_of(s).contacts,  # with no campaigns too: those that were deleted leave removal lists
    inputs=["audiences", "contacts", "identities", "persons"],
    state=ledger_state,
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
        Column("version", "INTEGER", "Of all the lists, as in exports/version.txt. It goes up when any changes."),
        Column("uploaded_version", "INTEGER", "The last version of this list whose upload was confirmed."),
    ],
    checks={"lists_large_enough": "Every list has its platform's minimum of people."},
    headline=True,
    delete_when_stale=True,
)
def exports(build: Build, salt: str, shares: dict[str, float]) -> Outcome:
    """Each audience, less its hold-out, hashed for Meta, Google and X, with the people to take off each."""
    from adtarget_dagster.audiences.exports import write_exports

    return write_exports(build, salt, shares)


@table(
    group=GROUP,
    when=lambda s: wants_audiences(s) and audience_of(s).conversions,
    inputs=["audiences", "eligibility", "contacts", "identities", "persons"],
    state=ledger_state,
    settings=lambda s: (
        required(audience_of(s).conversions),
        audience_of(s).format,
        [each.name for each in s.campaigns],
        s.timezone,
    ),
    columns=[
        CAMPAIGN,
        Column("basis", "VARCHAR", "Who is counted: confirmed uploads or, with no verdict, the current audience."),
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
        Column("verdict", "VARCHAR", "better, worse, unclear, no hold-out, or not uploaded."),
        Column("first_version", "INTEGER", "The first version of the lists whose members are compared."),
        Column("last_version", "INTEGER", "The last one that brought new members."),
        Column("uploaded_at", "TIMESTAMP", "When the first was confirmed. Each member counts from their own upload."),
        Column("last_conversion", "TIMESTAMP", "The latest in the file. NULL if it has no dates, and so all count."),
    ],
    checks={"conversions_match": "The conversions name people whom the project knows."},
    headline=True,
)
def campaign_lift(build: Build, file: Path, file_format: FileSection, names: list[str], timezone: str) -> Outcome:
    """What each campaign's ads added to conversions, against its hold-out."""
    from adtarget_dagster.audiences.conversions import measure_campaigns

    return measure_campaigns(build, file, file_format, names, timezone)
