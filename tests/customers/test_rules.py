"""Campaigns' rules, and previews, on the generated shop."""

import pytest

from adtarget_dagster import api
from adtarget_dagster.errors import UserError
from tests.customers.shop import SETTINGS, audience, plan_of

CACHES = ("lock", "digests.json", "vectors.sqlite")
OTHER = '[[campaigns]]\nname = "other"\nk = 100\n'


def test_people_have_typed_attributes_and_no_details(built_shop):
    people = built_shop.query("from people").set_index("user_id")
    assert people.loc["c0003", ["country", "points", "contact_segment"]].tolist() == ["DE", 3, "retail"]
    assert people.orders["c0609"] == 0 and "c0050" not in people.index
    assert {"email", "first_name", "religion", "consent"}.isdisjoint(people.columns)


@pytest.mark.parametrize(("amount", "small_spenders"), [("5", ["buyer", "lead"]), ("", [])])
def test_someone_who_never_ordered_has_spent_nothing(project, amount, small_spenders):
    project.write("orders.csv", f"user_id,time,amount\nbuyer,2026-01-01,{amount}\n")
    project.write("contacts.csv", "user_id,email\nbuyer,a@example.com\nlead,b@example.com\n")
    project.configure(SETTINGS)
    project.build("people")
    assert project.query("from people where spend < 10").user_id.tolist() == small_spenders


def test_rules_apply_before_the_choice_and_the_plan_counts_each(shop):
    shop.write("vip.csv", "user_id,email\nc0001,\n,P2@example.com\nc0003,\n")
    rules = "where = \"country = 'US' and orders >= 2\"\nexclude_buyers_days = 5\nexclude_lists = 'vip.csv'\n"
    members = audience(shop, rules + 'exclude_campaigns = ["other"]\nk = 40', OTHER)
    people, others = shop.query("from people"), set(shop.query("from audiences where campaign = 'other'").user_id)
    steps = [people, people.query("country == 'US' and orders >= 2")]
    steps.append(steps[-1].query("days_since_order > 5"))
    steps.append(steps[-1].query("user_id not in ['c0001', 'c0002', 'c0003']"))
    steps.append(steps[-1][~steps[-1].user_id.isin(others)])
    assert set(members.user_id) == set(steps[-1].nlargest(40, "expected_spend").user_id)
    counts = ["removed_by_where", "removed_as_recent_buyers", "removed_by_lists", "removed_by_campaigns"]
    expected = [len(steps[step]) - len(steps[step + 1]) for step in range(4)]
    assert plan_of(shop)[counts].tolist() == expected and all(expected)


def test_one_fewer_in_the_pool_changes_the_plan_and_not_the_members(shop):
    def members_and_removed(barred):
        shop.write("vip.csv", f"user_id\n{barred}\n")
        audience(shop, "k = 5\nexclude_lists = 'vip.csv'")
        return shop.outcome("members").digest, plan_of(shop).removed_by_lists

    digest, _ = members_and_removed("c0608")  # neither has ordered
    assert members_and_removed("c0608\nc0609") == (digest, 2)


def test_a_sensitive_condition_gives_no_audience(shop):
    for where in ("religion = 'none'", "contact_segment = 'diabetes'"):
        assert audience(shop, f'where = "{where}"').empty and "touches on" in plan_of(shop).note


@pytest.mark.parametrize("where", ["tags like '%diab%'", "length(Tags) > 5", "circle != 'Other'"])
def test_a_condition_cannot_read_sensitive_values_without_naming_them(shop, where):
    with pytest.raises(UserError, match=r"says of (health|religion)"):
        audience(shop, f'where = "{where}"')


def test_the_other_tags_of_a_cell_may_be_read_and_sensitive_ones_if_allowed(shop):
    assert set(audience(shop, "where = \"tags like '%vip%'\"").user_id.str[1:].astype(int) % 4) == {0, 1}
    members = audience(shop, "where = \"tags not like '%diab%'\"\nallow_sensitive = true")
    assert set(members.user_id.str[1:].astype(int) % 4) == {1, 2, 3}


@pytest.mark.parametrize(
    ("where", "message"),
    [("order_count > 1", "does not have"), ("orders", "true or false"), ("country > 3", "different types")],
)
def test_a_mistaken_condition_is_explained(shop, where, message):
    with pytest.raises(UserError, match=message):
        audience(shop, f'where = "{where}"')


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('exclude_campaigns = "nobody"', "no campaign"),
        ('exclude_campaigns = "trial"', "each wait"),
        ("prospects = true", "needs items"),
    ],
)
def test_mistaken_rules_are_explained(shop, keys, message):
    with pytest.raises(UserError, match=message):
        audience(shop, keys)


@pytest.mark.parametrize("keys", ["", 'items = "Tea"', 'interest = "Tea"\nexclude_buyers_days = 3'])
def test_campaigns_that_need_orders_say_so(project, keys):
    project.configure(f'[[campaigns]]\nname = "a"\n{keys}')
    with pytest.raises(UserError, match=r"an \[orders\] section"):
        project.plan()


def test_a_preview_equals_the_run_and_changes_nothing(shop):
    def files():
        return {path: content for path, content in shop.contents().items() if path.name not in CACHES}

    shop.configure(f'{SETTINGS}{OTHER}[[campaigns]]\nname = "trial"\ntext = "Green tea"\nholdout = 0.2')
    shop.build("exports")
    before = files()
    tried = api.preview("trial", project=shop.folder, items=["Coffee"], k=25, where="last_order > date '2026-02-01'")
    assert files() == before
    assert tried.items == ["Espresso beans - 250 g", "Filter coffee"] and tried.overlap["other"] > 0
    keys = "items = ['Coffee']\nk = 25\nholdout = 0.2\nwhere = \"last_order > date '2026-02-01'\""
    assert tried.members.drop(columns="variant").equals(audience(shop, keys, OTHER).drop(columns="variant"))


def test_the_preview_command_tries_a_new_campaign(shop):
    done = shop.command("preview", "new", "--items", "Grinder", "--k", 7, "--set", "prospects=true")
    assert "new: 7 people" in done.stdout and "Has not bought it" in done.stdout, done.stderr
