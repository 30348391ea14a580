import numpy as np
from statsmodels.stats.multitest import multipletests

from adtarget_dagster.stats.significance import holm


def test_holms_correction_agrees_with_statsmodels():
    p_values, families = np.random.default_rng(0).random(30) ** 3, np.arange(30) % 3
    np.testing.assert_allclose(holm(p_values, families)[::3], multipletests(p_values[::3], method="holm")[1])
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03]), [0.06, np.nan, 0.03, 0.06])
