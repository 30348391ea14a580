"""Each campaign's members, and what the four groups know of them."""

from adtarget_dagster.audiences.tables.eligibility import GROUP, RECENT_LOGS, audience_of, store_rows, wants_audiences
from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.settings import Settings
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
_INTERESTS = [
    Column("community", "VARCHAR", "Their likeliest community, unless it is sensitive."),
    Column("interests", "VARCHAR[]", "Their top three categories, or else items, none of them sensitive."),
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
    group=GROUP,
    when=wants_audiences,
    inputs=[
        *("eligibility", "sensitive_topics", "identities"),
        *("follows", "item_interests", "user_communities", "ad_variants"),
        *CHOOSER_INPUTS,
    ],
    settings=lambda s: [
        [each.model_copy(update={"ad": {}, "cost_per_click": None}) for each in s.campaigns],
        [audience_of(s).holdout_salt, audience_of(s).sensitive, bool(audience_of(s).contacts)],
    ],
    columns=[*_MEMBER, _VARIANT],
    internal=True,
)
def members(build: Build) -> Outcome:
    """The k best eligible people for each campaign, and which of them are held out."""
    from adtarget_dagster.audiences.choice import Selection, fillable
    from adtarget_dagster.audiences.identities import join_sources
    from adtarget_dagster.language.sensitive import Screen

    join_sources(build.db)
    audience = audience_of(build.settings)
    refused = build.db.execute("select campaign from sensitive_topics where kind = 'campaign'").fetchall()
    campaigns = [each for each in fillable(build.settings) if (each.name,) not in refused]
    rows = build.store(Selection(build.db, Screen(audience.sensitive), audience.holdout_salt).choose(campaigns))
    return Outcome(summary=f"{rows:,} places are filled.")


@table(
    group=GROUP,
    when=_predicts_clicks,
    inputs=["members", "identities", "ctr_model", RECENT_LOGS],
    settings=lambda s: [s.clicks.model.pin, [(each.name, each.ad, each.cost_per_click) for each in s.campaigns]],
    columns=[CAMPAIGN, _MEMBER[2], *_CLICKS],
    checks={"ads_known": "The recent logs have each campaign's ad."},
    internal=True,
)
def member_clicks(build: Build) -> Outcome:
    """The serving model's prediction for each member whom the logs know, on their campaign's ad."""
    from adtarget_dagster.audiences.clicks import describe_unseen_ads, predict_clicks
    from adtarget_dagster.audiences.identities import join_sources
    from adtarget_dagster.clicks.logs.layout import Layout

    join_sources(build.db)
    campaigns, layout = [each for each in build.settings.campaigns if each.ad], Layout.of(build.settings.clicks)
    model = build.folder_of("ctr_model", build.settings.clicks.model.pin)
    scored = predict_clicks(build.db, campaigns, model, layout)
    rows = build.store(f"from {scored} order by campaign, user_id")
    unseen = describe_unseen_ads(build.db, campaigns, layout)
    return Outcome(summary=f"The logs know {rows:,} members.", checks=[Check("ads_known", not unseen, unseen)])


@table(
    group=GROUP,
    when=wants_audiences,
    inputs=[
        *("members", "member_clicks", "eligibility", "sensitive_topics", "identities"),
        *("follows", "item_interests", "user_communities", "ad_variants"),
    ],
    columns=lambda s: [
        *_MEMBER,
        *(_INTERESTS if s.interests else []),
        *([_VARIANT] if s.survey else []),
        *(_CLICKS if _predicts_clicks(s) else []),
    ],
)
def audiences(build: Build) -> Outcome:
    """Each campaign's eligible members, with the reason and what the other groups know of them."""
    from adtarget_dagster.audiences.identities import join_sources

    join_sources(build.db)
    steps = ["member_ids", "member_communities", "member_interests"] if build.has("follows") else []
    for step in steps + ["member_variants"] * build.has("ad_variants"):
        build.db.execute(f"drop view if exists {step}")
        build.engine.stage(step, query(f"audiences/{step}"))
    build.store(query("audiences/audiences"))
    counts = "select count(distinct campaign), count(distinct user_id), count(*) filter (holdout) from stored"
    [(campaigns, people, held_out)] = build.db.execute(counts).fetchall()
    return Outcome(
        summary=f"{people:,} people are in {campaigns} audience{'s' * (campaigns != 1)}, with {held_out:,} held out.",
        figures={"people": people, "held_out": held_out},
    )


@table(
    group=GROUP,
    when=wants_audiences,
    inputs=["audiences", "sensitive_topics", "ad_variants", "follows"],
    settings=lambda s: [s.campaigns, bool(s.social)],
    columns=[
        CAMPAIGN,
        Column("drawn_from", "VARCHAR", "Its source, in words."),
        Column("k", "BIGINT", "The people asked for."),
        Column("members", "BIGINT", "The people found, the hold-out included."),
        Column("held_out", "BIGINT", "Those kept from the ads."),
        Column("mean_score", "DOUBLE", "The members' mean score."),
        Column("top_community", "VARCHAR", "Their commonest community."),
        Column("top_interests", "VARCHAR[]", "Their commonest interests."),
        Column("variant", "VARCHAR", "The ad variant that most of them get."),
        Column("headline", "VARCHAR", "That variant's headline."),
        Column("predicted_ctr", "DOUBLE", "The mean over the members whom the logs know."),
        Column("ecpm", "DOUBLE", "The mean over the same members."),
        Column("members_scored", "BIGINT", "How many those are."),
        Column("note", "VARCHAR", "Why it has fewer than k members."),
    ],
    checks={"audiences_full": "Every campaign has its k members."},
    headline=True,
)
def campaign_plans(build: Build) -> Outcome:
    """For each campaign: whom to reach, with which ad, at what expected return."""
    from adtarget_dagster.audiences.identities import join_sources
    from adtarget_dagster.audiences.plans import describe_plan, plan_campaigns

    join_sources(build.db)
    plans = plan_campaigns(build.db, build.settings)
    store_rows(build, plans)
    short = " ".join(f"{plan['campaign']}: {plan['note']}" for plan in plans if plan["note"])
    return Outcome(summary=" ".join(map(describe_plan, plans)), checks=[Check("audiences_full", not short, short)])


@table(
    group=GROUP,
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
