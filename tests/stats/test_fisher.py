import numpy as np
from scipy import stats

from adtarget_dagster.stats.fisher import fisher_p


def test_fishers_test_agrees_with_scipy():
    random = np.random.default_rng(0)
    total = random.choice([1, 5, 40, 900, 3_000_000], 300)
    first, second = random.integers(0, total + 1, (2, 300))
    lowest, highest = np.maximum(first + second - total, 0), np.minimum(first, second)
    both = (first * second / total + random.normal(0, 0.6, 300) * total**0.5).round().clip(lowest, highest)
    expected = stats.hypergeom.sf(both - 1, total, first, second)
    np.testing.assert_allclose(fisher_p(both, first, second, total), expected, rtol=1e-5, atol=1e-200)
