import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from pydantic import ValidationError

from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.targeting import CHOOSER_INPUTS, Goal
from adtarget_dagster.targeting.chooser import TargetChooser
from adtarget_dagster.targeting.space import ProfileSpace
from adtarget_dagster.warehouse.engine import connect, select_files
from tests.scratch import ScratchProject

TOPICS = {
    "c": "coffee espresso roast latte barista grinder",
    "b": "bike gravel saddle pedal helmet peloton",
    "z": "咖啡豆 烘焙 拿铁 手冲 浓缩 磨豆机",
}
CAMPAIGNS = """
    social = { profiles = "profiles.csv", edges = "edges.csv" }
    campaigns = [
        { name = "words", text = "The espresso for you", k = 20 },
        { name = "reach", text = "espresso", k = 3, objective = "reach" },
        { name = "paper", text = "espresso", k = 60, objective = "utility", min_affinity = 0.3 },
        { name = "plural", text = "helmets", k = 10 },
        { name = "chinese", text = "新鲜烘焙的咖啡", k = 10 },
        { name = "alike", seed_users = "seeds.csv", k = 10 },
        { name = "strangers", seed_users = [404] },
        { name = "nobody", text = "the forklift and the warehouse" },
        { name = "nobody's", text = "the forklift", objective = "utility" },
        { name = "symbols", text = "?!", objective = "reach" },
    ]
"""


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """Three circles of twenty friends. The user c19 has written nothing."""
    project, random = ScratchProject(tmp_path_factory.mktemp("town")), np.random.default_rng(0)
    texts = {
        f"{topic}{number}": " ".join([*random.choice(words.split(), 3), "and the" * (number % 2)])
        for topic, words in TOPICS.items()
        for number in range(20)
    }
    edges = [(f"{topic}{a}", f"{topic}{(a + step) % 20}") for topic in TOPICS for a in range(20) for step in (1, 2)]
    project.write("profiles.csv", pd.DataFrame((texts | {"c19": ""}).items(), columns=["user_id", "text"]))
    project.write("edges.csv", pd.DataFrame(edges, columns=["source", "target"]))
    project.write("seeds.csv", "user_id\nb0\nb1\nb2\n")
    project.configure(CAMPAIGNS)
    project.build("targets")
    return project


def chosen(project, campaign):
    return project.query(f"from targets where campaign = '{campaign}' order by rank").set_index("user_id")


def test_relevance_finds_those_who_use_other_words_or_none(town):
    targets = chosen(town, "words")
    assert set(targets.index) == {f"c{number}" for number in range(20)}
    assert targets["rank"].tolist() == list(range(1, 21))
    assert targets.score.is_monotonic_decreasing
    assert "interested friend" in targets.reason["c19"]
    texts = town.query("from profiles").set_index("user_id").text[targets.index]
    assert targets.reason.str.startswith("Matches the brief on espresso.").equals(texts.str.contains("espresso"))


@pytest.mark.parametrize(("campaign", "topic"), [("plural", "b"), ("chinese", "z"), ("alike", "b")])
def test_each_kind_of_brief_finds_its_circle(town, campaign, topic):
    assert [user[0] for user in chosen(town, campaign).index] == [topic] * 10


def test_seeds_are_not_their_own_look_alikes(town):
    assert not {"b0", "b1", "b2"} & set(chosen(town, "alike").index)


def test_reach_spreads_out(town):
    places = [int(user.removeprefix("c")) for user in chosen(town, "reach").index]
    assert len({(place + step) % 20 for place in places for step in range(-2, 3)}) >= 14


def test_utility_is_the_papers_ranking_above_the_threshold(town):
    ranking = town.query("from utility_ranking where campaign = 'paper' and affinity >= 0.3 order by rank")
    assert list(chosen(town, "paper").index) == list(ranking.user_id) != []


def test_a_brief_that_matches_nobody_says_so(town):
    outcome = town.outcome("targets")
    for name in ("nobody", "nobody's", "symbols", "strangers"):
        assert outcome.figures["targets"][name] == 0
        assert f"'{name}' matches nobody" in outcome.summary
    assert not outcome.checks[0].passed


def test_a_look_alike_without_known_seeds_is_not_told_to_reword_its_brief(town):
    assert "'strangers' has no words to go by, and no seed user" in town.outcome("relevance").summary


def test_the_summary_names_no_user_whom_others_mention(project):
    texts = {f"fan{number}": "espresso latte with @Marguerite" for number in range(10)} | {"Marguerite": "hello"}
    texts |= {f"other{number}": f"bike {number}" for number in range(90)}
    project.write("profiles.csv", pd.DataFrame(texts.items(), columns=["user_id", "text"]))
    project.configure('social.profiles = "profiles.csv"\ncampaigns = [{ name = "a", text = "espresso", k = 5 }]')
    project.build("targets")
    assert "marguerite" in chosen(project, "a").reason.iloc[0]
    assert project.outcome("targets").summary == "'a' has 5 targets, found by words such as espresso, latte."


@pytest.mark.parametrize("objective", ["relevance", "reach", "utility"])
def test_chooses_among_the_eligible(town, objective):
    plan, db = town.plan(), connect()
    for name in CHOOSER_INPUTS:
        [(part, record)] = plan.project.warehouse.manifests(name).items()
        db.execute(f"create view {name} as {select_files(plan.project.warehouse.parquet(part, record), {})}")
    db.execute("create table adults as select 'c' || range as user_id from range(0, 30, 2)")
    targets = TargetChooser(db).choose(Goal("words", 5, objective, None), "adults")
    assert [int(user.removeprefix("c")) % 2 for user in targets["user_id"].to_pylist()] == [0] * 5


def test_a_tiny_network_without_edges_and_then_one_more_campaign(project):
    project.write("profiles.csv", "user_id,text\na,coffee lover\nb,coffee roaster\nc,mountain bike\nd,\n")
    first = 'social = { profiles = "profiles.csv" }\n[[campaigns]]\nname = "one"\ntext = "coffee"\n'
    project.configure(first)
    project.build("targets")
    assert set(chosen(project, "one").index) == {"a", "b"}
    project.configure(first + '[[campaigns]]\nname = "two"\ntext = "bike"\nobjective = "reach"')
    built = {part.table for part in project.build("targets")}
    assert built == {"briefs", "affinity", "utility_ranking", "relevance", "targets"}
    assert list(chosen(project, "two").index) == ["c"]


def test_friends_count_only_where_they_are_alike():
    random, groups = np.random.default_rng(0), np.arange(400) // 100
    counts = sp.csr_array(random.poisson(np.where(groups[:, None] == np.arange(40) // 10, 0.5, 0.02)).astype("f4"))
    circles = nx.to_scipy_sparse_array(nx.planted_partition_graph(4, 100, 0.1, 0.002, seed=0), range(400))
    vocabulary, shuffled = [f"word{number}" for number in range(40)], random.permutation(400)
    assert ProfileSpace.fit(counts, vocabulary, circles).from_friends.sum() / 400 > 0.6
    assert ProfileSpace.fit(counts, vocabulary, circles[shuffled][:, shuffled]).from_friends.sum() / 400 < 0.1


def test_the_samples_fans_are_found_better_than_by_the_paper(sample):
    targets, paper = sample.query("from targets"), sample.query("from utility_ranking where rank <= 300")
    for name in ("espresso", "serum"):
        ours, theirs = (
            rows[rows.campaign == name].user_id.isin(sample.world.interested(name)).mean() for rows in (targets, paper)
        )
        assert ours >= max(theirs, 0.9)


def test_the_comparison_on_the_sample(sample):
    table = sample.query("from targeting_comparison where campaign = 'gravel'").set_index("method")
    assert len(table) == 7
    assert table.directly["affinity"] == 300
    assert table.directly["random"] == pytest.approx(300 * 600 / 3000, rel=0.05)
    assert table.relevance_reached.idxmax() == "reach"
    assert len(sample.outcome("targeting_comparison").plots) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "../up", "text": "a"}, "names a folder"),
        ({"name": "a", "text": "a", "url": "shop.test"}, "has text and url"),
        ({"name": "a", "text": " "}, "empty `text`"),
        ({"name": "a", "text": "a", "min_affinity": 0.6}, "only with objective"),
    ],
)
def test_a_campaigns_mistakes(settings, message):
    with pytest.raises(ValidationError, match=message):
        Campaign(**settings)


def test_filler_in_the_profiles_language_matches_nobody(project):
    texts = ["Ich lebe für den Kaffee und die Berge", "Wir sind nicht für das Auto", "Kaffee ist auch mein Hobby"] * 4
    project.write("profiles.csv", "user_id,text\n" + "".join(f"u{n},{text}\n" for n, text in enumerate(texts)))
    project.configure("""
        social = { profiles = "profiles.csv" }
        campaigns = [{ name = "no", text = "Windeln für mein Baby" }, { name = "yes", text = "Kaffee für dich" }]
    """)
    project.build("targets")
    assert set(project.query("from targets").campaign) == {"yes"}


def test_filler_in_the_briefs_language_matches_nobody(project):
    texts = ["fur coats", "im a cyclist", "coffee every day", "Firewall admin"] * 4
    project.write("profiles.csv", "user_id,text\n" + "".join(f"u{n},{text}\n" for n, text in enumerate(texts)))
    project.configure("""
        social = { profiles = "profiles.csv" }
        campaigns = [{ name = "a", text = "Eine Firewall für das Netz im Büro", k = 4 }]
    """)
    project.build("targets")
    assert set(chosen(project, "a").index) == {"u3", "u7", "u11", "u15"}
    assert project.outcome("targets").summary.endswith("such as firewall.")
