import numpy as np
import pytest
import scipy.sparse as sp

from adtarget_dagster.targeting.chooser import Measures
from adtarget_dagster.targeting.comparison import compare
from adtarget_dagster.targeting.selection import KEPT_RELEVANCE, best, greedy_cover, widest


def network(users, links):
    one_way = sp.csr_array((np.ones(len(links)), tuple(np.transpose(links))), shape=(users, users))
    return (one_way + one_way.T).sign()


def random_network(random):
    return network(60, [(a, b) for a, b in random.integers(0, 60, (120, 2)) if a != b])


def test_best_skips_the_barred_and_the_unmatched_and_breaks_ties_by_key():
    scores, eligible = np.array([0.5, 0.9, 0.5, 0, 0.7]), np.array([True, False, True, True, True])
    assert best(scores, eligible, 2)[0].tolist() == [4, 0]
    assert best(scores, eligible, 9)[0].tolist() == [4, 0, 2]


@pytest.mark.parametrize("seed", range(5))
def test_lazy_greedy_equals_plain_greedy(seed):
    random = np.random.default_rng(seed)
    circles, worth, bonus = (random_network(random) + sp.eye_array(60)).tocsr(), random.random(60), random.random(60)
    left, expected = worth.copy(), []
    for _ in range(20):
        expected.append(max(set(range(40)) - set(expected), key=(circles @ left + bonus).__getitem__))
        left[circles[[expected[-1]]].indices] = 0
    assert greedy_cover(circles, worth, np.arange(40), bonus, 20).tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_reach_covers_more_and_stays_relevant(seed):
    random = np.random.default_rng(seed)
    friends, relevance, eligible = random_network(random), random.random(60) ** 3, random.random(60) < 0.7

    def covered(users):
        return relevance[np.union1d(users, friends[users].indices)].sum()

    (chosen, gains), (most_relevant, _) = widest(relevance, friends, eligible, 8), best(relevance, eligible, 8)
    assert len(set(chosen)) == 8
    assert eligible[chosen].all()
    assert covered(chosen) == pytest.approx(gains.sum())
    assert covered(chosen) >= covered(most_relevant)
    assert (np.diff(gains) <= 1e-9).all()
    assert relevance[chosen].mean() >= KEPT_RELEVANCE * relevance[most_relevant].mean()


def test_table_5_counts_the_interested_among_the_chosen_and_their_friends():
    friends, affinity = network(6, [(0, 5), (1, 2), (1, 3), (1, 4)]), np.array([0.9, 0.8, 0.7, 0.7, 0.1, 0])
    centrality = friends @ affinity / friends.sum(axis=1)
    measures = Measures(affinity, affinity, centrality, affinity, is_seed=np.zeros(6, bool))
    rows = {
        row.method: (row.interested, row.directly, row.from_neighbours)
        for row in compare(measures, friends, 1, 0.6).itertuples()
    }
    assert rows["affinity"] == rows["relevance"] == (1, 1, 0)
    assert rows["utility (alpha 0.5)"] == (2, 1, 1)
    assert rows["reach"] == (3, 1, 2)
    assert rows["random"][1] == pytest.approx(4 / 6, abs=0.15)
