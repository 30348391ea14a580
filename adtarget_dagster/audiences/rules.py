"""Whom each campaign's own rules leave out. These are apart from opt-outs, which hold for every campaign."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import duckdb
import pyarrow as pa

from adtarget_dagster.audiences.conditions import parse_condition
from adtarget_dagster.audiences.sensitive import refused_campaigns
from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers.lists import people_in
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.sql import query

_SCHEMA = pa.schema({"campaign": pa.string(), "rule": pa.string(), "user_id": pa.string()})


def store_removals(build: Build, campaigns: Sequence[tuple[str, str | None, int | None, list[Path]]]) -> Outcome:
    refused, tables = refused_campaigns(build.db), [_SCHEMA.empty_table()]
    for name, where, buyer_days, lists in (each for each in campaigns if each[0] not in refused):
        removed = {
            "removed_by_where": _failing(build, name, where) if where else [],
            "removed_as_recent_buyers": _recent_buyers(build, buyer_days) if buyer_days else [],
            "removed_by_lists": sorted({user_id for path in lists for user_id in people_in(build, path)[0]}),
        }
        for rule, ids in removed.items():
            tables.append(pa.table([pa.repeat(name, len(ids)), pa.repeat(rule, len(ids)), ids], schema=_SCHEMA))
    return Outcome(summary=f"The campaigns' rules leave out {build.store(pa.concat_tables(tables)):,} ids in all.")


def _recent_buyers(build: Build, days: int) -> pa.ChunkedArray:
    return build.engine.fetch(query("audiences/recent_buyers", days=days))["user_id"]


def _failing(build: Build, campaign: str, where: str) -> pa.ChunkedArray:
    """The people for whom the condition is false or unknown."""
    condition, people = parse_condition(campaign, where), build.db.table("people")
    its_where = f"adtarget.toml: the `where` of campaign '{campaign}'"
    for column in condition.columns:
        if column.lower() not in people.columns:
            nearest = get_close_matches(column.lower(), people.columns, n=1)
            remedy = f"Did you mean {nearest[0]}?" if nearest else "Text goes in single quotes."
            raise UserError(
                f"{its_where} uses '{column}', which the table people does not have. {remedy} "
                f"It has {', '.join(people.columns)}."
            )
    try:
        if people.select(duckdb.SQLExpression(condition.sql)).types != ["BOOLEAN"]:
            raise UserError(f"{its_where} must be true or false of a person, as orders >= 2 is.")
        return people.filter(f"({condition.sql}) is not true").select("user_id").to_arrow_table()["user_id"]
    except duckdb.Error as error:  # its message may quote someone's value
        raise UserError(
            f"{its_where} compares values of different types, or misuses a function.", private=str(error)
        ) from None
