"""The budget's table, from the tables of results, and the plan in words."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.budget.options import ADDED_BUYER, Option, from_ads, from_experiment, from_plan
from adtarget_dagster.experiments.budget.plan import plan_budget
from adtarget_dagster.experiments.plots import budget_bars
from adtarget_dagster.experiments.reports.goals import UNKNOWN, result_name
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.experiments import Budget

_ADDITIVE = ["amount", "usual_spend", "expected_results", "expected_low", "expected_high"]


def build_plan(build: Build, budget: Budget, costs_per_click: Mapping[str, float | None], costed: list[str]) -> Outcome:
    """Measured lift goes before reported results, and those before predicted clicks."""
    ads, results, plans = (
        build.db.table(name).to_arrow_table().to_pandas() if build.has(name) else pd.DataFrame()
        for name in ("variant_results", "experiment_results", "campaign_plans")
    )
    reported = list(from_ads(ads, _currency(ads, budget))) if len(ads) else []
    has_value = ADDED_BUYER in map(result_name, budget.values)
    measured, their_ads = [], {}
    for name, rows in results.groupby("experiment", sort=False) if len(results) else ():
        own = [ad for ad in reported if _is_of(ad, name)]
        if option := from_experiment(rows, np.nansum([ad.spent for ad in own]), has_value=has_value):
            if own and not any(ad.base_spend for ad in own):
                option = replace(option, max_spend=0, is_running=False, reason="None of its ads should get money.")
            measured.append(option)
            their_ads[name], reported = own, [ad for ad in reported if not _is_of(ad, name)]
    predicted = [
        from_plan(plan, costs_per_click[plan["campaign"]], has_cost=plan["campaign"] in costed)
        for plan in plans.to_dict("records")
        if not any(_is_of(option, plan["campaign"]) for option in measured + reported)
    ]
    if not (options := measured + reported + predicted):
        raise UserError("[budget] has nothing to plan for. Add [ad_results], a campaign, or an experiment's `cost`.")
    plan = plan_budget(options, budget)
    plan = pd.concat(
        [_among_ads(plan.iloc[[row]], their_ads[each.campaign]) for row, each in enumerate(measured)]
        + [plan[len(measured) :]]
    )
    plan = plan.sort_values("amount", ascending=False, kind="stable", ignore_index=True)
    build.store(plan[list(build.schema)])
    plan["label"] = [
        ": ".join(filter(pd.notna, names)) for names in zip(plan["campaign"], plan["variant"], strict=True)
    ]
    return Outcome(
        summary=_describe(plan, budget.total),
        figures={"planned": round(plan["amount"].sum(), 2), "unspent": round(budget.total - plan["amount"].sum(), 2)},
        plots={"The plan beside the spend so far": budget_bars(plan)} if plan["amount"].any() else {},
    )


def _is_of(option: Option, campaign: object) -> bool:
    return isinstance(option.campaign, str) and normalise(option.campaign) == normalise(str(campaign))


def _currency(ads: pd.DataFrame, budget: Budget) -> str | None:
    spend = ads[ads["currency"] != UNKNOWN].groupby("currency")["spend"].sum()
    if budget.currency:
        return budget.currency.upper()
    return str(spend.idxmax()) if len(spend) else None


def _among_ads(campaign: pd.DataFrame, ads: list[Option]) -> pd.DataFrame:
    """A measured campaign's row, shared out among its ads as their own results suggest."""
    if not ads:
        return campaign
    own = pd.DataFrame(ads)
    rows = pd.concat([campaign] * len(own), ignore_index=True).assign(test=own["test"], variant=own["variant"])
    rows[_ADDITIVE] = rows[_ADDITIVE].mul(own["base_spend"] / max(own["base_spend"].sum(), 1e-9), axis=0)
    return rows.assign(
        amount=np.floor(rows["amount"] * 100) / 100, reason=rows["reason"].where(own["base_spend"] > 0, own["reason"])
    )


def _describe(plan: pd.DataFrame, total: float) -> str:
    funded = plan[plan["amount"] > 0]
    if funded.empty:
        return f"Nothing is known to be worth any of the {total:,.0f}. The table gives each reason."
    spent, top = funded["amount"].sum(), funded.iloc[0]
    kinds = funded.groupby("result_type", sort=False)["expected_results"].sum()
    expected = ", ".join(counted(round(count), str(kind)) for kind, count in kinds.items())
    sentences = [
        f"Spend {spent:,.0f} of {total:,.0f}, for about {expected}.",
        f"The most, {top['amount']:,.0f}, goes to “{top['label']}”, on {top['basis']}.",
    ]
    if total - spent > 0.01 * total:
        sentences.append(f"Keep {total - spent:,.0f}: nothing seen so far shows that it would be well spent.")
    return " ".join(sentences)
