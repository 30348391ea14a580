"""Everything that money could go to, each with the best evidence that there is about it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from adtarget_dagster.experiments.ads.actions import LEAVE_OFF, PAUSE
from adtarget_dagster.experiments.ads.shares import MAX_GROWTH, is_barely_shown
from adtarget_dagster.experiments.budget.curves import USUAL_ELASTICITY
from adtarget_dagster.experiments.lift.designs import SHOWN
from adtarget_dagster.experiments.reports.goals import UNKNOWN, result_name
from adtarget_dagster.experiments.reports.report import POOL
from adtarget_dagster.stats.shrinkage import shrink
from adtarget_dagster.stats.significance import Z

ADDED_BUYER, CLICK = "added buyer", "click"
MEASURED, REPORTED, PREDICTED = "measured lift", "reported results", "predicted clicks"

_MAX_AD_GROWTH = 5  # an ad may take over its ad set's money, up to this many times its own
_TEST_RESULTS = 3  # a test budget buys so many results at the usual price
_USUAL_SALES = 10  # an ad's revenue per result is drawn toward the average, as if by so many more results
_IMPRESSIONS_A_PERSON = 3
_PREDICTION_ERROR = 0.3


@dataclass(frozen=True)
class Option:
    campaign: str | None
    test: str | None = None
    variant: str | None = None
    basis: str = "none"
    result_type: str | None = None
    counted_by: str = ""
    spent: float = np.nan  # in `days`
    days: float = np.nan
    base_spend: float = 0  # the spend in `days` at which it gives `rate`
    max_spend: float = 0  # the most that it is trusted with in `days`
    rate: float = 0  # results per unit of spend
    error: float = 0  # the standard error of that
    relative_value: float = 1  # the revenue of one result, against the average of its kind
    elasticity: float = USUAL_ELASTICITY
    test_budget: float = 0  # what it needs for its worth to be learned
    is_running: bool = False  # an experiment that must go on to be decided
    reason: str = ""


def from_ads(ads: pd.DataFrame, currency: str | None) -> Iterator[Option]:
    """From rows of `variant_results`. Only what was shown to adults counts."""
    ads = ads.assign(paid=(ads["spend"] - ads["spend_on_minors"]).fillna(0).round(6))
    ads["pool"], ads["group"] = ads.groupby(POOL).ngroup(), ads.groupby(["test", *POOL]).ngroup()
    paid = ads[ads["paid"] > 0]
    if len(paid):
        rates = shrink(paid["adult_results"].to_numpy(), paid["paid"].to_numpy(), paid["pool"].to_numpy())
        figures = {"rate": rates.mean, "error": rates.mean / np.sqrt(rates.results), "usual": rates.usual}
        ads = ads.assign(**pd.DataFrame(figures, paid.index))
        ads["is_barely_shown"] = is_barely_shown(paid, rates.usual, "pool")
    of_test = ads.groupby("group")[["paid", "budget_share"]].transform("sum")
    # Ads of one ad set share its audience, so they share its curve too.
    ads["base_spend"] = (of_test["paid"] * ads["budget_share"] / of_test["budget_share"]).where(
        ads["level"] == "ad", ads["paid"]
    )
    ads["pool_results"] = ads.groupby("pool")["adult_results"].transform("sum")
    totals = ads[["revenue", "results"]].groupby(ads["pool"]).transform("sum")
    average_sales = (ads["revenue"].clip(lower=0) / totals["revenue"] * totals["results"]).where(totals["revenue"] > 0)
    ads["relative_value"] = ((average_sales + _USUAL_SALES) / (ads["results"] + _USUAL_SALES)).fillna(1)
    for ad in ads.itertuples():
        known = {
            "campaign": ad.campaign,
            "test": ad.test,
            "variant": ad.variant,
            "basis": REPORTED,
            "result_type": result_name(ad.result_type),
            "counted_by": ad.counted_by,
            "days": ad.days,
        }
        if currency and ad.currency not in (currency, UNKNOWN):
            yield Option(**known, reason=f"Its spend is in {ad.currency}, and the budget is in {currency}.")
            continue
        known["spent"] = ad.paid
        if ad.action in (PAUSE, LEAVE_OFF):
            yield Option(**known, reason=ad.reason)
        elif not ad.paid:
            yield Option(**known, reason="The report shows no spend on it.")
        elif not ad.pool_results:
            yield Option(**known, reason="No ad with its goal has a result, so nothing can be expected.")
        else:
            known |= {"rate": ad.rate, "error": ad.error, "elasticity": ad.elasticity}
            minors = " Exclude people under 18." if ad.spend_on_minors else ""
            if ad.is_barely_shown:
                yield Option(**known, test_budget=_TEST_RESULTS / ad.usual, reason=f"It has barely been shown.{minors}")
            else:
                known |= {"relative_value": ad.relative_value, "base_spend": ad.base_spend}
                max_spend = min(MAX_GROWTH * ad.base_spend, _MAX_AD_GROWTH * ad.paid)
                price = f"{ad.paid / ad.adult_results:,.2f}" if ad.adult_results else None
                past = f"Each {known['result_type']} has cost {price}." if price else "It has no result yet."
                yield Option(**known, max_spend=max_spend, reason=past + minors)


def from_experiment(rows: pd.DataFrame, reported_spend: float, *, has_value: bool) -> Option | None:
    """From one experiment's rows of `experiment_results`, if its cost is known. Its people get only the best arm."""
    arms = rows[rows["metric"] == "conversion"]
    arms = arms.assign(cost=arms["cost"].fillna(reported_spend * arms["people"] / arms["people"].sum()))
    arms = arms[(arms["cost"] > 0) & arms["added_low"].notna()]
    if arms.empty or (rows["note"].notna().any() and reported_spend):
        return None
    if rows["note"].notna().any():
        return Option(arms["experiment"].iloc[0], reason="Its split may not have been random, so its lift is not used.")
    arms = arms.assign(is_proven=arms["verdict"] == "better", rate=arms["added"] / arms["cost"])
    best, cost = arms.sort_values(["is_proven", "rate"]).iloc[-1], arms["cost"].sum()
    known = {
        "campaign": best["experiment"],
        "variant": None if best["arm"] == SHOWN else best["arm"],
        "basis": MEASURED,
        "result_type": ADDED_BUYER,
        "spent": cost,
        "days": best["days"],
    }
    revenue = rows[(rows["metric"] == "revenue") & (rows["arm"] == best["arm"])]
    if not has_value and (revenue["added_high" if best["status"] == "running" else "added"] < best["cost"]).any():
        return Option(**known, reason="It added less revenue than it cost.")
    is_running = best["status"] == "running" and best["verdict"] == "unclear"
    if not (best["is_proven"] or is_running):
        return Option(**known, reason="Its experiment shows no clear lift.")
    cost = best["cost"] * arms["people"].sum() / best["people"]  # of giving it to the people of every arm
    known |= {
        "base_spend": cost,
        "rate": max(best["rate"], 0),
        "error": (best["added_high"] - best["added_low"]) / (2 * Z * best["cost"]),
    }
    if is_running:
        return Option(**known, is_running=True, reason="Its experiment is not decided yet.")
    # More money buys dearer buyers, so it grows only once it is known to pay.
    may_lose = not has_value and (revenue["added_low"] < best["cost"]).any()
    reason = f"Each added buyer has cost {1 / best['rate']:,.2f}{', which may not pay' if may_lose else ''}."
    return Option(**known, max_spend=cost if may_lose else MAX_GROWTH * cost, reason=reason)


def from_plan(plan: Mapping, cost_per_click: float | None, *, has_cost: bool = False) -> Option:
    """From a row of `campaign_plans`."""
    name, people = plan["campaign"], plan["members"] - plan["held_out"]
    if not people:
        return Option(name, reason="It has no audience.")
    if not cost_per_click or not plan["predicted_ctr"] > 0:
        if has_cost and plan["held_out"]:
            return Option(name, reason="Its hold-out has no result yet. That takes sales data from after its upload.")
        return Option(
            name,
            reason="Nothing says what its money would buy. It needs its cost under [[experiments]] and a hold-out, "
            "its ads in the report, or cost_per_click and a predicted click rate.",
        )
    base_spend = people * _IMPRESSIONS_A_PERSON * plan["predicted_ctr"] * cost_per_click
    clicks = f"Its {people:,} people should click {plan['predicted_ctr']:.1%} of the time, at {cost_per_click:,.2f}."
    advice = " To have it judged by the buyers that it adds, give its cost under [[experiments]]."
    return Option(
        name,
        basis=PREDICTED,
        result_type=CLICK,
        counted_by=PREDICTED,
        base_spend=base_spend,
        max_spend=MAX_GROWTH * base_spend,
        rate=1 / cost_per_click,
        error=_PREDICTION_ERROR / cost_per_click,
        reason=clicks + (advice if plan["held_out"] and not has_cost else ""),
    )
