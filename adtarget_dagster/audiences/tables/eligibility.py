"""Who is who, how they are reached, and who and what must be left out of every audience."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from adtarget_dagster.build import Build, Check, Column, Outcome, Window, table
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.audience import Audience
from adtarget_dagster.settings.base import FileSection, required
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.warehouse.sql import query

GROUP = "audiences"
RECENT_LOGS = Window("cleaned_logs", -13, 0)

_SOURCES = {"profiles": "profiles", "follows": "follows", "contacts": "contacts", "cleaned_logs": "logs"}
_LOW_MATCH_RATE = 0.05


def audience_of(settings: Settings) -> Audience:
    return settings.audience or Audience()


def wants_audiences(settings: Settings) -> bool:
    """A brief beside nothing but a survey only serves the ad copy."""
    return any(settings.social or settings.audience or not campaign.has_brief for campaign in settings.campaigns)


def _ages_as_of(settings: Settings) -> date:
    """The first of the month, so that birth dates do not make the contacts stale every day."""
    return datetime.now(ZoneInfo(settings.timezone)).date().replace(day=1)


def file_settings(settings: Settings, *keys: str) -> list[object]:
    return [getattr(audience_of(settings), key) for key in (*keys, "columns", "encoding")]


@table(
    group=GROUP,
    when=lambda s: audience_of(s).identities,
    settings=lambda s: (required(audience_of(s).identities), audience_of(s).format),
    columns=[
        Column("alias", "VARCHAR", "An id in another source, such as a device or a handle."),
        Column("user_id", "VARCHAR", "The person who has it."),
        Column("shared", "BOOLEAN", "Whether several people have it. It then bars them all, but joins nothing."),
    ],
)
def identities(build: Build, path: Path, file_format: FileSection) -> Outcome:
    """The ids that are one person."""
    from adtarget_dagster.audiences.fields import IDENTITIES
    from adtarget_dagster.audiences.identities import resolve_links

    build.read(path, IDENTITIES, into="links", section=file_format)
    build.store(resolve_links(build.db))
    counts = "select count(distinct user_id), count(distinct alias), count(distinct alias) filter (shared) from stored"
    [(people, aliases, shared)] = build.db.execute(counts).fetchall()
    return Outcome(
        summary=f"{people:,} people have {aliases:,} aliases, of which {shared:,} are shared and join nothing.",
        figures={"people": people, "aliases": aliases, "shared": shared},
    )


@table(
    group=GROUP,
    when=lambda s: audience_of(s).contacts,
    settings=lambda s: (
        required(audience_of(s).contacts),
        audience_of(s).format,
        audience_of(s).phone_region,
        _ages_as_of(s),
    ),
    columns=[
        Column("user_id", "VARCHAR"),
        *(Column(name, "BLOB") for name in ("email", "google_email", "phone", "google_phone", "handle")),
        *(Column(name, "BIGINT") for name in ("email_key", "phone_key")),
        Column("keys", "BIGINT[]"),
        *(Column(name, "SMALLINT") for name in ("age_from", "age_to")),
        Column("gender", "VARCHAR"),
        *(Column(name, "BOOLEAN") for name in ("unclear_age", "consent", "opted_out")),
        *(Column(name, "BOOLEAN") for name in ("reachable", "placeholder", "erased")),
    ],
    checks={
        "details_usable": "Every e-mail address and phone number can be exported.",
        "gates_read": "No column that looks like an age or a consent is overlooked.",
    },
    internal=True,
)
def contacts(build: Build, path: Path, file_format: FileSection, region: str | None, today: date) -> Outcome:
    """Each contact's hashes, age, gender and consent. Plain addresses and numbers are not stored."""
    from adtarget_dagster.audiences import contacts as method
    from adtarget_dagster.audiences.fields import CONTACTS

    reading = build.read(path, CONTACTS, into="contact_cells", section=file_format)
    method.require_named_columns(reading, file_format)
    unusable = method.hash_contacts(build.db, reading, region, today)
    build.store(method.clean_contacts(reading, build.project.erased))
    [(placeholders,)] = build.db.execute("select count(*) from stored where placeholder").fetchall()
    problem, overlooked = (
        method.describe_unusable(unusable, placeholders, region),
        method.describe_overlooked(reading),
    )
    return Outcome(
        summary=method.describe_contacts(reading),
        figures={"unusable_emails": len(unusable.emails), "unusable_phones": len(unusable.phones)},
        checks=[Check("details_usable", not problem, problem), Check("gates_read", not overlooked, overlooked)],
    )


@table(
    group=GROUP,
    when=lambda s: s.audience or wants_audiences(s),
    inputs=["profiles", "follows", "contacts", "identities", "abnormal_users"],
    settings=lambda s: (
        audience_of(s).suppress,
        audience_of(s).format,
        audience_of(s).phone_region,
        audience_of(s).minimum_age,
    ),
    columns=[
        Column("user_id", "VARCHAR", "A person in the profiles, the follows or the contacts."),
        Column(
            "barred_because",
            "VARCHAR",
            "NULL if eligible, else erased, opted_out, no_consent, minor, unclear_age, abnormal or no_contact.",
        ),
        Column("age_from", "SMALLINT", "The youngest that they may be."),
        Column("age_to", "SMALLINT", "The oldest that they may be."),
        Column("gender", "VARCHAR", "female, male or NULL."),
    ],
    checks={"opt_outs_match": "Some of the opt-outs name people whom the project knows."},
    headline=True,
)
def eligibility(
    build: Build, suppress: Path | None, file_format: FileSection, region: str | None, minimum_age: int
) -> Outcome:
    """The one gate before every audience: who may be chosen, and why the others may not."""
    from adtarget_dagster.audiences import eligibility as gate
    from adtarget_dagster.audiences.fields import OPT_OUTS
    from adtarget_dagster.audiences.forgetting import count_erased
    from adtarget_dagster.audiences.plots import plot_barred

    reading = None
    if suppress:
        reading = build.read(suppress, OPT_OUTS, into="opt_out_cells", section=file_format, max_set_aside=0)
    gate.register_opt_outs(build.db, reading, region)
    build.store(gate.judge_people(build.db, minimum_age, has_contacts=build.has("contacts")))
    counts = dict(build.db.execute("select barred_because, count(*) from stored group by all").fetchall())
    counts["erased"] = counts.get("erased", 0) + count_erased(build.project)
    eligible, barred = counts.get(None, 0), {reason: counts.get(reason, 0) for reason in gate.REASONS}
    opt_outs = reading.kept if reading else 0
    [(matched,)] = build.db.execute("select count(distinct line) from opt_out_matches").fetchall()
    coverage = f"{matched:,} of {opt_outs:,} opt-outs name someone whom the project knows."
    return Outcome(
        summary=gate.describe_gate(eligible, barred),
        figures={"eligible": eligible, **barred, "opt_outs": opt_outs, "opt_outs_matched": matched},
        checks=[Check("opt_outs_match", bool(matched or not opt_outs), coverage)],
        plots={"Who is left out, and why": plot_barred(barred)} if any(barred.values()) else {},
    )


def _sources(settings: Settings) -> list[str]:
    present = (
        settings.social,
        settings.interests,
        audience_of(settings).contacts,
        settings.clicks and settings.clicks.user,
    )
    return [name for name, configured in zip(_SOURCES, present, strict=True) if configured]


@table(
    group=GROUP,
    when=lambda s: len(_sources(s)) > 1 and (s.audience or wants_audiences(s)),
    inputs=["profiles", "follows", "contacts", "identities", RECENT_LOGS],
    settings=lambda s: (_sources(s),),
    columns=[
        Column("source", "VARCHAR", "profiles, follows or contacts."),
        Column("joined_to", "VARCHAR", "follows, contacts or logs (their last 14 days)."),
        Column("ids", "BIGINT", "The people in the source."),
        Column("matched", "BIGINT", "Those found in the other, by their id or an alias."),
        Column("rate", "DOUBLE", "matched / ids."),
    ],
    checks={"sources_join": "Each pair of sources has people in common."},
)
def match_rates(build: Build, sources: list[str]) -> Outcome:
    """How many of each source's people the other sources know."""
    from itertools import combinations

    from adtarget_dagster.audiences.identities import join_sources

    join_sources(build.db)
    rows, weak = [], []
    for source, other in combinations(sources, 2):
        counts = query("audiences/match_rate", source=source, joined_to=other)
        [(ids, matched, others)] = build.db.execute(counts.text).fetchall()
        rate = matched / ids if ids else 0.0
        rows.append({"source": source, "joined_to": _SOURCES[other], "ids": ids, "matched": matched, "rate": rate})
        if matched < _LOW_MATCH_RATE * min(ids, others):
            weak.append(f"{source} and {_SOURCES[other]}")
    build.store_rows(rows)
    remedy = f"Hardly any ids are common to {', or to '.join(weak)}. Link them in audience.identities." if weak else ""
    rates = ", ".join(f"{row['source']} to {row['joined_to']} {row['rate']:.0%}" for row in rows)
    return Outcome(summary=f"Match rates: {rates}.", checks=[Check("sources_join", not weak, remedy)])


@table(
    group=GROUP,
    when=wants_audiences,
    inputs=["briefs", "item_interests", "user_communities", "ad_variants"],
    settings=lambda s: (audience_of(s).sensitive, s.campaigns, s.interests.anchors if s.interests else {}),
    columns=[
        Column("kind", "VARCHAR", "campaign, interest, community or variant."),
        Column("campaign", "VARCHAR", "The campaign, or the one that the variant was written for."),
        Column("name", "VARCHAR", "What is left out."),
        Column("topic", "VARCHAR", "Why: the topic and the word that shows it, or IAB's flag."),
    ],
    checks={"campaigns_allowed": "No campaign is built on a sensitive topic."},
)
def sensitive_topics(
    build: Build, own_words: list[str], campaigns: Sequence[Campaign], anchors: Mapping[str, Sequence[str]]
) -> Outcome:
    """What no audience is built on: politics, religion, health, sexuality, ethnicity, and your own list."""
    from adtarget_dagster.audiences import sensitive
    from adtarget_dagster.language.sensitive import Screen

    screen, found = Screen(own_words), []
    if build.has("item_interests"):
        found = sensitive.screen_interests(build.db, screen)
        found += list(sensitive.screen_communities(build.db, screen, anchors, found))
    if build.has("ad_variants"):
        found += sensitive.screen_variants(build.db)
    briefs = dict(build.db.execute("select campaign, text from briefs").fetchall()) if build.has("briefs") else {}
    refused = list(sensitive.screen_campaigns(campaigns, briefs, screen, found))
    build.store_rows(refused + found)
    detail = " ".join(f"{each.name}: {sensitive.describe_refusal(each.topic)}" for each in refused)
    return Outcome(
        summary=sensitive.describe_findings(refused + found),
        figures=Counter(each.kind for each in refused + found),
        checks=[Check("campaigns_allowed", not refused, detail)],
    )


def store_rows(build: Build, rows: list[dict]) -> None:
    import pyarrow as pa

    build.store(pa.table({name: [row[name] for row in rows] for name in build.schema}))
