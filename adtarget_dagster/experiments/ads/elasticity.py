"""How fast an ad's results grow with its spend."""

import numpy as np
from scipy.special import softmax

from adtarget_dagster.experiments.ads.grouping import AdTests
from adtarget_dagster.experiments.budget.curves import ELASTICITY_SPREAD, USUAL_ELASTICITY, growth

_CANDIDATES = np.linspace(0.2, 0.9, 15)
_DISPERSION = 2  # days differ by more than counting noise


def elasticities(tests: AdTests) -> np.ndarray:
    """From how results varied with spend from day to day, else from how often each person saw the ad."""
    rows, count = tests.rows, len(tests.arms)
    prior = np.full(count, USUAL_ELASTICITY)
    if rows["period"].max() == 0:
        # On this curve the people reached grow with an elasticity of one over the frequency.
        sums = rows.groupby("arm")[["reach", "impressions"]].sum()
        fresh = (sums["reach"] / sums["impressions"]).where(sums["reach"] > 0).clip(0.3, 0.8)
        return np.asarray(fresh.fillna(USUAL_ELASTICITY))
    days = rows.groupby(["arm", "period"], as_index=False)[["results", "spend"]].sum().query("spend > 0")
    arm, results = days["arm"].to_numpy(), days["results"].to_numpy()
    scale = (days["spend"] / days.groupby("arm")["spend"].transform("mean")).to_numpy()
    fits = []
    for elasticity in _CANDIDATES:
        expected = growth(scale, elasticity)
        fit = np.bincount(arm, results * np.log(expected / np.bincount(arm, expected)[arm]), count)
        fits.append(fit / _DISPERSION - ((elasticity - prior) / ELASTICITY_SPREAD) ** 2 / 2)
    return np.asarray(_CANDIDATES @ softmax(fits, axis=0))
