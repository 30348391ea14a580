"""One line of a plan for each campaign: whom, with which ad, at what expected return."""

from collections.abc import Sequence
from typing import Any

from adtarget_dagster.audiences import RULES
from adtarget_dagster.audiences.choice import has_source
from adtarget_dagster.audiences.pool import read_counts
from adtarget_dagster.audiences.sensitive import describe_refusal, refused_campaigns
from adtarget_dagster.build import Build
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.stats.power import WORTHWHILE_LIFT, detectable_lift, people_needed
from adtarget_dagster.warehouse.sql import query

_ASSUMED_RATE = 0.02
_NO_SOURCE = (
    "No audience, since a brief is matched against profiles or, if it is text, against the names of items. "
    "Add [social] or [orders], or draw from an interest or variant."
)
_NO_ITEMS = "No audience, since the brief matches the name of no item that a customer has bought. Name some in `items`."


def plan_campaigns(build: Build, campaigns: Sequence[Campaign], has_network: bool) -> list[dict[str, Any]]:
    """Sum up `audiences`, with a row even for a campaign that has no members."""
    columns = build.db.table("audiences").columns
    has_orders, refused, counts = build.has("customers"), refused_campaigns(build.db), read_counts(build)
    from_orders = [each for each in campaigns if has_orders and each.uses_orders(has_network)]
    about_items = [each.name for each in from_orders if each.is_about_items]
    kinds = {"about_items": about_items, "only_items": len(about_items) == len(campaigns)}
    totals = query("audiences/campaign_totals", columns=columns, has=build.has, **kinds)
    by_name = {row["campaign"]: row for row in build.engine.fetch(totals).to_pylist()}
    items = dict(build.engine.fetch_rows(query("audiences/item_counts"))) if about_items else {}
    empty: dict[str, Any] = dict.fromkeys(build.schema) | {"members": 0, "held_out": 0, "members_scored": 0}
    plans = []
    for campaign in campaigns:
        row = empty | by_name.get(campaign.name, {}) | counts.get(campaign.name, {})
        row["left_out"] = ", ".join(f"{row[rule]:,} {why}" for rule, why in RULES.items() if row[rule]) or None
        if campaign.holdout:
            row["baseline_rate"] = rate = (
                row["expected_buyers"] / row["members"] if row["expected_buyers"] else _ASSUMED_RATE
            )
            row["detectable_lift"] = detectable_lift(row["members"] - row["held_out"], row["held_out"], rate)
            row["members_needed"] = people_needed(campaign.holdout, rate)
        if campaign.name in refused:
            note: str | None = describe_refusal(refused[campaign.name])
        elif not has_source(campaign, has_network, has_orders):
            note = _NO_SOURCE
        elif campaign.name in about_items and campaign.name not in items:
            note = _NO_ITEMS
        else:
            note = _shortfall(campaign, row)
        source = (
            _source_in_orders(campaign, items.get(campaign.name, 0)) if campaign in from_orders else _source(campaign)
        )
        plans.append(row | {"campaign": campaign.name, "drawn_from": source, "k": campaign.k, "note": note})
    return plans


def describe_plan(plan: dict[str, Any]) -> str:
    if not plan["members"]:
        return f"{plan['campaign']}: {plan['note']}"
    facts = [
        counted(plan["members"], "person", "people") + (f" of the {plan['k']:,} asked for" if plan["note"] else "")
    ]
    if plan["held_out"]:
        facts.append(f"{plan['held_out']:,} of them held out")
    if plan["expected_buyers"] is not None:
        facts.append(f"about {plan['expected_buyers']:,.0f} likely to buy even without ads")
    if plan["predicted_ctr"] is not None:
        facts.append(f"predicted CTR {plan['predicted_ctr']:.2%}")
    if plan["ecpm"] is not None:
        facts.append(f"eCPM {plan['ecpm']:,.2f}")
    return f"{plan['campaign']}: {', '.join(facts)}.{_describe_power(plan)}"


def _describe_power(plan: dict[str, Any]) -> str:
    if not (lift := plan["detectable_lift"]):
        return ""
    assumed = "" if plan["expected_buyers"] else f", if {_ASSUMED_RATE:.0%} buy anyway"
    told = f" The hold-out can show a lift of {lift:.0%} or more{assumed}"
    if lift > WORTHWHILE_LIFT and plan["members_needed"]:
        told += f"; {WORTHWHILE_LIFT:.0%} takes {plan['members_needed']:,} members"
    return told + "."


def _source(campaign: Campaign) -> str:
    if campaign.community:
        return f"the community {campaign.community}"
    if campaign.interest:
        return f"people interested in {campaign.interest}"
    if campaign.variant:
        return f"the survey audience of {campaign.variant}"
    return "look-alikes of known customers" if campaign.seed_users else "profiles that match the brief"


def _source_in_orders(campaign: Campaign, items: int) -> str:
    if not campaign.is_about_items:
        return "customers who buy as the seed users do" if campaign.seed_users else "the most valuable customers"
    if campaign.items and len(campaign.items) <= 3:
        what = ", ".join(campaign.items)
    else:
        what = counted(items, "item") if campaign.items else f"the brief's {counted(items, 'item')}"
    return f"the likeliest {'first-time buyers' if campaign.prospects else 'buyers'} of {what}"


def _shortfall(campaign: Campaign, plan: dict[str, Any]) -> str | None:
    if plan["members"] >= campaign.k:
        return None
    found = (
        f"Only {counted(plan['members'], 'person', 'people')} could be chosen"
        if plan["members"]
        else "Nobody eligible fits"
    )
    return f"{found}. Its rules left out {plan['left_out']}." if plan["left_out"] else f"{found}."
