"""Each campaign's members, and what the four groups know of them."""

from adtarget_dagster.audiences import RULES
from adtarget_dagster.audiences.configured import audience_of, has_gate, wants_audiences
from adtarget_dagster.audiences.tables.eligibility import RECENT_LOGS
from adtarget_dagster.audiences.tables.people import INTERESTS
from adtarget_dagster.build import Build, Check, Column, Outcome, required, table
from adtarget_dagster.customers import RANKER_INPUTS
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.clicks import Clicks
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.targeting import CHOOSER_INPUTS
from adtarget_dagster.warehouse.sql import query

CAMPAIGN = Column("campaign", "VARCHAR", "The campaign's name.")

_MEMBER = [
    CAMPAIGN,
    Column("rank", "INTEGER", "1 is the best."),
    Column("user_id", "VARCHAR", "The person, by their own id and not an alias."),
    Column("holdout", "BOOLEAN", "Whether they are kept from the ads, and so from the exports."),
    Column("score", "DOUBLE", "How well they fit, on the scale of the campaign's source."),
    Column("reason", "VARCHAR", "Why they were chosen."),
]
_VARIANT = Column("variant", "VARCHAR", "The ad variant whose audience they are in.")
_CLICKS = [
    Column("predicted_ctr", "DOUBLE", "Their chance of clicking the campaign's ad, if the recent logs know them."),
    Column("ecpm", "DOUBLE", "1000 × predicted_ctr × the campaign's cost_per_click."),
]


def _predicts_clicks(settings: Settings) -> bool:
    names_ad = any(campaign.ad for campaign in settings.campaigns)
    return bool(wants_audiences(settings) and names_ad and settings.clicks and settings.clicks.user)


@table(
    when=has_gate,
    inputs=["eligibility", "persons", "identities", "customers"],
    columns=[
        Column("id_key", "INTEGER", "The row's number."),
        Column("user_id", "VARCHAR", "A person's own id, or an alias."),
        Column("person", "VARCHAR", "Their own id."),
        Column("place", "INTEGER", "The first id_key of the records that are one person."),
        Column("user_key", "INTEGER", "Its row in `customers`, or -1."),
    ],
    internal=True,
)
def eligible_ids(build: Build) -> Outcome:
    """Every id of everyone who may be advertised to, numbered, so that each campaign can choose among them quickly."""
    return Outcome(summary=f"{build.store(query('audiences/eligible_ids', has=build.has)):,} ids may be chosen.")


@table(
    when=wants_audiences,
    inputs=[
        *("eligible_ids", "eligibility", "sensitive_topics", "identities", "contacts", "persons"),
        *("follows", "item_interests", "user_communities", "ad_variants"),
        "rule_removals",
        *CHOOSER_INPUTS,
        *RANKER_INPUTS,
    ],
    settings=lambda s: (
        [each.model_copy(update={"ad": {}, "cost_per_click": None, "exclude_lists": ()}) for each in s.campaigns],
        audience_of(s).sensitive,
        s.language.source if s.social else None,  # only reasons from profiles are screened here
        audience_of(s).holdout_salt,
        s.orders.horizon_days if s.orders else 0,
    ),
    columns=[*_MEMBER, _VARIANT],
    checks={"seeds_known": "Most seed users have ordered, where look-alikes are found from the orders."},
    internal=True,
)
def members(
    build: Build,
    campaigns: list[Campaign],
    sensitive: list[str],
    model: ModelSource | None,
    salt: str,
    horizon: int,
) -> Outcome:
    """The k best people for each campaign among those whom its rules allow, and which of them are held out."""
    from adtarget_dagster.audiences.choice import Selection, fillable
    from adtarget_dagster.language.sensitive import Screen

    selection = Selection(build, campaigns, Screen.of(build, sensitive, model), salt, horizon)
    return selection.store(fillable(build, campaigns))


@table(
    when=_predicts_clicks,
    inputs=["members", "identities", "ctr_model", RECENT_LOGS],
    settings=lambda s: ([each for each in s.campaigns if each.ad], required(s.clicks)),
    columns=[CAMPAIGN, _MEMBER[2], *_CLICKS],
    checks={"ads_known": "The recent logs have each campaign's ad."},
    internal=True,
)
def member_clicks(build: Build, campaigns: list[Campaign], clicks: Clicks) -> Outcome:
    """The serving model's prediction for each member whom the logs know, on their campaign's ad."""
    from adtarget_dagster.audiences.clicks import describe_unseen_ads, predict_clicks

    rows = build.store(predict_clicks(build, campaigns, clicks))
    unseen = describe_unseen_ads(build.db, campaigns, clicks)
    return Outcome(summary=f"The logs know {rows:,} members.", checks=[Check("ads_known", not unseen, unseen)])


@table(
    when=wants_audiences,
    inputs=[
        *("members", "member_clicks", "eligibility", "sensitive_topics", "identities", "customers"),
        *("follows", "item_interests", "user_communities", "ad_variants"),
    ],
    columns=lambda s: [
        *_MEMBER,
        *(INTERESTS if s.interests else []),
        *([_VARIANT] if s.survey or s.orders else []),
        *(_CLICKS if _predicts_clicks(s) else []),
    ],
)
def audiences(build: Build) -> Outcome:
    """Each campaign's eligible members, with the reason and what the other groups know of them."""
    build.store(query("audiences/audiences", has=build.has))
    campaigns, people, held_out = build.fetch_one(
        "select count(distinct campaign), count(distinct user_id), count(*) filter (holdout) from stored"
    )
    return Outcome(
        summary=f"{people:,} people are in {counted(campaigns, 'audience')}, with {held_out:,} held out.",
        figures={"people": people, "held_out": held_out},
    )


@table(
    when=wants_audiences,
    inputs=["audiences", "members", "sensitive_topics", "ad_variants", "follows", "customers", "campaign_items"],
    settings=lambda s: (s.campaigns, bool(s.social)),
    columns=[
        CAMPAIGN,
        Column("drawn_from", "VARCHAR", "Its source, in words."),
        Column("k", "BIGINT", "The people asked for."),
        Column("eligible", "BIGINT", "The people who may be advertised to, before the campaign's rules."),
        *(
            Column(name, "BIGINT", f"Those {why}, less any that an earlier rule removed.")
            for name, why in RULES.items()
        ),
        Column("left_out", "VARCHAR", "The same in words."),
        Column("members", "BIGINT", "The people found, the hold-out included."),
        Column("held_out", "BIGINT", "Those kept from the ads."),
        Column("mean_score", "DOUBLE", "The members' mean score."),
        Column(
            "expected_buyers", "DOUBLE", "The members who should buy (its items, if any) in the horizon, without ads."
        ),
        Column("expected_spend", "DOUBLE", "What the members should spend in it, for a campaign without items."),
        Column("top_community", "VARCHAR", "Their commonest community."),
        Column("top_interests", "VARCHAR[]", "Their commonest interests."),
        Column("variant", "VARCHAR", "The ad variant that most of them get."),
        Column("headline", "VARCHAR", "That variant's headline."),
        Column("predicted_ctr", "DOUBLE", "The mean over the members whom the logs know."),
        Column("ecpm", "DOUBLE", "The mean over the same members."),
        Column("members_scored", "BIGINT", "How many those are."),
        Column("baseline_rate", "DOUBLE", "The share expected to buy without ads: from the orders, else 2%."),
        Column("detectable_lift", "DOUBLE", "The least relative lift that its hold-out would find 80% of the time."),
        Column("members_needed", "BIGINT", "How many members it takes to find a lift of 20%, at its hold-out's share."),
        Column("note", "VARCHAR", "Why it has fewer than k members."),
    ],
    checks={"audiences_full": "Every campaign has its k members."},
    headline=True,
    reads_outcomes=True,
)
def campaign_plans(build: Build, campaigns: list[Campaign], has_network: bool) -> Outcome:
    """For each campaign: whom to reach, with which ad, at what expected return."""
    from adtarget_dagster.audiences.plans import describe_plan, plan_campaigns

    plans = plan_campaigns(build, campaigns, has_network)
    build.store_rows(plans)
    short = " ".join(f"{plan['campaign']}: {plan['note']}" for plan in plans if plan["note"])
    return Outcome(summary=" ".join(map(describe_plan, plans)), checks=[Check("audiences_full", not short, short)])


@table(
    when=lambda s: wants_audiences(s) and len(s.campaigns) > 1,
    inputs=["audiences"],
    columns=[
        CAMPAIGN,
        Column("other", "VARCHAR", "Another campaign."),
        Column("shared", "BIGINT", "The people in both."),
        Column("share", "DOUBLE", "Their share of the campaign's members."),
        Column("jaccard", "DOUBLE", "Their share of the people in either."),
    ],
)
def campaign_overlap(build: Build) -> Outcome:
    """The members that campaigns have in common."""
    build.store(query("audiences/campaign_overlap"))
    largest = "select campaign, other, shared, share from stored where shared > 0 order by share desc, campaign, other"
    if not (found := build.db.execute(largest).fetchone()):
        return Outcome(summary="No two campaigns share a member.")
    campaign, other, shared, share = found
    return Outcome(
        summary=f"The largest overlap: {share:.0%} of {campaign} ({shared:,}) is also in {other}. "
        "Give both a priority to keep them apart."
    )
