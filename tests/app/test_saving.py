import tomllib

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster.app.choices import Attribute
from adtarget_dagster.app.rules import Rule, from_condition, to_condition
from adtarget_dagster.app.saving import save_campaign
from adtarget_dagster.audiences.conditions import parse_condition
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project

SCATTERED = '''# Ours.
[[campaigns]]
name = "a"  # the first
text = """
[Sale]
# 1 in town
"""
[campaigns.ad]
adid = "7"

# The shop.
[orders]
lines = "orders.csv"

[[campaigns]]
name = "b"
k = 5   # few

# How to read.
[reading]
'''
KINDS = {"city": "text", "order": "number", "2nd day": "date", "is_vip": "flag", "interests": "list"}
ATTRIBUTES = {column: Attribute(column, column, kind) for column, kind in KINDS.items()}


def saved(project, text, name, **changes):
    file = project.write("adtarget.toml", text)
    save_campaign(Project(project.folder), name, changes)
    return file.read_bytes().decode()


@pytest.mark.parametrize(
    ("name", "changes", "old", "new"),
    [
        ("b", {"k": 7, "holdout": 0.1}, "k = 5   # few\n", "k = 7   # few\nholdout = 0.1\n"),
        ("b", {"k": None}, "k = 5   # few\n", ""),
        ("c", {"ad": {"adid": "8"}}, "# few\n", '# few\n\n[[campaigns]]\nname = "c"\nad = {adid = "8"}\n'),
    ],
)
@pytest.mark.parametrize("as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_only_the_changed_lines_change(project, name, changes, old, new, as_saved):
    assert saved(project, as_saved(SCATTERED), name, **changes) == as_saved(SCATTERED.replace(old, new))


@pytest.mark.parametrize(
    "text", [SCATTERED, '[orders]\nlines = "o.csv"', 'campaigns = [{name = "a"}]\n[orders]\nlines = "o.csv"']
)
@pytest.mark.parametrize("name", ["a", "new"])
def test_a_campaign_is_saved_however_the_file_is_laid_out(project, text, name):
    changes, expected = {"k": 3, "product": 'A "b"\n[c]'}, tomllib.loads(text)
    campaigns = {each["name"]: each for each in expected.get("campaigns", [])}
    campaigns[name] = campaigns.get(name, {"name": name}) | changes
    assert tomllib.loads(saved(project, text, name, **changes)) == expected | {"campaigns": list(campaigns.values())}


def test_settings_that_would_be_invalid_are_not_written(project):
    with pytest.raises(UserError, match="which is no campaign"):
        saved(project, SCATTERED, "b", exclude_campaigns=["z"])
    assert (project.folder / "adtarget.toml").read_text() == SCATTERED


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
