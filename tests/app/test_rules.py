import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster.app.choices import Attribute
from adtarget_dagster.app.rules import Rule, from_condition, to_condition
from adtarget_dagster.audiences.conditions import parse_condition

KINDS = {"city": "text", "order": "number", "2nd day": "date", "is_vip": "flag", "interests": "list"}


ATTRIBUTES = {column: Attribute(column, column, kind) for column, kind in KINDS.items()}


def test_rules_become_a_condition_and_come_back():
    rules = [("city", "=", "Bern"), ("city", "=", "O'Fallon"), ("order", ">=", "2"), ("2nd day", "<=", "2027-01-31")]
    rules += [("is_vip", "=", "true"), ("interests", "!=", "Tea"), ("city", "!~", "a and b")]
    condition = to_condition([Rule(*each) for each in rules], "a or b", ATTRIBUTES)
    assert condition == (
        "city collate nocase in ('Bern', 'O''Fallon') and \"order\" >= 2 and \"2nd day\" <= date '2027-01-31' "
        "and is_vip = true and not list_contains(interests, 'Tea') "
        "and contains(lower(city), lower('a and b')) is not true and (a or b)"
    )
    assert from_condition(condition, ATTRIBUTES) == (rules, "a or b")
    assert from_condition("\"city\"='Bern' AND is_vip = true", ATTRIBUTES) == ([rules[0], rules[4]], "")


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ([("=", "zürich")], ["Zürich", "ZÜRICH"]),
        ([("=", "zürich"), ("=", "ulm")], ["Zürich", "ZÜRICH", "Ulm"]),
        ([("!=", "Zürich")], ["Ulm", "Neu-Ulm, 100%", None]),
        ([("~", "ULM")], ["Ulm", "Neu-Ulm, 100%"]),
        ([("~", "%")], ["Neu-Ulm, 100%"]),
        ([("!~", "ulm")], ["Zürich", "ZÜRICH", None]),
    ],
)
def test_a_rule_ignores_case_and_a_blank_passes_a_negative_one(rules, kept):
    condition = parse_condition("a", to_condition([Rule("city", *each) for each in rules], "", ATTRIBUTES)).sql
    people = duckdb.connect().sql("select unnest(['Zürich', 'ZÜRICH', 'Ulm', 'Neu-Ulm, 100%', null]) as city")
    assert [city for (city,) in people.filter(condition).fetchall()] == kept


@pytest.mark.parametrize(
    "sql", ["city = 'a' and is_vip or b", "city = 'a' and city = 'b'", "city != 'a'", "town = 'a'", "(a) or (b)"]
)
def test_a_condition_that_rules_cannot_say_stays_as_it_is(sql):
    assert from_condition(sql, ATTRIBUTES) == ([], sql)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text("a' \\\",)(;-é", min_size=1), st.sampled_from(["=", "!=", "~", "!~"]))
def test_a_rules_value_stays_text(value, test):
    rules = [Rule("city", test, value)]
    assert from_condition(to_condition(rules, "", ATTRIBUTES), ATTRIBUTES) == (rules, "")
