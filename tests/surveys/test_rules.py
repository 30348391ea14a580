import numpy as np
import pytest
from scipy import stats

from adtarget_dagster.errors import UserError
from adtarget_dagster.itemsets.mining import mine
from adtarget_dagster.settings.surveys import Survey
from adtarget_dagster.surveys import frequent
from adtarget_dagster.surveys.rules import association_rules

PEOPLE = 600


def rules_of(responses, **settings):
    return association_rules(responses, mine(responses.chosen, 15, max_length=3), **settings).to_pandas()


def reliable(rules):
    return {(*rule.antecedent, rule.consequent) for rule in rules[rules.reliable].itertuples()}


def noise(random, questions=4):
    return {f"Noise {name}?": random.choice(["Red", "Green", "Blue"], PEOPLE) for name in "ABCDEFGH"[:questions]}


def test_a_true_link_is_found_without_its_hangers_on(read):
    random = np.random.default_rng(0)
    sport = random.choice(["Yoga", "Golf", "Judo"], PEOPLE)
    drink = np.where((sport == "Yoga") & (random.random(PEOPLE) < 0.7), "Tea", random.choice(list("ABC"), PEOPLE))
    drink[::9] = "Tea"
    rules = rules_of(read({"Sport": sport, "Drink": drink, **noise(random)}))
    assert ("Sport: Yoga", "Drink: Tea") in reliable(rules)
    assert not any("Noise" in label for rule in reliable(rules) for label in rule)
    table = [[((sport == "Yoga") == a) @ ((drink == "Tea") == b).astype(int) for b in (1, 0)] for a in (1, 0)]
    assert rules.p_value[0] == pytest.approx(stats.fisher_exact(table, alternative="greater").pvalue, rel=1e-6, abs=0)


def test_a_link_that_needs_two_conditions_is_found(read):
    random = np.random.default_rng(1)
    first, second, slip = random.random((3, PEOPLE)) < [[0.5], [0.5], [0.1]]
    rules = rules_of(read({"A": first, "B": second, "C": first ^ second ^ slip}))
    assert ("A: False", "B: True", "C: True") in reliable(rules)
    assert all(len(rule) == 3 for rule in reliable(rules))


@pytest.mark.parametrize("seed", range(8))
def test_unrelated_answers_give_no_reliable_rule(read, seed):
    rules = rules_of(read(noise(np.random.default_rng(seed), 8)), min_confidence=0.3)
    assert len(rules) > 1000
    assert not rules.reliable.any()


def test_skip_logic_and_giving_up_are_no_findings(read):
    random = np.random.default_rng(2)
    drinks, finished = random.random((2, PEOPLE)) < 0.6
    columns = {
        "Coffee?": np.where(drinks, "Yes", "No"),
        "Roast?": np.where(drinks, random.choice(["Dark", "Light"], PEOPLE), ""),
        "Late one?": np.where(finished, random.choice(["Up", "Down"], PEOPLE, p=[0.8, 0.2]), ""),
        "Late two?": np.where(finished, random.choice(["In", "Out"], PEOPLE, p=[0.8, 0.2]), ""),
    }
    rules = rules_of(read(columns))
    assert (rules.consequent == "Coffee? Yes").any()
    assert not rules.reliable.any()


def test_restatements_and_links_within_a_grid_are_no_findings(read):
    random = np.random.default_rng(3)
    town, mood = random.integers(4, size=PEOPLE), random.choice(["Good", "Bad"], PEOPLE)
    tried = [random.choice(["Acme", "Bolt", "Crux"], 2, replace=False) for _ in range(PEOPLE)]
    columns = {
        "Town": np.array(["Lyon", "Nice", "Bonn", "Kiel"])[town],
        "Land": np.where(town < 2, "France", "Germany"),
        "Rate [Price]": mood,
        "Rate [Taste]": np.where(random.random(PEOPLE) < 0.8, mood, "Good"),
        "Tried": [";".join(brands) for brands in tried],
        "Favourite": [brands[0] for brands in tried],
    }
    rules = rules_of(read(columns))
    doubts = {(*rule.antecedent, rule.consequent): rule.doubt for rule in rules.itertuples()}
    assert doubts["Town: Lyon", "Land: France"] == doubts["Favourite: Acme", "Tried: Acme"] == "restates another answer"
    assert doubts["Rate [Price]: Bad", "Rate [Taste]: Bad"] == "within one question"
    assert not rules.reliable.any()


def test_the_consequent_can_be_fixed(read):
    responses = read(noise(np.random.default_rng(0)) | {"Would you buy it?": ["Yes", "No"] * (PEOPLE // 2)})
    assert set(rules_of(responses, consequent="would you buy it? yes").consequent) == {"Would you buy it? Yes"}
    assert len(set(rules_of(responses, consequent="would you buy").consequent)) == 2
    with pytest.raises(UserError, match="Did you mean 'Would you buy it"):
        rules_of(responses, consequent="Would you by it?")


def test_the_default_support_rises_until_the_itemsets_are_few(read, monkeypatch):
    responses, survey = read(noise(np.random.default_rng(0), 8)), Survey(responses="unused")
    assert frequent.find_frequent(responses, survey)[1] == 25
    monkeypatch.setattr(frequent, "USUAL_ITEMSETS", 100)
    itemsets, min_count = frequent.find_frequent(responses, survey)
    assert min_count > 25
    assert 24 <= len(itemsets) <= 100
