"""One line of a plan for each campaign: whom, with which ad, at what expected return."""

from collections.abc import Sequence
from typing import Any

from adtarget_dagster.audiences.choice import refused_campaigns
from adtarget_dagster.audiences.sensitive import describe_refusal
from adtarget_dagster.build import Build
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.warehouse.sql import query

_NO_NETWORK = (
    "No audience, since a brief is matched against profiles. Add [social], or draw from an interest or variant."
)


def plan_campaigns(build: Build, campaigns: Sequence[Campaign], has_network: bool) -> list[dict[str, Any]]:
    """Sum up `audiences`, with a row even for a campaign that has no members."""
    columns = build.db.table("audiences").columns
    totals = build.engine.fetch(query("audiences/campaign_totals", columns=columns)).to_pylist()
    by_name, refused = {row["campaign"]: row for row in totals}, refused_campaigns(build.db)
    empty: dict[str, Any] = dict.fromkeys(build.schema) | {"members": 0, "held_out": 0, "members_scored": 0}
    plans = []
    for campaign in campaigns:
        row = empty | by_name.get(campaign.name, {})
        if campaign.name in refused:
            note: str | None = describe_refusal(refused[campaign.name])
        elif campaign.has_brief and not has_network:
            note = _NO_NETWORK
        else:
            note = _shortfall(campaign, campaigns, row["members"])
        plans.append(row | {"campaign": campaign.name, "drawn_from": _source(campaign), "k": campaign.k, "note": note})
    return plans


def describe_plan(plan: dict[str, Any]) -> str:
    if not plan["members"]:
        return f"{plan['campaign']}: {plan['note']}"
    facts = [
        counted(plan["members"], "person", "people") + (f" of the {plan['k']:,} asked for" if plan["note"] else "")
    ]
    if plan["held_out"]:
        facts.append(f"{plan['held_out']:,} of them held out")
    if plan["predicted_ctr"] is not None:
        facts.append(f"predicted CTR {plan['predicted_ctr']:.1%}")
    if plan["ecpm"] is not None:
        facts.append(f"eCPM {plan['ecpm']:,.2f}")
    return f"{plan['campaign']}: {', '.join(facts)}."


def _source(campaign: Campaign) -> str:
    if campaign.community:
        return f"the community {campaign.community}"
    if campaign.interest:
        return f"people interested in {campaign.interest}"
    if campaign.variant:
        return f"the survey audience of {campaign.variant}"
    return "look-alikes of known customers" if campaign.seed_users else "profiles that match the brief"


def _shortfall(campaign: Campaign, campaigns: Sequence[Campaign], members: int) -> str | None:
    if members >= campaign.k:
        return None
    exclusive = sorted((each for each in campaigns if each.priority is not None), key=lambda each: each.priority or 0)
    rivals = ", once campaigns of higher priority have chosen" if campaign in exclusive[1:] else ""
    if not members:
        return f"Nobody eligible fits{rivals}."
    return f"Only {counted(members, 'person', 'people')} could be chosen{rivals}."
