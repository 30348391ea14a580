"""The interests tables, from files."""

import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from tests.interests.worlds import pairs

FOLLOWS = "ann:clinic,cafe,cafe,bob bob:cafe,bar cat:cafe,bob dan:"


def configure(project, *lines, follows=FOLLOWS):
    project.write("follows.csv", pairs(follows))
    project.write("categories.csv", "item,category\nclinic,illness\ncafe,coffee\ncafe,cake\nbar,drinks\n")
    project.write(
        "taxonomy.csv", "category,parent,sensitive\nillness,health,\nhealth,,yes\ncoffee,drinks,\ncake,food,\n"
    )
    project.configure("\n".join(["[interests]", 'follows = "follows.csv"', *lines]))


def profile(project, user):
    project.build("interest_profiles")
    rows = project.query(f"select level, interest, weight, sensitive from interest_profiles where user_id = '{user}'")
    return {(row.level, row.interest): (round(row.weight, 2), row.sensitive) for row in rows.itertuples()}


def test_profiles_climb_the_taxonomy(project):
    configure(project, 'categories = "categories.csv"', 'taxonomy = "taxonomy.csv"')
    plain, sensitive = (
        ["0 cafe", "0 bob", "1 coffee", "1 cake", "2 drinks", "2 food"],
        ["0 clinic", "1 illness", "2 health"],
    )
    expected = {(int(each[0]), each[2:]): (0.33, each in sensitive) for each in plain + sensitive}
    assert profile(project, "ann") == expected
    project.build("recommendations")
    categories = project.query("select value from recommendations where user_id = 'cat' and kind = 'category'")
    assert categories["value"].tolist() == ["illness"]  # drinks is already in the profile, a level higher


@pytest.mark.parametrize(
    ("line", "expected"), [("min_followers = 2", ["bob", "cafe"]), ('authorities = "list.csv"', ["cafe", "clinic"])]
)
def test_only_authoritative_items_count(project, line, expected):
    configure(project, line)
    project.write("list.csv", "item\ncafe\nclinic\n")
    assert profile(project, "ann") == {(0, item): (0.5, False) for item in expected}
    project.build("recommendations")
    assert project.query("from recommendations where user_id = 'ann' and value = 'bob'").empty


def test_paths_need_no_taxonomy(project):
    configure(project, 'categories = "paths.csv"')
    project.write("paths.csv", "item,category\nbar,Out > Night\n")
    assert set(profile(project, "bob")) == {(0, "cafe"), (0, "bar"), (1, "Out > Night"), (2, "Out")}


def test_an_erased_user_vanishes_as_an_item_and_from_reasons(project):
    configure(project, 'anchors = { Regulars = ["cafe"] }')
    project.build()
    assert "bob" in project.query("select reason from recommendations").to_csv()
    Project(project.folder).erased.add(["bob"])
    project.build()
    for name, declared in project.plan().tables.items():
        if declared.group == "interests" and not declared.internal:
            assert "bob" not in project.query(f"from {name}").to_csv()


@pytest.mark.parametrize(
    ("line", "follows", "message"),
    [
        ('anchors = { Roma = ["roma"] }', FOLLOWS, "Nobody follows the anchors of 'Roma'"),
        ("min_followers = 9", FOLLOWS, "Lower min_followers"),
        ("", "ann:", "holds no follows"),
    ],
)
def test_mistakes_are_named(project, line, follows, message):
    configure(project, line, follows=follows)
    with pytest.raises(UserError, match=message):
        project.build("user_communities")


def test_the_samples_communities_are_recovered(sample):
    found = sample.query("from user_communities where rank = 1 and basis = 'predicted'").merge(sample.world.people)
    assert (found["community"] == found["topic"]).mean() > 0.9
    top = sample.query(
        "select community, arg_max(interests[1], lift) from community_itemsets where level = 2 group by 1"
    )
    assert all(community.lower() in interest.lower() for community, interest in top.to_numpy())
    assert len(sample.outcome("community_itemsets").plots) == 3


def test_discovered_segments_claim_no_significance(project):
    configure(project, follows=" ".join(f"u{n}:{'tea,cake' if n % 2 else 'beer,nuts'}" for n in range(40)))
    project.build("community_itemsets")
    found = project.query("select distinctive, p_value is null as untested from community_itemsets")
    assert found.to_numpy().tolist() == [[True, True]] * 4


@pytest.mark.parametrize(
    ("friends", "line", "named"),
    [
        ("u0:u1", "", {"@ann", "@bob", "cafe", "bar"}),
        ("u0:u1,u2,u3", "", set()),
        ("u0:u1,u2,u3", 'categories = "categories.csv"', {"cafe", "bar", "coffee", "cake", "drinks"}),
        ("u0:u1,u2,u3", 'authorities = "list.csv"', {"@ann", "cafe", "bar"}),
    ],
)
def test_where_people_are_followed_an_unknown_account_is_never_named(project, friends, line, named):
    follows = " ".join(f"u{n}:{'@ann,cafe' if n % 2 else '@bob,bar'}" for n in range(120))
    campaign = '[[campaigns]]\nname = "one"\ninterest = "cafe"\nk = 60'
    configure(project, "segments = 2", line, campaign, follows=f"{follows} {friends}")
    project.write("list.csv", "item\n@ann\ncafe\nbar\nu1\n")
    project.build("community_itemsets", "audiences")
    assert set(project.query("select interest from item_interests where not personal")["interest"]) == named
    shown = project.query("select community from user_communities").to_csv()
    shown += project.query("select interests from audiences").to_csv() + str(
        project.outcome("community_itemsets").plots
    )
    assert ("@ann" in shown) == ("@ann" in named)


def test_the_report_names_no_sensitive_category(project):
    follows = " ".join(f"u{n}:{'clinic' if n % 2 else 'bar'}" for n in range(40))
    configure(project, 'categories = "categories.csv"', 'taxonomy = "taxonomy.csv"', follows=follows)
    project.build()
    page = (project.folder / "report.html").read_text(encoding="utf-8")
    assert [word for word in ("drinks", "clinic", "illness") if word in page] == ["drinks"]


def test_a_single_segment_holds_everyone_with_an_authoritative_item(project):
    configure(project, "segments = 1", "min_followers = 2", follows=FOLLOWS + " eve:rare")
    project.build("recommendations")
    rows = project.rows("from user_communities")
    assert rows == [[user, "Segment 1", 1, 1, "segment"] for user in ("ann", "bob", "cat")]


def test_a_large_taxonomy_may_be_hardly_used(project):
    configure(project, 'categories = "used.csv"', 'taxonomy = "google.txt"')
    project.write("used.csv", "item,category\nbar,2999\n")
    project.write("google.txt", "# Version: 1\n" + "".join(f"{n} - Home > Shelf {n}\n" for n in range(3000)))
    assert {(1, "Home > Shelf 2999"), (2, "Home")} <= set(profile(project, "bob"))
