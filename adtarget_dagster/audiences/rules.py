"""Whom each campaign's own rules leave out. These are apart from opt-outs, which hold for every campaign."""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from adtarget_dagster.audiences.conditions import Condition, parse_condition
from adtarget_dagster.audiences.sensitive import refused_campaigns
from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers.lists import people_in
from adtarget_dagster.errors import UserError, did_you_mean
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.warehouse.sql import query

_SCHEMA = pa.schema({"campaign": pa.string(), "rule": pa.string(), "user_id": pa.string()})
_TAG = re.compile(r"[^,;|]+")
_PATTERN_LETTERS = re.compile(r"[^\W\d_]{3,}")


def store_removals(
    build: Build, campaigns: Sequence[tuple[Campaign, list[Path]]], own_words: Sequence[str], model: ModelSource
) -> Outcome:
    refused, screen, tables = refused_campaigns(build.db), Screen.of(build, own_words, model), [_SCHEMA.empty_table()]
    for campaign, lists in (each for each in campaigns if each[0].name not in refused):
        name, buyer_days = campaign.name, campaign.exclude_buyers_days
        removed = {
            "removed_by_where": _failing(build, campaign, screen) if campaign.where else [],
            "removed_as_recent_buyers": _recent_buyers(build, buyer_days) if buyer_days else [],
            "removed_by_lists": sorted({user_id for path in lists for user_id in people_in(build, path)[0]}),
        }
        for rule, ids in removed.items():
            tables.append(pa.table([pa.repeat(name, len(ids)), pa.repeat(rule, len(ids)), ids], schema=_SCHEMA))
    return Outcome(summary=f"The campaigns' rules leave out {build.store(pa.concat_tables(tables)):,} ids in all.")


def _recent_buyers(build: Build, days: int) -> pa.ChunkedArray:
    return build.engine.fetch(query("audiences/recent_buyers", days=days))["user_id"]


def _failing(build: Build, campaign: Campaign, screen: Screen) -> pa.ChunkedArray:
    """The people for whom its condition is false or unknown."""
    condition, people = parse_condition(campaign.name, campaign.where or ""), build.db.table("people")
    its_where = f"adtarget.toml: the `where` of campaign '{campaign.name}'"
    for column in condition.columns:
        if column.lower() not in people.columns:
            raise UserError(
                f"{its_where} uses '{column}', which the table people does not have. "
                f"{_remedy(column.lower(), people.columns)} It has {', '.join(people.columns)}."
            )
    try:
        if people.select(duckdb.SQLExpression(condition.sql)).types != ["BOOLEAN"]:
            raise UserError(f"{its_where} must be true or false of a person, as orders >= 2 is.")
        for column in [] if campaign.allow_sensitive else sorted(set(map(str.lower, condition.columns)) - {"user_id"}):
            if topic := _topic_told_by(build, condition, column, screen):
                raise UserError(
                    f"{its_where} tells people apart by what '{column}' says of {topic}. Change it or, if that is "
                    "wrong or lawful for you, set allow_sensitive = true."
                )
        return people.filter(f"({condition.sql}) is not true").select("user_id").to_arrow_table()["user_id"]
    except duckdb.Error as error:  # its message may quote someone's value
        raise UserError(
            f"{its_where} compares values of different types, or misuses a function.", private=str(error)
        ) from None


def _remedy(column: str, known: Sequence[str]) -> str:
    if column in ("interests", "community"):
        return "Add a section [interests], which may be empty if there are orders."
    if column in ("current_date", "current_timestamp"):
        return "Use days_since_order, or write out a date: date '2026-01-31'."
    return did_you_mean(column, known, "Text goes in single quotes.")


def _topic_told_by(build: Build, condition: Condition, column: str, screen: Screen) -> str | None:
    """A harmless header may hide sensitive values, which `tags like '%diab%'` reads without naming them.

    It reads them if they are most of the column, or if blotting them out changes the answer for anybody. It may
    also find them by elimination, as `list <> 'News'` does if the other list is sensitive.
    """
    if build.db.table("people").select(duckdb.ColumnExpression(column)).types != ["VARCHAR"]:
        return None
    cells = [cell for (cell,) in build.engine.fetch_rows(query("audiences/distinct_cells", column=column))]
    tags = sorted({tag.strip() for cell in cells for tag in _TAG.findall(cell)})
    topics = {tag: topic for tag in tags if (topic := screen.words.topic_of(tag))}
    for letters in _PATTERN_LETTERS.findall(" ".join(condition.texts).lower()):
        topics |= screen.topics_of_group([tag for tag in tags if letters in tag.lower()])
    if not topics:
        return None
    blotted = [_TAG.sub(lambda tag: "?" if tag[0].strip() in topics else tag[0], cell) for cell in cells]
    build.db.register("blotted_cells", pa.table({"cell": cells, "blotted": blotted}))
    reading = query("audiences/reads_blotted_cells", column=column, condition=condition.sql)
    differs, of_kept, of_dropped = build.fetch_one(reading)
    by_elimination = of_kept > max(0.5, 2 * of_dropped)
    found = sorted({topic.partition(" (")[0] for topic in topics.values()})
    return " or ".join(found) if differs or by_elimination or 2 * len(topics) > len(tags) else None
