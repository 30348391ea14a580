"""What to do with each ad, why, and its share of the next budget."""

from typing import Any

import numpy as np
import pandas as pd

from adtarget_dagster.experiments.ads.grouping import first_by
from adtarget_dagster.experiments.ads.shares import chance_cheapest, is_barely_shown, split_budget
from adtarget_dagster.experiments.ads.stratified import StratifiedArms
from adtarget_dagster.stats.shrinkage import shrink
from adtarget_dagster.stats.significance import ALPHA

SCALE, KEEP_TESTING, PAUSE = "scale", "keep testing", "pause"
RUN_AGAIN, LEAVE_OFF = "run again", "leave off"

_MAX_RELATIVE_COST = 1.5  # an audience of its own is worth keeping until it costs this many times the report's average
_NO_BUDGET = 0.005
_GIVE_UP_RESULTS = 15  # an ad without a result is given up once its spend would have bought so many elsewhere
_FEW_SALES = 5  # the revenue of fewer results says nothing


def advise(arms: pd.DataFrame, rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Add action, reason, chance_cheapest and budget_share. Only what was shown to adults counts."""
    has_spend = bool(arms["spend"].gt(0).any())
    rows = rows.assign(results=rows["adult_results"], paid=rows["adult_impressions"])
    if has_spend:
        rows["paid"] = rows["spend"] - rows["spend_on_minors"]
    else:
        rows["period"] = rows["stratum"]
    paid = rows.groupby("arm")["paid"].sum()
    # Where nothing runs any more, the question is what to run again, so all the ads compete.
    is_out = arms["is_off"] & ~arms["is_off"].all()
    ads = arms.assign(paid=paid)[(paid > 1e-9) & ~is_out]
    if len(ads):
        ads = _compare_with_leaders(ads, StratifiedArms(rows, arms["group"], "paid"), seed)
    arms = arms.join(ads[ads.columns.difference(arms.columns)]).assign(is_paid=paid > 1e-9, is_out=is_out)
    advice = [_advice(ad, has_spend) for ad in arms.itertuples()]
    arms[["action", "reason"]] = advice
    if not has_spend:
        return arms.assign(chance_cheapest=np.nan, budget_share=np.nan)
    shares = arms.reindex(columns=["chance_cheapest", "budget_share"]).fillna({"budget_share": 0})
    return arms.assign(**shares)


def _compare_with_leaders(ads: pd.DataFrame, stratified: StratifiedArms, seed: int) -> pd.DataFrame:
    groups = ads["group"].to_numpy()
    rates = shrink(ads["adult_results"].to_numpy(), ads["paid"].to_numpy(), groups)
    ads = ads.assign(is_barely_shown=is_barely_shown(ads, rates.usual, "group"), expected=rates.mean)
    ads["is_leader"] = first_by(ads.assign(is_shown=~ads["is_barely_shown"]), "group", ["is_shown", "expected"])
    leader = ads[ads["is_leader"]].set_index("group").loc[groups].set_index(ads.index)
    arms = np.arange(len(stratified.groups))
    to_leader, to_rest = (
        stratified.against(np.isin(arms, ads.index[ads["is_leader"]])),
        stratified.against(np.isin(arms, ads.index)),
    )
    # The leader was picked for its figures, so it pays for every ad that might have been.
    size = ads.groupby("group")["group"].transform("size")
    threshold = ALPHA / np.maximum(size - 1, 1)
    costs_more = (to_leader.sequential_p()[ads.index] <= threshold) & ~to_leader.ahead[ads.index]
    pool = ads.groupby("budget_pool")[["adult_results", "paid"]].transform("sum")
    is_far = (ads["level"] == "ad") | (pool["adult_results"] / pool["paid"] >= _MAX_RELATIVE_COST * ads["expected"])
    has_failed = (ads["adult_results"] == 0) & (ads["paid"] * pool["adult_results"] / pool["paid"] >= _GIVE_UP_RESULTS)
    earns_more = (ads["adult_revenue"] / ads["paid"] > leader["adult_revenue"] / leader["paid"]) & (
        ads["adult_results"] >= _FEW_SALES
    )
    ads = ads.assign(
        has_failed=has_failed,
        earns_more=earns_more,
        is_outearned=earns_more.groupby(groups).transform("any"),
        leader=leader["variant"],
        rivals=size - 1,
        group_results=ads.groupby("group")["adult_results"].transform("sum"),
        costs_more=costs_more,
        is_beaten=costs_more & is_far & ~earns_more,
        is_proven=(to_rest.sequential_p()[ads.index] <= threshold) & to_rest.ahead[ads.index],
        to_leader=to_leader.ratio[ads.index],
        to_rest=to_rest.ratio[ads.index],
        chance_cheapest=chance_cheapest(groups, rates, seed),
    )
    ads["test_share"] = split_budget(ads, rates)
    # Nothing here shows that one audience deserves another's money, so each test keeps its part of the spend.
    amounts = ads["test_share"] * ads.groupby("group")["paid"].transform("sum") * ~has_failed
    return ads.assign(budget_share=amounts / amounts.groupby(ads["budget_pool"]).transform("sum"))


def _advice(ad: Any, has_spend: bool) -> tuple[str, str]:
    if ad.is_out:
        again = " It clearly did better than the control, so consider running it again."
        is_better = (ad.cost_verdict if has_spend else ad.verdict) == "better"
        return LEAVE_OFF, f"It is not running.{again if is_better else ''}"
    action, reason = _if_running(ad, has_spend)
    if ad.is_off:
        return {SCALE: RUN_AGAIN, PAUSE: LEAVE_OFF}.get(action, action), f"It is not running. {reason}"
    return action, reason


def _if_running(ad: Any, has_spend: bool) -> tuple[str, str]:
    if ad.impressions and not ad.adult_impressions:
        return PAUSE, "It was shown only to people under 18."
    if not ad.is_paid:
        return KEEP_TESTING, "Nothing has been spent on it yet." if ad.impressions else "It has not been shown yet."
    action, reason = _by_performance(ad, has_spend)
    if ad.adult_impressions < ad.impressions and action != PAUSE:
        reason += " Exclude people under 18, who saw it too."
    return action, reason


def _by_performance(ad: Any, has_spend: bool) -> tuple[str, str]:
    better, worse = ("costs less per result", "costs more per result")
    if not has_spend:
        better, worse = "gets more results per impression", "gets fewer results per impression"
    if ad.has_failed:
        return PAUSE, f"It has no result, where the report's average would have given it {_GIVE_UP_RESULTS} or more."
    beats_control = (ad.cost_verdict if has_spend else ad.verdict) == "better"
    if not (ad.rivals or beats_control):
        return KEEP_TESTING, "Its test has no other ad that could take its budget."
    if not ad.group_results:
        return KEEP_TESTING, "No ad in its test has a result yet."
    if ad.is_barely_shown:
        return KEEP_TESTING, "It has barely been shown, so it gets only a small test budget."
    if ad.earns_more:
        return KEEP_TESTING, f"Its results look dearer than those of “{ad.leader}”, but it earns more for its spend."
    if ad.is_leader and ad.is_outearned:
        return KEEP_TESTING, "Its results look the cheapest in its test, but another ad earns more for its spend."
    if ad.is_leader and ad.is_proven:
        return SCALE, f"It clearly {better} than the rest of its test{_gap(ad.to_rest, has_spend)}."
    if ad.is_leader and beats_control:
        return SCALE, f"It leads its test, and clearly {better} than the control."
    if ad.is_leader:
        return KEEP_TESTING, "It leads its test, but that may still be chance."
    if ad.costs_more:
        reason = f"It clearly {worse} than “{ad.leader}”{_gap(ad.to_leader, has_spend)}"
        return (PAUSE, f"{reason}.") if ad.is_beaten else (KEEP_TESTING, f"{reason}, but may reach other people.")
    if ad.test_share < _NO_BUDGET:
        return PAUSE, f"It probably {worse} than “{ad.leader}”. That is not proven, but finding out is not worth it."
    return KEEP_TESTING, f"It cannot yet be told from the leader, “{ad.leader}”."


def _gap(ratio: float, has_spend: bool) -> str:
    return f" ({(1 / ratio if has_spend else ratio) - 1:+.0%})" if 0 < ratio < np.inf else ""
