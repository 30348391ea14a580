import numpy as np
import pytest

from adtarget_dagster.stats.shrinkage import shrink


@pytest.mark.parametrize("strength", [2, 25])
def test_the_priors_strength_is_learned(strength):
    random, groups = np.random.default_rng(0), np.arange(900) // 3
    results = random.poisson(100 * random.gamma(strength, 1 / strength, 900) * random.lognormal(0, 1, 300)[groups])
    assert shrink(results, np.ones(900), groups).results[0] - results[0] == pytest.approx(strength, rel=0.3)
