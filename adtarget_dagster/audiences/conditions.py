"""A campaign's `where`: one SQL condition that can read a row of `people`, and nothing else."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import duckdb

from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.warehouse.engine import connect

_KINDS = {
    "BETWEEN",
    "CASE",
    "CAST",
    "COLLATE",
    "COLUMN_REF",
    "COMPARISON",
    "CONJUNCTION",
    "CONSTANT",
    "FUNCTION",
    "OPERATOR",
    "TYPE",
}
# None of these reads a file, a setting or the clock, or makes much more than it is given.
_FUNCTIONS = """
    abs ceil contains date_diff date_part date_trunc day ends_with floor greatest least left len length list_contains
    list_has_all list_has_any list_value lower month nullif regexp_full_match regexp_matches right round split_part
    starts_with substring to_days to_months to_years trim trunc upper year
""".split()  # noqa: SIM905
_OPERATORS = ("+", "-", "*", "/", "//", "%", "~~", "!~~", "~~*", "!~~*", "~~~")  # the last five are LIKE and its kin


@dataclass(frozen=True)
class Condition:
    sql: str  # as DuckDB writes it again, so that no comment or stray bracket of the user's remains
    columns: list[str]
    texts: list[str]


def parse_condition(campaign: str, text: str) -> Condition:
    def refuse(why: str) -> UserError:
        return UserError(f"adtarget.toml: the `where` of campaign '{campaign}' {why}")

    try:
        sql = str(duckdb.SQLExpression(text))
    except duckdb.Error:
        raise refuse("is not one SQL condition, such as country = 'US' and orders >= 2.") from None
    with connect() as db:
        [(tree,)] = db.execute("select json_serialize_sql(?)", [f"select {sql}"]).fetchall()
    try:
        nodes = list(_nodes(json.loads(tree)["statements"][0]["node"]["select_list"]))
    except (RecursionError, KeyError):
        raise refuse("is nested too deeply. Write it more simply, perhaps with `in (...)`.") from None
    for node in nodes:
        if node["class"] not in _KINDS:
            raise refuse("may use only one person's columns in the table people: no other query, table or row.")
        if node["class"] == "FUNCTION" and node["schema"] not in ("", "main"):  # it would hide a column's name
            raise refuse("must call functions as lower(city), and not as city.lower().")
        if node["class"] == "FUNCTION" and node["function_name"].lower() not in (*_FUNCTIONS, *_OPERATORS):
            raise refuse(f"may not use {node['function_name']}. It may use {', '.join(_FUNCTIONS)}.")
    values = (node["literal"] for node in nodes if node["class"] == "CONSTANT")
    columns = [node["column_names"][-1] for node in nodes if node["class"] == "COLUMN_REF"]
    return Condition(sql, columns, [value["text"] for value in values if value["kind"] == "STRING"])


def terms_of(campaign: Campaign) -> list[str]:
    """The columns and the texts that its `where` names, to be screened."""
    if not campaign.where:
        return []
    condition = parse_condition(campaign.name, campaign.where)
    return [*(column.replace("_", " ") for column in condition.columns), *condition.texts]


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        if "class" in tree:
            yield tree
        yield from _nodes(list(tree.values()))
    elif isinstance(tree, list):
        for branch in tree:
            yield from _nodes(branch)
