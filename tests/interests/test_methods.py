"""Each numerical method against a plain reference."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import fisher_exact
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, silhouette_score

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.communities.calibration import macro_f1
from adtarget_dagster.interests.communities.segments import silhouette
from adtarget_dagster.interests.communities.study import study
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.recommendations.item_weights import ease
from adtarget_dagster.interests.recommendations.neighbours import Neighbours
from adtarget_dagster.interests.recommendations.products import Product, overlaps, strongest_per_row
from adtarget_dagster.interests.rules import MAX_ITEMSETS, RuleBook, frequent_itemsets
from adtarget_dagster.interests.softmax import Network, fit_linear
from adtarget_dagster.settings.interests import Mining
from tests.interests.worlds import fans


def held(rows, columns, share=0.4, seed=0):
    return (np.random.default_rng(seed).random((rows, columns)) < share).astype(np.float32)


@pytest.mark.parametrize("count", [1, 4, 70])
def test_best_is_a_stable_sort_of_the_positive_scores(count):
    scores = np.random.default_rng(0).integers(-2, 4, (30, 60)).astype(np.float32)
    columns, values = m.best(scores, count)
    for row, found in zip(scores, columns, strict=True):
        expected = [column for column in np.argsort(-row, kind="stable") if row[column] > 0]
        assert found.tolist() == (expected + [m.NONE] * count)[:count]
    assert np.array_equal(np.take_along_axis(scores, columns, axis=1) * (columns != m.NONE), values)


@hypothesis_settings(max_examples=60, derandomize=True, deadline=None)
@given(st.tuples(*[st.integers(1, 40)] * 3), st.integers(1, 45), st.floats(0, 1), st.integers(0, 1000))
def test_products_agree_with_dense_arithmetic(sizes, count, share, seed):
    (height, middle, width), random = sizes, np.random.default_rng(seed)
    left, right, unwanted = (
        random.integers(low, 4, shape).astype(np.float32) * (random.random(shape) < share)
        for low, shape in [(0, (height, middle)), (-2, (middle, width)), (0, (height, width))]
    )
    product = Product(sparse.csr_array(left), sparse.csr_array(right))
    columns, values = product.best(count, without=sparse.csr_array(unwanted))
    assert np.array_equal((columns, values), m.best(left @ right * (unwanted == 0), count))
    assert np.array_equal(product.at(columns), values)
    pruned = strongest_per_row(product.left, count)
    assert np.array_equal(pruned.toarray(), m.spread(*m.best(left, count), middle).toarray())

    pairs = random.integers(m.NONE, height, (height, 3))
    terms = left[:, None] * left[pairs] * (pairs != m.NONE)[:, :, None]
    strongest = np.where(terms.any(axis=2), terms.argmax(axis=2), m.NONE)
    assert np.array_equal(overlaps(product.left, product.left, pairs), (terms.sum(2), (terms > 0).sum(2), strongest))


@pytest.mark.parametrize("items", [6, 151])
def test_ease_is_a_ridge_regression_on_the_other_items(items):
    x = held(40, items).astype(float)
    weights = ease(x.T @ x, 5.0)
    assert weights[0, 0] == 0
    assert weights[1:, 0] == pytest.approx(Ridge(5.0, fit_intercept=False).fit(x[:, 1:], x[:, 0]).coef_)


@pytest.mark.parametrize("rank", [3, 20])
def test_factors_span_the_largest_singular_vectors(rank):
    x = held(200, 3) @ held(3, 30, seed=1)
    factors, axes = m.column_factors(sparse.csr_array(x), rank, seed=0), np.linalg.svd(x).Vh[:3]
    assert factors @ factors.T == pytest.approx(axes.T @ axes, abs=1e-3)


def test_silhouette_and_f1_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    points, labels, verdicts = (
        random.random((40, 2)),
        np.append(random.integers(3, size=39), 5),
        random.integers(-1, 4, 40),
    )
    assert silhouette(cdist(points, points), labels) == pytest.approx(silhouette_score(points, labels))
    assert macro_f1(labels, verdicts) == pytest.approx(f1_score(labels, verdicts, labels=[0, 1, 2, 5], average="macro"))


def test_neighbours_have_the_highest_cosines():
    neighbours = Neighbours(sparse.csr_array(held(50, 20)))
    cosines = (neighbours.profiles @ neighbours.profiles.T).toarray()
    np.fill_diagonal(cosines, 0)
    found, scores = neighbours.nearest(np.arange(50), 5)
    assert scores == pytest.approx(-np.sort(-cosines)[:, :5], abs=1e-6)
    assert scores == pytest.approx(np.take_along_axis(cosines, found, axis=1), abs=1e-6)


@pytest.mark.parametrize("miner", ["bitset", "fpgrowth"])
def test_advice_is_the_surest_rule_of_the_users_own_community(miner):
    x, communities = held(60, 6) > 0, np.arange(60) % 2
    profiles = sparse.csr_array(x, dtype=np.float32)
    conclusions = RuleBook.mine(profiles, communities, Mining(miner=miner)).fire(profiles, communities, 6)
    expected = np.zeros(x.shape)
    for user, item in zip(*np.nonzero(~x), strict=True):
        peers, own = x[communities == communities[user]], np.flatnonzero(x[user])
        for antecedent in (*combinations(own, 1), *combinations(own, 2)):
            covered = peers[peers[:, antecedent].all(axis=1), item]
            if covered.sum() >= 3 and covered.mean() >= 0.1:
                expected[user, item] = max(expected[user, item], covered.mean())
    assert m.spread(conclusions.interest, conclusions.confidence, 6).toarray() == pytest.approx(expected)


def test_users_who_follow_everything_do_not_blow_up_mining():
    x = np.vstack([held(40, 600, share=0.02), np.ones((3, 600), np.float32)])
    assert 0 < len(frequent_itemsets(sparse.csr_array(x), Mining())) <= MAX_ITEMSETS


def test_the_study_counts_lift_and_significance():
    frame, members = fans()
    table = study(Follows.from_frames(frame), members, Mining())
    [row] = table[(table["community"] == "club0") & (table["interests"].str.join("+") == "club0-1")].itertuples()
    inside = frame[frame["item"] == "club0-1"].merge(members)["community"] == "club0"
    counts = [[inside.sum(), 80 - inside.sum()], [(~inside).sum(), 160 - (~inside).sum()]]
    assert (row.members, row.lift) == (inside.sum(), pytest.approx(3 * inside.mean()))
    assert row.p_value == pytest.approx(fisher_exact(counts, alternative="greater").pvalue * 3 * 3 * 36)
    assert all(each.community in each.interests[0] for each in table[table["distinctive"]].itertuples())


def test_the_study_finds_nothing_in_noise():
    frame, members = fans(loyalty=0)
    assert not study(Follows.from_frames(frame), members, Mining())["distinctive"].any()


def choices(logits):
    return (logits + np.random.default_rng(1).gumbel(size=logits.shape)).argmax(axis=1)


def test_the_linear_softmax_recovers_its_coefficients():
    features = np.random.default_rng(0).normal(size=(4000, 4, 2))
    assert fit_linear(features, choices(features @ [2.0, 0.5])) == pytest.approx([2.0, 0.5], abs=0.12)


def test_the_network_learns_which_signal_to_trust():
    features = np.random.default_rng(0).normal(size=(4000, 5, 3)).astype(np.float32)
    features[:, :, 2] = np.sign(features[:, :1, 2])
    logits, offered = (
        4 * np.where(features[:, :, 2] > 0, features[:, :, 0], features[:, :, 1]),
        np.ones((4000, 5), bool),
    )
    features = features.transpose(2, 0, 1)
    network = Network.fit(features.copy(), offered, choices(logits), seed=0)
    assert (network.probabilities(features, offered).argmax(axis=1) == logits.argmax(axis=1)).mean() > 0.85


def test_ids_that_only_happen_to_match_make_no_network():
    frame, _ = fans(users=300, items=100, follows=8)
    users = frame["user_id"].str.removeprefix("u")
    club, number = (frame["item"].str.extract(r"(\d+)-(\d+)")[part].astype(int) for part in (0, 1))
    fellow_fans, products = 3 * number + club, 100 * club + number  # user n is a fan of club n % 3
    tables = (pd.DataFrame({"user_id": users, "item": items.astype(str)}) for items in (fellow_fans, products))
    network, shop = map(Follows.from_frames, tables)
    assert (network.is_network, shop.is_network) == (True, False)
    assert (shop.owned(0) != shop.matrix).nnz == 0  # customer 17 may be offered product 17
