"""Each variant against its control, on results per impression and, apart, on cost per result."""

from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import ndtri

from adtarget_dagster.experiments.ads.actions import advise
from adtarget_dagster.experiments.ads.elasticity import elasticities
from adtarget_dagster.experiments.ads.grouping import AdTests
from adtarget_dagster.experiments.ads.stratified import StratifiedArms
from adtarget_dagster.experiments.reports.goals import UNKNOWN
from adtarget_dagster.stats.counts import Counts, poisson_interval
from adtarget_dagster.stats.significance import ALPHA, POWER, TYPICAL_LIFT, critical_z, holm, verdicts


@np.errstate(divide="ignore", invalid="ignore")  # a variant without results has no price
def judge(tests: AdTests, seed: int = 0) -> pd.DataFrame:
    """The rows of `variant_results`."""
    arms, is_control = tests.arms, tests.arms["is_control"].to_numpy()
    control = arms[is_control].set_index("group").loc[arms["group"]].set_index(arms.index)
    adults = tests.rows[~tests.rows["is_minor"]]
    rates, rate_p = _against_control(StratifiedArms(adults, arms["group"], "impressions"), is_control, trials=True)
    per_spend, cost_p = _against_control(StratifiedArms(adults, arms["group"], "spend"), is_control, trials=False)
    # Ads without results or a kind of result share no known goal, so none is the others' control.
    has_goal = (arms["result_type"] != UNKNOWN) | (arms.groupby("group")["results"].transform("sum") > 0)
    leads = is_control & (has_goal | control["is_named"]).to_numpy()
    results, shown, spend = arms["results"], arms["impressions"], arms["spend"].where(arms["spend"] > 0)
    fewest, most = poisson_interval(results.to_numpy())
    (rate_low, rate_high), (per_spend_low, per_spend_high) = rates.ratio_interval, per_spend.ratio_interval
    judged = arms.assign(
        control=control["variant"],
        verdict=verdicts(rate_p, rates.ahead, leads),
        cost_verdict=verdicts(cost_p, per_spend.ahead, leads),
        rate=results / shown,
        rate_low=fewest / shown,
        rate_high=most / shown,
        cost_per_result=spend / results,
        return_on_spend=arms["revenue"] / spend,
        cost_low=spend / most,
        cost_high=spend / fewest,
        results_change=results / control["results"] - 1,
        reach_change=arms["reach"] / control["reach"] - 1,
        impressions_change=shown / control["impressions"] - 1,
        rate_change=np.where(is_control & (results > 0), 0, rates.ratio - 1),
        rate_change_low=rate_low - 1,
        rate_change_high=rate_high - 1,
        cost_change=np.where(is_control & (spend * results > 0), 0, _cost_change(per_spend.ratio)),
        cost_change_low=_cost_change(per_spend_high),
        cost_change_high=_cost_change(per_spend_low),
        p_value=rate_p,
        cost_p_value=cost_p,
        elasticity=elasticities(tests),
        days=tests.days,
        note=_notes(arms, rates),
    )
    judged["impressions_needed"] = np.where(judged["verdict"] == "unclear", _impressions_needed(rates, arms), np.nan)
    return advise(judged, tests.rows, seed).replace([np.inf, -np.inf], np.nan)


def _against_control(stratified: StratifiedArms, is_control: np.ndarray, *, trials: bool) -> tuple[Counts, np.ndarray]:
    """The comparisons with their corrected p-values, which hold under daily reading.

    An ad can get there in two ways. One is the sequential test against the control. The other is the ordinary test
    against the control, backed by the sequential test against the control and all ads that cannot be told from it.
    """
    counts = stratified.against(is_control)
    alone = holm(counts.sequential_p(), stratified.groups)
    peers = stratified.against(is_control | (alone > ALPHA))
    # Doubling pays for having two ways, and leaves a test of two ads exactly the sequential test.
    backing = np.where(peers.ahead == counts.ahead, 2 * peers.sequential_p(), 1)
    backed = np.maximum(holm(counts.exact_p(trials=trials), stratified.groups), backing)
    return counts, np.minimum(alone, backed)


def _cost_change(ratio_per_spend: np.ndarray) -> np.ndarray:
    """Nothing costs 100% less than a control that has no result to put a price on."""
    return np.where(np.isfinite(ratio_per_spend), 1 / ratio_per_spend - 1, np.nan)


def _impressions_needed(counts: Counts, arms: pd.DataFrame) -> np.ndarray:
    """How many more the variant and the control each need to show their present gap in rate, if it is real."""
    shown, their_shown = counts.share * counts.exposure, (1 - counts.share) * counts.exposure
    rate, their_rate = counts.ours / shown, counts.theirs / their_shown
    comparisons = np.maximum(arms.groupby("group")["group"].transform("size").to_numpy() - 1, 1)
    z = np.full(len(arms), 3.0)
    for _ in range(4):  # the threshold grows a little with the data
        each = (rate + their_rate) * ((z + ndtri(POWER)) / (rate - their_rate)) ** 2
        information = np.maximum(TYPICAL_LIFT**2 * each * (rate + their_rate) / 4, 1)
        z = np.sqrt(critical_z(information, True) ** 2 + 2 * np.log(comparisons))
    # Solve 1 / (shown + x) + 1 / (their_shown + x) = 2 / each.
    needed = np.ceil((each - shown - their_shown + np.hypot(each, shown - their_shown)) / 2)
    return np.where((needed > 0) & (needed < 1e15), needed, np.nan)


def _notes(arms: pd.DataFrame, rates: Counts) -> list[str | None]:
    compared = rates.share * rates.exposure > 0
    is_rival = (arms["adult_impressions"] > 0) & ~arms["is_control"]
    flags = {
        "reach exceeds impressions, which cannot be": arms["reach"] > arms["impressions"],
        "more results than impressions": arms["results"] > arms["impressions"],
        "never shown": arms["impressions"] == 0,
        "compared on only the days and people that it shares with the control": (
            compared & (rates.ours < arms["results"] - 1e-6)
        ),
        "shares no day and audience with the control": is_rival & ~compared,
    }
    return ["; ".join(compress(flags, row)) or None for row in zip(*flags.values(), strict=True)]
