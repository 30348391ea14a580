"""What campaigns' rules may know of people, and whom those rules leave out."""

from pathlib import Path

from adtarget_dagster.audiences.tables.eligibility import audience_of, has_gate, wants_audiences
from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.customers.tables.forecasts import CUSTOMER_COLUMNS
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import find_files

INTERESTS = [
    Column("community", "VARCHAR", "Their likeliest community, unless it is sensitive."),
    Column("interests", "VARCHAR[]", "Their top three categories, or else items, none of them sensitive."),
]
_CONTACT = [
    Column("age", "SMALLINT", "Their age, or the youngest of their band."),
    Column("gender", "VARCHAR", "female, male or NULL."),
    Column("country", "VARCHAR", "A two-letter code, such as US. The contacts' other columns come last, by header."),
]

_Rules = tuple[str, str | None, int | None, list[Path]]


@table(
    when=has_gate,
    inputs=[
        *("eligibility", "contacts", "identities", "customers"),
        *("follows", "item_interests", "user_communities", "sensitive_topics"),
    ],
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


def _rules(settings: Settings) -> list[_Rules]:
    every = (
        (each.name, each.where, each.exclude_buyers_days, find_files(each.exclude_lists)) for each in settings.campaigns
    )
    return [rules for rules in every if any(rules[1:])]


@table(
    when=lambda s: wants_audiences(s) and _rules(s),
    inputs=["people", "sensitive_topics", "order_lines", "customer_windows", "contacts", "identities"],
    settings=lambda s: (_rules(s),),
    columns=[Column(name, "VARCHAR") for name in ("campaign", "rule", "user_id")],
    internal=True,
)
def rule_removals(build: Build, rules: list[_Rules]) -> Outcome:
    """The people whom each campaign's where, exclude_buyers_days and exclude_lists leave out."""
    from adtarget_dagster.audiences.rules import store_removals

    return store_removals(build, rules)
