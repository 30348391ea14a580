"""Who is who, how they are reached, and who and what must be left out of every audience."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from adtarget_dagster.audiences import schemas
from adtarget_dagster.audiences.configured import audience_of, has_gate
from adtarget_dagster.audiences.remembered import outside_changes
from adtarget_dagster.build import Build, Column, Outcome, Window, table
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.audience import ContactFormat
from adtarget_dagster.settings.base import FileSection, find_files, required
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.language import ModelSource

RECENT_LOGS = Window("cleaned_logs", -13, 0)

_PEOPLE = ("profiles", "follows", "customers")  # the tables that name people, beside the contacts


def _ages_as_of(settings: Settings) -> date:
    """The first of the month, so that birth dates do not make the contacts stale every day."""
    return datetime.now(ZoneInfo(settings.timezone)).date().replace(day=1)


@table(
    when=lambda s: audience_of(s).identities,
    settings=lambda s: (required(audience_of(s).identities), audience_of(s).format),
    columns=schemas.IDENTITIES,
)
def identities(build: Build, path: Path, file_format: FileSection) -> Outcome:
    """The ids that are one person."""
    from adtarget_dagster.audiences.identities import build_identities

    return build_identities(build, path, file_format)


@table(
    when=lambda s: audience_of(s).identities,
    settings=lambda s: (required(audience_of(s).identities), audience_of(s).format),
    columns=schemas.ERASED_LINKS,
    internal=True,
)
def erased_links(build: Build, path: Path, file_format: FileSection) -> Outcome:
    """The ids that were linked to an erased person later. They are barred but not erased, as a link may be wrong."""
    from adtarget_dagster.audiences.identities import build_erased_links

    return build_erased_links(build, path, file_format)


@table(
    when=lambda s: audience_of(s).contacts,
    settings=lambda s: (
        required(audience_of(s).contacts),
        audience_of(s).contact_format,
        _ages_as_of(s),
        bool(s.destinations.given),
    ),
    columns=schemas.CONTACTS,
    checks={
        "details_usable": "Every e-mail address and phone number can be exported.",
        "gates_read": "No unconfirmed column bars nearly everyone, or is taken for an age by its cells alone.",
    },
    internal=True,
)
def contacts(build: Build, path: Path, how: ContactFormat, today: date, with_addresses: bool) -> Outcome:
    """Each contact's hashes, age, gender and consent. Addresses and numbers are stored only as hashes."""
    from adtarget_dagster.audiences.contacts import build_contacts

    return build_contacts(build, path, how, today, with_addresses)


@table(
    when=lambda s: audience_of(s).contacts,
    inputs=["contacts", "identities"],
    columns=schemas.PERSONS,
    internal=True,
)
def persons(build: Build) -> Outcome:
    """The contacts who share an address, a number or a handle, and so count as one person."""
    from adtarget_dagster.audiences.identities import group_persons

    records = build.store(group_persons(build.db))
    [people] = build.fetch_one("select count(distinct person) from stored")
    return Outcome(summary=f"{records:,} records share contact details, and count as {people:,} people.")


@table(
    when=has_gate,
    inputs=["contacts"],
    settings=lambda s: (
        find_files(audience_of(s).suppress),
        audience_of(s).format,
        audience_of(s).phone_region,
        bool(s.clicks and s.clicks.user),
    ),
    state=outside_changes,
    columns=schemas.OPT_OUTS,
    internal=True,
)
def opt_outs(build: Build, paths: list[Path], file_format: FileSection, region: str | None, has_logs: bool) -> Outcome:
    """The opt-outs of every file so far and of deleted contacts, less those lifted, as salted hashes."""
    from adtarget_dagster.audiences.opt_outs import build_opt_outs

    return build_opt_outs(build, paths, file_format, region, has_logs=has_logs)


@table(
    when=has_gate,
    inputs=[*_PEOPLE, "contacts", "identities", "erased_links", "persons", "order_lines", "opt_outs", "abnormal_users"],
    settings=lambda s: (audience_of(s).minimum_age,),
    columns=[
        Column("user_id", "VARCHAR", "A person in the profiles, the follows, the orders or the contacts."),
        Column(
            "barred_because",
            "VARCHAR",
            "NULL if eligible, else erased, opted_out, no_consent, minor, unclear_age, unreadable_row, abnormal or "
            "no_contact.",
        ),
        Column("age_from", "SMALLINT", "The youngest that they may be."),
        Column("age_to", "SMALLINT", "The oldest that they may be."),
        Column("gender", "VARCHAR", "female, male or NULL."),
    ],
    checks={"opt_outs_match": "Of the opt-outs that give only an id, some name people whom the project knows."},
    headline=True,
)
def eligibility(build: Build, minimum_age: int) -> Outcome:
    """The one gate before every audience: who may be chosen, and why the others may not."""
    from adtarget_dagster.audiences.eligibility import build_eligibility

    return build_eligibility(build, _PEOPLE, minimum_age)


def _sources(settings: Settings) -> dict[str, str]:
    """The configured tables that name people, and what the reader calls them."""
    sources = [
        ("profiles", "profiles", settings.social),
        ("follows", "follows", settings.interests),
        ("customers", "orders", settings.orders),
        ("contacts", "contacts", audience_of(settings).contacts),
        ("cleaned_logs", "logs", settings.clicks and settings.clicks.user),
    ]
    return {name: title for name, title, configured in sources if configured}


@table(
    when=lambda s: len(_sources(s)) > 1 and has_gate(s),
    inputs=[*_PEOPLE, "contacts", "identities", RECENT_LOGS],
    settings=lambda s: (_sources(s),),
    columns=[
        Column("source", "VARCHAR", "profiles, follows, orders or contacts."),
        Column("joined_to", "VARCHAR", "follows, orders, contacts or logs (their last 14 days)."),
        Column("ids", "BIGINT", "The people in the source."),
        Column("matched", "BIGINT", "Those found in the other, by their id or an alias."),
        Column("rate", "DOUBLE", "matched / ids."),
    ],
    checks={"sources_join": "Each pair of sources has people in common."},
)
def match_rates(build: Build, sources: dict[str, str]) -> Outcome:
    """How many of each source's people the other sources know."""
    from adtarget_dagster.audiences.match_rates import build_match_rates

    return build_match_rates(build, sources)


@table(
    when=has_gate,
    inputs=["briefs", "relevance", "campaign_items", "item_interests", "user_communities", "ad_variants"],
    settings=lambda s: (
        audience_of(s).sensitive,
        s.screening_model,
        s.campaigns,
        s.interests.anchors if s.interests else {},
    ),
    columns=[
        Column("kind", "VARCHAR", "campaign, interest, community or variant."),
        Column("campaign", "VARCHAR", "The campaign, or the one that the variant was written for."),
        Column("name", "VARCHAR", "What is left out."),
        Column("topic", "VARCHAR", "Why: the topic, with the word or example that shows it, or IAB's flag."),
    ],
    checks={"campaigns_allowed": "No campaign is built on a sensitive topic."},
)
def sensitive_topics(
    build: Build,
    own_words: list[str],
    model: ModelSource | None,
    campaigns: Sequence[Campaign],
    anchors: Mapping[str, Sequence[str]],
) -> Outcome:
    """What no audience is built on: topics that the law or the platforms protect, and your own list."""
    from adtarget_dagster.audiences.sensitive import build_sensitive_topics

    return build_sensitive_topics(build, own_words, model, campaigns, anchors)
