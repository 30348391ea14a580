import numpy as np
import pytest
from statsmodels.stats.proportion import proportions_ztest

from adtarget_dagster.stats.means import Moments, compare_means
from adtarget_dagster.stats.power import detectable_lift, people_needed
from adtarget_dagster.stats.significance import LEVELS

TRIALS = 2000


def conversions(buyers, people):
    rate = np.asarray(buyers) / people
    return Moments(np.asarray(people), rate, rate * (1 - rate), rate * (1 - rate) * (1 - 2 * rate))


def spend(random, people, rate, spread):
    """Trials of an arm whose buyers spend lognormal amounts, and the mean square of those amounts."""
    trial = np.repeat(np.arange(TRIALS), random.binomial(people, rate, TRIALS))
    amounts = random.lognormal(0, spread, len(trial))
    first, second, third = (np.bincount(trial, amounts**power, TRIALS) / people for power in (1, 2, 3))
    moments = Moments(np.asarray(people), first, second - first**2, third - 3 * first * second + 2 * first**3)
    return moments, second * people, np.bincount(trial, minlength=TRIALS)


def test_large_samples_give_the_pooled_test_and_the_usual_width():
    found = compare_means(conversions(5300, 90_000), conversions(520, 10_000), np.array(1), np.array(False))
    assert found.p_value == pytest.approx(proportions_ztest([5300, 520], [90_000, 10_000])[1], rel=0.02)
    assert found.high - found.low == pytest.approx(2 * 1.96 * np.sqrt(0.0554 / 90_000 + 0.0493 / 10_000), rel=0.03)


@pytest.mark.parametrize("sizes", [(2000, 2000), (4500, 500)])
@pytest.mark.parametrize(("rate", "lift"), [(0.002, 0), (0.002, 1), (0.02, 0.3), (0.4, 0.1)])
def test_intervals_cover_with_rare_conversions(sizes, rate, lift):
    random = np.random.default_rng(0)
    shown, held = (
        conversions(random.binomial(n, p, TRIALS), n) for n, p in zip(sizes, (rate * (1 + lift), rate), strict=True)
    )
    found = compare_means(shown, held, np.array(1), np.array(False))
    assert ((found.low <= rate * lift) & (rate * lift <= found.high)).mean() >= 0.94
    assert ((found.relative_low > lift) | (found.relative_high < lift)).mean() <= 0.06
    assert ((found.p_value < 0.05) == ((found.low > 0) | (found.high < 0))).all()


@pytest.mark.parametrize("sizes", [(2000, 2000), (4500, 500)])
@pytest.mark.parametrize(("rate", "spread", "lift"), [(0.01, 1, 0), (0.05, 2, 0), (0.05, 2, 0.3), (0.1, 1, 0.5)])
def test_intervals_cover_with_heavy_tailed_spend(sizes, rate, spread, lift):
    random = np.random.default_rng(0)
    (shown, squares, buyers), (held, more_squares, more_buyers) = (
        spend(random, n, p, spread) for n, p in zip(sizes, (rate * (1 + lift), rate), strict=True)
    )
    found = compare_means(shown, held, np.sqrt((squares + more_squares) / (buyers + more_buyers)), np.array(False))
    truth = rate * lift * np.exp(spread**2 / 2)
    assert ((found.low <= truth) & (truth <= found.high)).mean() >= 0.94


def test_a_running_test_may_be_read_every_day_and_at_its_end():
    random = np.random.default_rng(0)
    shown, held = (conversions(random.binomial(n, 0.001, (TRIALS, 90)).cumsum(axis=1), n) for n in (18_000, 2000))
    running, ordinary = (compare_means(shown, held, np.array(1), np.array(each)).p_value for each in (True, False))
    assert ((running <= LEVELS["running"]).any(axis=1) | (ordinary[:, -1] <= LEVELS["final"])).mean() <= 0.05
    assert (ordinary[:, :30] <= LEVELS["undated"]).any(axis=1).mean() <= 0.05
    assert (ordinary <= 0.05).any(axis=1).mean() > 0.2


def test_the_detectable_lift_is_found_four_times_in_five():
    random, lift = np.random.default_rng(0), detectable_lift(18_000, 2000, 0.05)
    shown, held = (
        conversions(random.binomial(n, p, TRIALS), n) for n, p in ((18_000, 0.05 * (1 + lift)), (2000, 0.05))
    )
    found = compare_means(shown, held, np.array(1), np.array(False)).p_value <= LEVELS["final"]
    assert found.mean() == pytest.approx(0.8, abs=0.03)
    assert people_needed(0.1, 0.05, lift) == pytest.approx(20_000, abs=1)
    assert detectable_lift(100, 0, 0.05) is None
