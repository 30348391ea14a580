"""What campaigns' rules may know of people, and whom those rules leave out."""

from pathlib import Path

from adtarget_dagster.audiences.configured import audience_of, has_gate, wants_audiences
from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.customers.tables.forecasts import CUSTOMER_COLUMNS
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import find_files
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.warehouse.sql import query

INTERESTS = [
    Column("community", "VARCHAR", "Their likeliest community, unless it is sensitive."),
    Column("interests", "VARCHAR[]", "Their top three categories, or else items, none of them sensitive or a person."),
]
_CONTACT = [
    Column("age", "SMALLINT", "Their age, or the youngest of their band."),
    Column("gender", "VARCHAR", "female, male or NULL."),
    Column("country", "VARCHAR", "A two-letter code, such as US. The contacts' other columns come last, by header."),
]

_RULE_KEYS = {"name", "where", "exclude_buyers_days", "allow_sensitive"}


@table(
    when=lambda s: has_gate(s) and s.interests,
    inputs=["follows", "item_interests", "user_communities", "sensitive_topics", "identities"],
    columns=[Column("user_id", "VARCHAR"), *INTERESTS],
    internal=True,
)
def person_interests(build: Build) -> Outcome:
    """The slow part of `people`. It has everyone, eligible or not, so that an opt-out leaves it as it is."""
    count = build.store(query("audiences/person_interests", has=build.has))
    return Outcome(summary=f"{count:,} people have a community or an interest.")


@table(
    when=has_gate,
    inputs=["eligibility", "contacts", "identities", "customers", "person_interests"],
    settings=lambda s: (audience_of(s).sensitive,),
    columns=lambda s: [
        Column("user_id", "VARCHAR", "An eligible person."),
        *(_CONTACT if audience_of(s).contacts else []),
        *(CUSTOMER_COLUMNS if s.orders else []),
        *(INTERESTS if s.interests else []),
    ],
)
def people(build: Build, own_words: list[str]) -> Outcome:
    """All that a campaign's `where` may use. It has no contact details, and no column on a sensitive topic."""
    from adtarget_dagster.audiences.people import store_people

    return store_people(build, own_words)


def _rules(settings: Settings) -> list[tuple[Campaign, list[Path]]]:
    """The campaigns that have rules, without their other keys, each with the files of its exclude_lists."""
    return [
        (Campaign.model_construct(**each.model_dump(include=_RULE_KEYS)), find_files(each.exclude_lists))
        for each in settings.campaigns
        if each.where or each.exclude_buyers_days or each.exclude_lists
    ]


@table(
    when=lambda s: wants_audiences(s) and _rules(s),
    inputs=["people", "sensitive_topics", "order_lines", "customer_windows", "contacts", "identities"],
    settings=lambda s: (_rules(s), audience_of(s).sensitive, s.language.source),
    columns=[Column(name, "VARCHAR") for name in ("campaign", "rule", "user_id")],
    internal=True,
)
def rule_removals(
    build: Build, rules: list[tuple[Campaign, list[Path]]], own_words: list[str], model: ModelSource
) -> Outcome:
    """The people whom each campaign's where, exclude_buyers_days and exclude_lists leave out."""
    from adtarget_dagster.audiences.rules import store_removals

    return store_removals(build, rules, own_words, model)
