import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.rates import confint_poisson

from adtarget_dagster.stats.counts import Counts, poisson_interval


def test_tests_and_intervals_agree_with_scipy():
    counts = Counts(*np.array([[55], [40], [1500 / 3500], [3500]]))
    fisher = stats.fisher_exact([[55, 1445], [40, 1960]], alternative="greater")
    assert counts.exact_p(trials=True) == pytest.approx(2 * fisher.pvalue)
    binomial = stats.binomtest(55, 95, 1500 / 3500, alternative="greater")
    assert counts.exact_p(trials=False) == pytest.approx(2 * binomial.pvalue)
    share = stats.binomtest(55, 95).proportion_ci().low
    assert counts.ratio_interval[0] == pytest.approx(share / (1 - share) * 2000 / 1500)
    np.testing.assert_allclose(
        poisson_interval(np.array([0, 7])), confint_poisson(np.array([0, 7]), 1, method="exact-c")
    )


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_the_sequential_test_holds_when_read_after_every_result(share):
    ours = (np.random.default_rng(0).random((400, 1000)) < share).cumsum(axis=1)
    counts = Counts(ours, np.arange(1, 1001) - ours, np.array(share), np.array(1))
    assert (counts.sequential_p().min(axis=1) <= 0.05).mean() <= 0.05
