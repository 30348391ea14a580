from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules
from scipy import sparse

from adtarget_dagster.itemsets import bitsets, mining
from adtarget_dagster.itemsets.counting import BasketCounter
from adtarget_dagster.itemsets.found import Itemsets, TooManyItemsetsError
from adtarget_dagster.itemsets.mining import count_for, mine
from adtarget_dagster.itemsets.rules import find_rules


def random_baskets(seed, rows=150):
    random = np.random.default_rng(seed)
    baskets = random.random((rows, 9)) < random.random(9)
    baskets[:, 0] |= baskets[:, 1]  # one item that another implies
    baskets[:, 2] = seed % 2  # and one that is everywhere or nowhere
    return baskets


def brute_force(baskets, min_count, max_length=9):
    sets = (items for length in range(1, max_length + 1) for items in combinations(range(baskets.shape[1]), length))
    counts = {items: baskets[:, items].all(axis=1).sum() for items in sets}
    return {items: count for items, count in counts.items() if count >= min_count}


@pytest.mark.parametrize("seed", range(24))
def test_the_bitset_miner_agrees_with_brute_force(seed, monkeypatch):
    monkeypatch.setattr(bitsets, "BATCH_WORDS", [4, 1 << 16][seed // 12])
    baskets, min_count, max_length = random_baskets(seed, [1, 64, 65, 300][seed % 4]), 1 + seed % 7, 1 + seed % 9
    assert dict(mine(baskets, min_count, max_length=max_length)) == brute_force(baskets, min_count, max_length)


@pytest.mark.parametrize("miner", ["apriori", "fpgrowth"])
@pytest.mark.parametrize(("seed", "max_length"), [(0, None), (1, 3), (3, 1)])
def test_mlxtend_alone_gives_the_same_rows(miner, seed, max_length, monkeypatch):
    expected = list(mine(random_baskets(seed), 21, max_length=max_length).in_order)
    monkeypatch.delattr(mining, "eclat")
    assert list(mine(random_baskets(seed), 21, max_length=max_length, miner=miner).in_order) == expected


def test_repeats_and_stored_zeros_do_not_count():
    baskets = sparse.csr_array(([1, 1, 0, 3], [0, 0, 1, 1], [0, 3, 4]), shape=(2, 2))
    assert dict(mine(baskets, 1)) == {(0,): 1, (1,): 1}
    assert len(mine(baskets, 2)) == 0


@pytest.mark.parametrize("miner", ["bitset", "fpgrowth"])
def test_one_huge_basket_is_refused(miner):
    with pytest.raises(TooManyItemsetsError, match="Raise the minimum support"):
        mine(np.ones((1, 3000), dtype=bool), 1, max_itemsets=50_000, miner=miner)


def test_a_search_of_too_many_candidates_is_refused(monkeypatch):
    monkeypatch.setattr(bitsets, "MAX_WORDS", 50)
    with pytest.raises(TooManyItemsetsError, match="candidates"):
        mine(random_baskets(0), 2)


def test_a_support_becomes_the_least_count_that_reaches_it():
    assert [count_for(0.07, 100), count_for(0.11, 104), count_for(1e-9, 10)] == [7, 12, 1]


def test_counts_are_looked_up_or_made():
    baskets, triples = random_baskets(5), np.array(list(combinations(range(9), 3)))
    true = baskets[:, triples].all(axis=2).sum(axis=0)
    assert BasketCounter(baskets).count(triples).tolist() == true.tolist()
    assert mine(baskets, 20).count(triples).tolist() == np.where(true >= 20, true, 0).tolist()


def test_itemsets_survive_saving(tmp_path):
    found = mine(random_baskets(2), 5)
    found.save(tmp_path)
    assert (list(Itemsets.load(tmp_path)), Itemsets.load(tmp_path).baskets) == (list(found), 150)


def test_rules_and_their_measures_agree_with_mlxtend():
    baskets, measures = random_baskets(4), ["support", "confidence", "lift", "conviction"]
    theirs = association_rules(apriori(pd.DataFrame(baskets), 14.5 / 150), min_threshold=0.613)
    expected = {
        (rule.antecedents, *rule.consequents): [getattr(rule, name) for name in measures]
        for rule in theirs[theirs.consequents.map(len) == 1].itertuples()
    }
    ours = {
        (frozenset(antecedent), consequent): values
        for rules in find_rules(mine(baskets, 15), 0.613)
        for antecedent, consequent, *values in zip(
            rules.antecedent, rules.consequent, *(getattr(rules, name) for name in measures), strict=True
        )
    }
    assert ours.keys() == expected.keys()
    np.testing.assert_allclose(list(ours.values()), [expected[key] for key in ours])
