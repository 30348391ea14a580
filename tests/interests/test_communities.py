import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from adtarget_dagster.interests.communities.assignment import find_communities
from adtarget_dagster.interests.communities.quality import cross_validate
from adtarget_dagster.interests.follows import Follows
from tests.interests.worlds import NOBODY, fans, pairs, settings, with_categories


def predicted(frame, known, truth, **changes):
    found = find_communities(Follows.from_frames(frame), known, settings(**changes), seed=0)
    verdicts = found[(found["rank"] == 1) & (found["basis"] == "predicted")]
    return verdicts.merge(truth[["user_id", "community"]], on="user_id", suffixes=("", "_true"))


@pytest.mark.parametrize("classifier", ["default", "itemsets"])
def test_probabilities_match_accuracy(classifier):
    frame, members = fans(users=1500, loyalty=0.4)
    found = predicted(frame, members.head(600), members, classifier=classifier)
    right = found["community"] == found["community_true"]
    assert right.mean() > 0.6
    for half in (found["probability"] > found["probability"].median(), found["probability"] < 0.7):
        assert found["probability"][half].mean() == pytest.approx(right[half].mean(), abs=0.07)


def test_no_evidence_gives_no_verdict():
    frame, members = fans()
    frame = pd.concat([frame, pairs("hermit: odd:unheard-of")])
    found = find_communities(Follows.from_frames(frame), members.head(60), settings(), seed=0)
    assert set(found["user_id"]) == set(members["user_id"])


def test_followers_place_a_user_who_follows_nothing():
    frame, members = fans()
    admirers = pd.DataFrame({"user_id": members["user_id"][3:], "item": members["user_id"][:-3].to_numpy()})
    frame = pd.concat([frame, admirers, pairs("star: u0:star u3:star u6:star")])
    star = pd.DataFrame({"user_id": ["star"], "community": ["club0"]})
    assert predicted(frame, members.head(90), star)["community"].tolist() == ["club0"]


def test_an_anchor_finds_its_fans_and_leaves_the_others_out():
    frame, members = fans(users=600, loyalty=0.95)
    known = members[members["community"] == "club0"].head(100).assign(basis="anchor")
    frame = pd.concat([frame, known[["user_id"]].assign(item="crest")])
    found = predicted(frame, known, members, anchors={"club0": ["crest"]})["community_true"] == "club0"
    assert found.sum() >= 90
    assert found.mean() > 0.9


def test_an_anchor_is_no_evidence_for_its_own_community():
    frame, members = fans(loyalty=0)
    frame = pd.concat([frame, members.rename(columns={"community": "item"})[["user_id", "item"]]])
    anchors = {name: [name] for name in members["community"]}
    quality = cross_validate(with_categories(frame), members, settings(anchors=anchors), seed=0)
    assert len(quality) == 3
    assert quality["macro_f1"].max() < 0.45


def test_segments_are_found_and_named():
    frame, members = fans(loyalty=0.95)
    found = find_communities(with_categories(frame), NOBODY, settings(), seed=0)
    found = found[found["rank"] == 1].merge(members, on="user_id", suffixes=("", "_true"))
    assert set(found["community"]) == {"club0", "club1", "club2"}
    assert adjusted_rand_score(found["community"], found["community_true"]) > 0.9


def test_segments_are_not_named_after_users():
    frame, _ = fans()
    frame = pd.concat([frame, pd.DataFrame({"user_id": frame["item"].unique(), "item": None})])
    found = find_communities(Follows.from_frames(frame), NOBODY, settings(segments=3), seed=0)
    assert set(found["community"]) == {"Segment 1", "Segment 2", "Segment 3"}
