"""Each variant against its control, on results per impression and, apart, on cost per result."""

from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import betainc, betaincinv, ndtri
from scipy.stats import hypergeom
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.rates import confint_poisson

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.reports.goals import UNKNOWN
from adtarget_dagster.experiments.reports.report import POOL
from adtarget_dagster.inputs.headers import nearest, normalise

Numbers = np.ndarray

ALPHA = 0.05
POWER = 0.8
EXPLORE = 0.2  # the share of the budget that keeps every variant running
DRAWS = 20_000


def judge(variants: pd.DataFrame, control: str | None = None, seed: int = 0) -> pd.DataFrame:
    """Add the verdicts to `Report.variants`. Each kind of result and currency is a test with a control of its own."""
    named = _find_control(variants, control) if control else None
    with np.errstate(divide="ignore", invalid="ignore"):  # a variant without results has no price
        pools = [_judge_pool(pool, named, seed) for _, pool in variants.groupby(POOL, sort=False)]
    return pd.concat(pools, ignore_index=True).replace([np.inf, -np.inf], np.nan)


def holm(p_values: Numbers) -> Numbers:
    """Holm's step-down correction. NaN marks a test that was not made."""
    adjusted, made = p_values.copy(), ~np.isnan(p_values)
    if made.any():
        adjusted[made] = multipletests(p_values[made], method="holm")[1]
    return adjusted


def _find_control(variants: pd.DataFrame, control: str) -> str:
    names = list(variants["variant"])
    for spelling in (str, normalise):
        if found := [name for name in names if spelling(name) == spelling(control)]:
            return str(found[0])
    close = nearest(control, names)
    remedy = f"Did you mean '{close}'?" if close else f"It has: {', '.join(list(dict.fromkeys(names))[:10])}."
    raise UserError(f"control = '{control}' under [ad_results] is not in the report. {remedy}")


def _judge_pool(pool: pd.DataFrame, named: str | None, seed: int) -> pd.DataFrame:
    results, shown, spend, reach = (pool[name].to_numpy(float) for name in ("results", "impressions", "spend", "reach"))
    is_named = (pool["variant"] == named).to_numpy()
    control = int(is_named.argmax() if is_named.any() else shown.argmax())
    is_control = np.arange(len(pool)) == control
    rate, cost = results / shown, np.where((spend > 0) & (results > 0), spend / results, np.nan)

    rate_p, rate_low, rate_high = _compare(results, shown, control)
    # Each impression gives a result or none, unless the results outnumber them, as engagements can.
    binomial = (results <= shown) & (results[control] <= shown[control]) & ~np.isnan(rate_p)
    rate_p[binomial] = _fisher_two_sided(results[binomial], shown[binomial], results[control], shown[control])
    cost_p, yield_low, yield_high = _compare(results, spend, control)
    rate_p, cost_p = holm(rate_p), holm(cost_p)
    verdict = _verdicts(rate_p, rate > rate[control], is_control)
    cost_verdict = _verdicts(cost_p, results / spend > results[control] / spend[control], is_control)
    if pool["result_type"].iloc[0] == UNKNOWN and not results.any() and not is_named.any():
        verdict[:] = cost_verdict[:] = "unclear"  # ads without results, which share no known goal
    fewest, most = confint_poisson(results, 1, method="exact-c", alpha=ALPHA)
    cheapest, budget = _split_budget(results, spend, seed)
    needed = _impressions_needed(rate, shown, control, int(np.isfinite(rate_p).sum()) or 1)
    return pool.assign(
        control=pool["variant"].iloc[control],
        verdict=verdict,
        cost_verdict=cost_verdict,
        rate=rate,
        rate_low=fewest / shown,
        rate_high=most / shown,
        cost_per_result=cost,
        cost_low=np.where(spend > 0, spend / most, np.nan),
        cost_high=np.where(spend > 0, spend / fewest, np.nan),
        results_change=results / results[control] - 1,
        reach_change=reach / reach[control] - 1,
        impressions_change=shown / shown[control] - 1,
        rate_change=rate / rate[control] - 1,
        rate_change_low=rate_low - 1,
        rate_change_high=rate_high - 1,
        cost_change=cost / cost[control] - 1,
        cost_change_low=np.where(np.isfinite(yield_high), 1 / yield_high - 1, np.nan),
        cost_change_high=1 / yield_low - 1,
        p_value=rate_p,
        cost_p_value=cost_p,
        chance_cheapest=cheapest,
        budget_share=budget,
        impressions_needed=np.where(verdict == "unclear", needed, np.nan),
        note=_notes(pool),
    )


def _compare(results: Numbers, exposure: Numbers, control: int) -> tuple[Numbers, Numbers, Numbers]:
    """The exact test of two Poisson rates, and the ends of their ratio's interval.

    If the rates are equal, each result falls to the variant with the chance that is its share of the exposure.
    """
    theirs, share = results[control], exposure / (exposure + exposure[control])
    at_least = np.where(results > 0, betainc(results, theirs + 1, share), 1)
    at_most = np.where(theirs > 0, betainc(theirs, results + 1, 1 - share), 1)
    low = np.where(results > 0, betaincinv(results, theirs + 1, ALPHA / 2), 0)
    high = np.where(theirs > 0, betaincinv(results + 1, theirs, 1 - ALPHA / 2), 1)
    tested = np.where((exposure > 0) & (exposure[control] > 0), 1, np.nan)
    tested[control] = np.nan
    scale = tested * (1 - share) / share
    return tested * (2 * np.minimum(at_least, at_most)).clip(max=1), scale * low / (1 - low), scale * high / (1 - high)


def _fisher_two_sided(results: Numbers, shown: Numbers, control_results: float, control_shown: float) -> Numbers:
    ours, theirs = results.round(), round(control_results)  # Google credits parts of a conversion
    shares = hypergeom(shown + control_shown, ours + theirs, shown)
    return (2 * np.minimum(shares.sf(ours - 1), shares.cdf(ours))).clip(max=1)


def _verdicts(p_values: Numbers, ahead: np.ndarray, is_control: np.ndarray) -> np.ndarray:
    return np.select([is_control, ~(p_values <= ALPHA), ahead], ["control", "unclear", "better"], "worse")


def _split_budget(results: Numbers, spend: Numbers, seed: int) -> tuple[Numbers, Numbers]:
    """Each variant's chance of being the cheapest, and a budget that mostly follows it."""
    chance, budget = np.full((2, len(results)), np.nan)
    paid = spend > 0
    if not results[paid].any():
        return chance, budget
    # Each starts from one result at the average price, so that a few lucky cents prove nothing.
    counts, costs = results[paid] + 1, spend[paid] + spend[paid].sum() / results[paid].sum()
    random = np.random.default_rng(seed)
    batches = (random.gamma(counts, 1 / costs, (100, len(counts))).argmax(axis=1) for _ in range(DRAWS // 100))
    chance[paid] = np.bincount(np.concatenate(list(batches)), minlength=len(counts)) / DRAWS
    budget[paid] = (1 - EXPLORE) * chance[paid] + EXPLORE * (counts / costs) / (counts / costs).sum()
    return chance, budget


def _impressions_needed(rate: Numbers, shown: Numbers, control: int, comparisons: int) -> Numbers:
    """How many more the variant and the control each need to show their present gap in rate, if it is real."""
    variance = np.where(rate < 1, rate * (1 - rate), rate)
    allowed = ((rate - rate[control]) / (ndtri(1 - ALPHA / 2 / comparisons) + ndtri(POWER))) ** 2
    # Solve variance / (shown + x) + variance[control] / (shown[control] + x) = allowed.
    linear = allowed * (shown + shown[control]) - variance - variance[control]
    constant = allowed * shown * shown[control] - variance * shown[control] - variance[control] * shown
    more = (np.sqrt(linear**2 - 4 * allowed * constant) - linear) / (2 * allowed)
    # With next to no results a variance of 0 promises too much: it takes about five expected ones to tell.
    least = 5 / np.maximum(rate, rate[control]) - np.minimum(shown, shown[control])
    needed: Numbers = np.ceil(np.maximum(more, least))
    return np.where((needed > 0) & (needed < 1e15), needed, np.nan)


def _notes(pool: pd.DataFrame) -> list[str | None]:
    flags = {
        "reach exceeds impressions, which cannot be": pool["reach"] > pool["impressions"],
        "more results than impressions": pool["results"] > pool["impressions"],
        "never shown": pool["impressions"] == 0,
    }
    return ["; ".join(compress(flags, row)) or None for row in zip(*flags.values(), strict=True)]
