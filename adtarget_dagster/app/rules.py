"""Rules such as "Country is US", to and from a campaign's `where`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from adtarget_dagster.app.choices import Attribute
from adtarget_dagster.errors import UserError
from adtarget_dagster.language.countries import country_code
from adtarget_dagster.warehouse.sql import quote_name, quote_value

TESTS = {"=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most", "~": "contains", "!~": "does not contain"}

_ONLY_FOR = {">=": ("number", "date"), "<=": ("number", "date"), "~": ("text",), "!~": ("text",)}
_OWN_TEXTS = ("country", "gender", "segment", "community")  # any other was typed by people, in any letter case
_ANY_CASE = " collate nocase"
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"[^"]+"|-?\d[\d.]*|\w+""")
_FIRST_PART = re.compile(r"""((?:'[^']*'|"[^"]*"|[^'"])+?)(?:\sand\s|$)""", re.IGNORECASE)
_NUMBER = re.compile(r"-?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")


class Rule(NamedTuple):
    column: str = ""
    test: str = "="
    value: str = ""


def to_condition(rules: Sequence[Rule], sql: str, attributes: Mapping[str, Attribute]) -> str:
    parts = [comparison for _, comparison in comparisons(rules, attributes)]
    return " and ".join([*parts, f"({sql})"] if sql and parts else parts) or sql


def comparisons(rules: Sequence[Rule], attributes: Mapping[str, Attribute]) -> Iterator[tuple[str, str]]:
    """Each in words and in SQL. Nobody has two countries, so rules that one column `is` something mean any of them."""
    groups: dict[object, tuple[Attribute, str, list[str]]] = {}
    for number, (column, test, value) in enumerate(rules):
        if not (attribute := attributes.get(column)):
            raise UserError(f"Nothing is known of people's '{column}'. Choose something else.")
        allowed = [each for each in TESTS if attribute.kind in _ONLY_FOR.get(each, [attribute.kind])]
        if test not in allowed:
            raise UserError(f"For {attribute.label}, choose {' or '.join(f'“{TESTS[each]}”' for each in allowed)}.")
        key = column if test == "=" and attribute.kind != "list" else number
        groups.setdefault(key, (attribute, test, []))[2].append(value)
    for attribute, test, values in groups.values():
        yield f"{attribute.label} {TESTS[test]} {' or '.join(values)}", _comparison(attribute, test, values)


def from_condition(condition: str, attributes: Mapping[str, Attribute]) -> tuple[list[Rule], str]:
    """The rules that it starts with and the SQL that is left, if together they are the very same condition."""
    rules: list[Rule] = []
    rest = condition.strip()
    while (part := _FIRST_PART.match(rest)) and (found := _read(part[1], attributes)):
        rules, rest = rules + found, rest[part.end() :].lstrip()
    rest = rest[1:-1] if rest.startswith("(") and rest.endswith(")") else rest
    return (rules, rest) if rules and _say_the_same(rules, rest, condition, attributes) else ([], condition)


def _read(comparison: str, attributes: Mapping[str, Attribute]) -> list[Rule]:
    """Tries each test on the column and the values that it names."""
    tokens = _TOKEN.findall(comparison)
    column = next((name for token in tokens if (name := token.strip('"')) in attributes), "")
    values = [token[1:-1].replace("''", "'") for token in tokens if token[0] == "'"] or [
        token for token in tokens if _NUMBER.fullmatch(token) or token.lower() in ("true", "false")
    ]
    guesses = ([Rule(column, test, value) for value in values] for test in TESTS)
    return next((rules for rules in guesses if _say_the_same(rules, "", comparison, attributes)), [])


def _say_the_same(rules: Sequence[Rule], sql: str, condition: str, attributes: Mapping[str, Attribute]) -> bool:
    """Apart from letter case, so that a plain `tier = 'gold'` is a rule too."""
    with suppress(UserError):
        ours, theirs = (
            _parsed(each.replace(_ANY_CASE, "")) for each in (to_condition(rules, sql, attributes), condition)
        )
        return bool(ours) and ours == theirs
    return False


def _parsed(sql: str) -> str | None:
    """As DuckDB writes it again, whatever its spaces, quotes and brackets."""
    import duckdb

    with suppress(duckdb.Error), duckdb.cursor() as db:
        [(text,)] = db.execute("select json_deserialize_sql(json_serialize_sql(?))", [f"select {sql}"]).fetchall()
        return str(text).removeprefix("SELECT ")
    return None


def _comparison(attribute: Attribute, test: str, typed: Sequence[str]) -> str:
    """Someone with no tags is not tagged "wholesale", so a blank passes a negative test."""
    column, values = attribute.column, [_literal(attribute, value) for value in typed]
    if not (column.isidentifier() and _parsed(column) == column):  # only if it has to be: people read adtarget.toml
        column = quote_name(column)
    if attribute.kind == "list":
        return f"{'not ' * (test == '!=')}list_contains({column}, {values[0]})"
    if test in ("~", "!~"):
        return f"contains(lower({column}), lower({quote_value(typed[0])})){' is not true' * (test == '!~')}"
    column += _ANY_CASE * (attribute.kind == "text" and column not in _OWN_TEXTS)
    if values[1:]:
        return f"{column} in ({', '.join(values)})"
    return f"{column} {test.replace('!=', 'is distinct from')} {values[0]}"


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
