"""Rules such as "Country is US", to and from a campaign's `where`."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from adtarget_dagster.app.choices import Attribute
from adtarget_dagster.errors import UserError
from adtarget_dagster.language.countries import country_code
from adtarget_dagster.warehouse.sql import quote_name, quote_value

TESTS = {"=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most"}

_VALUE = r"(?:date\s*)?'(?:[^']|'')*'|-?\d[\d.]*|true|false"
_COLUMN = r'"[^"]+"|\w+'
_COMPARISON = re.compile(
    rf"(?:(?P<negated>not\s+)?list_contains\((?P<list>{_COLUMN}),|(?P<column>{_COLUMN})\s*(?P<test>[<>!]?=|in\s*\())"
    rf"\s*(?P<values>(?:{_VALUE})(?:\s*,\s*(?:{_VALUE}))*)\s*\)?(?:\s+and\s+|\s*$)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")


class Rule(NamedTuple):
    column: str = ""
    test: str = "="
    value: str = ""


def to_condition(rules: Sequence[Rule], sql: str, attributes: Mapping[str, Attribute]) -> str:
    """All must hold, but nobody has two countries: several rules that a column `is` something mean any of them."""
    groups: dict[object, tuple[Attribute, str, list[str]]] = {}
    for number, (column, test, value) in enumerate(rules):
        if not (attribute := attributes.get(column)):
            raise UserError(f"Nothing is known of people's '{column}'. Choose something else.")
        if test not in TESTS or (test in (">=", "<=") and attribute.kind not in ("number", "date")):
            raise UserError(f"{attribute.label} is not a number or a date. Choose “is” or “is not”.")
        key = column if test == "=" and attribute.kind != "list" else number
        groups.setdefault(key, (attribute, test, []))[2].append(_literal(attribute, value))
    parts = [_comparison(*group) for group in groups.values()]
    return " and ".join([*parts, f"({sql})"] if sql and parts else parts) or sql


def from_condition(condition: str, attributes: Mapping[str, Attribute]) -> tuple[list[Rule], str]:
    """The rules that it starts with and the SQL that is left, if together they are the very same condition."""
    rules, rest = [], condition.strip()
    while match := _COMPARISON.match(rest):
        test = "!=" if match["negated"] else match["test"] if match["test"] in TESTS else "="
        column, rest = (match["list"] or match["column"]).strip('"'), rest[match.end() :]
        for value in re.findall(_VALUE, match["values"], re.IGNORECASE):
            rules.append(Rule(column, test, value.partition("'")[2][:-1].replace("''", "'") or value))
    rest = rest[1:-1] if rest.startswith("(") and rest.endswith(")") else rest
    with suppress(UserError):
        if rules and (parsed := _parsed(condition)) and parsed == _parsed(to_condition(rules, rest, attributes)):
            return rules, rest
    return [], condition


def _parsed(sql: str) -> str | None:
    import duckdb

    with suppress(duckdb.Error):
        return str(duckdb.SQLExpression(sql))
    return None


def _comparison(attribute: Attribute, test: str, values: Sequence[str]) -> str:
    column = attribute.column  # quoted only if it has to be, since people read adtarget.toml
    column = column if column.isidentifier() and _parsed(column) == column else quote_name(column)
    if attribute.kind == "list":
        return f"{'not ' * (test == '!=')}list_contains({column}, {values[0]})"
    return f"{column} in ({', '.join(values)})" if values[1:] else f"{column} {test} {values[0]}"


def _literal(attribute: Attribute, value: str) -> str:
    match attribute.kind:
        case "number" if _NUMBER.fullmatch(value):
            return value.replace(",", "")
        case "flag" if value.lower() in ("yes", "true", "no", "false"):
            return quote_value(value.lower() in ("yes", "true"))
        case "date":
            with suppress(ValueError):
                return quote_value(date.fromisoformat(value))
        case "text" | "list":
            known = {each.casefold(): each for each in reversed([*attribute.shares])}
            code = attribute.column == "country" and country_code(value)
            return quote_value(value if value in attribute.shares else code or known.get(value.casefold(), value))
    example = {"number": "a number, such as 3 or 49.90", "flag": "yes or no", "date": "a date, such as 2027-01-31"}
    raise UserError(f"For {attribute.label}, write {example[attribute.kind]}.")
