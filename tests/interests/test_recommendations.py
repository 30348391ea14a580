import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from adtarget_dagster.interests.communities.assignment import find_communities
from adtarget_dagster.interests.communities.quality import cross_validate
from adtarget_dagster.interests.communities.study import study
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.recommendations import item_weights
from adtarget_dagster.interests.recommendations.quality import leave_one_out
from adtarget_dagster.interests.recommendations.recommender import Recommender
from tests.interests.worlds import NOBODY, fans, pairs, settings, with_categories


@pytest.fixture(autouse=True)
def two_rounds(monkeypatch):
    monkeypatch.setattr("adtarget_dagster.interests.recommendations.ranker.MAX_ROUNDS", 2)


def recommend(follows, known=NOBODY, threads=1, **changes):
    communities = find_communities(follows, known, settings(**changes), seed=0)
    recommender = Recommender(follows, communities, settings(**changes), settings().mining, 0, threads)
    return pa.concat_tables(recommender.tables()).to_pandas()


def values(table, user, kind):
    return table[(table["user_id"] == user) & (table["kind"] == kind)]["value"].tolist()


@pytest.mark.parametrize("ranker", ["default", "rules"])
def test_users_with_one_follow_or_none_get_sensible_answers(ranker):
    frame, members = fans()
    frame = pd.concat([frame, pairs("one:club1-0 member: stranger:")])
    known = pd.concat([members, pd.DataFrame([("member", "club2", "known")], columns=members.columns)])
    table = recommend(with_categories(frame), known, ranker=ranker)
    assert {item[:5] for item in values(table, "one", "item")[:5]} == {"club1"}
    assert {item[:5] for item in values(table, "member", "item")} == {"club2"}
    assert values(table, "member", "category")[0] == "club2"
    assert {int(user[1:]) % 3 for user in values(table, "member", "user")} == {2}
    followers = frame["item"].value_counts()
    assert followers[values(table, "stranger", "item")].tolist() == followers.head(10).tolist()
    assert (table[table["kind"] != "category"].groupby(["user_id", "kind"]).size() == 10).all()


def test_a_rule_is_its_own_reason():
    frame = pairs("a:tea,cake b:tea,cake c:tea,cake d:tea e:beer")
    known = pd.DataFrame({"user_id": list("abcde"), "community": "Locals", "basis": "known"})
    table = recommend(Follows.from_frames(frame), known, ranker="rules").set_index(["user_id", "kind", "rank"])
    assert table.loc["d", "item", 1].tolist() == [
        "cake",
        0.75,
        "In Locals, 75% of those who follow tea follow this too",
    ]
    assert table.loc["a", "user", 1].tolist() == ["b", pytest.approx(1), "Also follows cake and 1 more of the same"]


@pytest.mark.parametrize("ranker", ["default", "rules"])
def test_an_item_is_called_popular_only_where_it_is(ranker):
    frame = pairs("a:tea,kale b:tea c:tea d:beer e:beer f:beer g:beer new:")
    known = pd.DataFrame({"user_id": ["a", "b", "c", "new"], "community": "Locals", "basis": "known"})
    communities = known.assign(rank=1)
    tables = Recommender(
        Follows.from_frames(frame), communities, settings(ranker=ranker), settings().mining, 0
    ).tables()
    table = pa.concat_tables(tables).to_pandas().query("user_id == 'new' and kind == 'item'")
    assert dict(zip(table["value"], table["reason"], strict=True)) == {
        "tea": "Popular in Locals",
        "beer": "Popular with all users",
        "kale": "No single reason stands out",
    }


def test_threads_and_row_order_change_nothing():
    frame, _ = fans()
    assert recommend(with_categories(frame)).equals(recommend(with_categories(frame[::-1]), threads=2))


@pytest.mark.parametrize("exact_items", [1000, 10])
def test_the_default_beats_popularity_with_whole_or_blockwise_ease(monkeypatch, exact_items):
    for name, value in {"EXACT_ITEMS": exact_items, "BLOCK_CORE": 40, "BLOCK_CONTEXT": 20}.items():
        monkeypatch.setattr(item_weights, name, value)
    frame, _ = fans(users=500, clubs=10)
    quality = leave_one_out(with_categories(frame, lambda item: item[:7]), NOBODY, settings(segments=2), seed=0)
    hit_rate = quality.set_index(["level", "method"])["hit_rate"]
    assert hit_rate[0, "default"] > 0.7 > 0.2 > hit_rate[0, "popularity"]
    assert hit_rate[1, "default"] > 2 * hit_rate[1, "popularity"]


def test_weights_fitted_once_rank_as_well_as_those_fitted_again(monkeypatch):
    follows = with_categories(fans(users=1500, clubs=10, follows=8)[0])

    def ndcg():
        return leave_one_out(follows, NOBODY, settings(segments=2), seed=0).set_index(["level", "method"])["ndcg"]

    refitted = ndcg()
    monkeypatch.setattr("adtarget_dagster.interests.recommendations.ranker.ENOUGH_EXAMPLES", 100)
    assert ndcg()[0, "default"] == pytest.approx(refitted[0, "default"], rel=0.05)


@pytest.mark.parametrize("shared", ["", "a:tea,cake b:tea,cake c:tea"])
def test_items_with_one_follower_still_fill_the_recommendations(monkeypatch, shared):
    monkeypatch.setattr(item_weights, "EXACT_ITEMS", 5)
    frame = pairs(" ".join([shared, *(f"u{n}:own{n},too{n}" for n in range(12))]))
    table = recommend(Follows.from_frames(frame))
    assert (table[table["kind"] == "item"].groupby("user_id").size() == 10).all()
    assert values(table, "c", "item")[:1] == (["cake"] if shared else [])


def test_evaluation_does_not_see_the_hidden_follow():
    frame, _ = fans(users=900, items=20, follows=3, loyalty=0)
    quality = leave_one_out(Follows.from_frames(frame), NOBODY, settings(segments=12), seed=0)
    assert quality["hit_rate"].tolist() == pytest.approx([10 / 58] * 3, abs=0.04)


@hypothesis_settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("defghi")), min_size=1, max_size=25),
    st.dictionaries(st.sampled_from("abcz"), st.sampled_from("XY")),
)
def test_tiny_inputs_work_and_nothing_owned_is_recommended(rows, labels):
    frame = pd.DataFrame([*rows, *((user, None) for user in labels)], columns=["user_id", "item"])
    known = pd.DataFrame([(*each, "known") for each in labels.items()], columns=NOBODY.columns, dtype=str)
    follows = with_categories(frame, lambda item: str(ord(item) % 3))
    table = recommend(follows, known)
    owned = {*rows, *((user, str(ord(item) % 3)) for user, item in rows), *((user, user) for user in follows.users)}
    assert not owned & set(zip(table["user_id"], table["value"], strict=True))
    assert np.isfinite(table["score"]).all()
    assert not table.duplicated(["user_id", "kind", "value"]).any()
    assert cross_validate(follows, known, settings(), seed=0)["macro_f1"].between(0, 1).all()
    assert leave_one_out(follows, known, settings(), seed=0)["ndcg"].between(0, 1).all()
    assert not study(follows, known, settings().mining)["distinctive"].any()
