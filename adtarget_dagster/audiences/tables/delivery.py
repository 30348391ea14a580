"""The lists to upload."""

from adtarget_dagster.audiences.configured import audience_of
from adtarget_dagster.audiences.ledger_head import ledger_state
from adtarget_dagster.audiences.tables.members import CAMPAIGN
from adtarget_dagster.build import Build, Column, Outcome, table


@table(
    when=lambda s: audience_of(s).contacts,  # with no campaigns too: those that were deleted leave removal lists
    inputs=["audiences", "contacts", "identities", "persons", "eligibility", "rule_removals"],
    state=ledger_state,
    settings=lambda s: (
        audience_of(s).holdout_salt,
        {each.name: each.holdout for each in s.campaigns},
        [(each.name, kind, name) for each in s.campaigns for kind, name in each.exclusions.items()],
        sorted({*audience_of(s).platforms, *s.destinations.given}),
    ),
    columns=[
        CAMPAIGN,
        Column("platform", "VARCHAR", "Such as Meta, Google or X (handles)."),
        Column("file", "VARCHAR", "The list to upload."),
        Column("people", "BIGINT", "The people in it."),
        Column("minimum", "BIGINT", "The fewest that the platform takes."),
        Column("large_enough", "BOOLEAN", "Whether it has as many. The platform will match only some of them."),
        Column("removal_file", "VARCHAR", "The list of those who have left, until a sync or `adtarget uploaded`."),
        Column("to_remove", "BIGINT", "The rows in it."),
        Column("version", "INTEGER", "Of all the lists, as in exports/version.txt. It goes up when any changes."),
        Column("uploaded_version", "INTEGER", "The last version of this list whose upload was confirmed."),
    ],
    checks={
        "lists_large_enough": "Every list has its platform's minimum of people.",
        "lists_small_enough": "No list is too long for its platform.",
    },
    headline=True,
    delete_when_stale=True,
)
def exports(
    build: Build, salt: str, shares: dict[str, float], exclusions: list[tuple[str, str, str]], platforms: list[str]
) -> Outcome:
    """Each audience, less its hold-out, hashed for each platform, with the people to take off each."""
    from adtarget_dagster.audiences.exports import write_exports

    return write_exports(build, salt, shares, exclusions, platforms)
