"""What next? Each community's rules, recommendations, and how good they are."""

from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.interests.tables.shared import COMMUNITY, FOLLOWS_INPUTS, LEVEL, USER, section
from adtarget_dagster.settings.interests import Grouping, Mining, RecommendationOptions


@table(
    when=lambda s: s.interests,
    inputs=[*FOLLOWS_INPUTS, "user_communities"],
    settings=lambda s: (section(s).mining,),
    columns=[
        COMMUNITY._replace(description="NULL for the users who are in none."),
        LEVEL,
        Column("antecedent", "VARCHAR[]", "Members with all these interests..."),
        Column("consequent", "VARCHAR", "...tend to have this one."),
        Column("members", "BIGINT", "The members who have both."),
        Column("support", "DOUBLE", "Their share of the community."),
        Column("confidence", "DOUBLE", "Their share of the members who have the antecedent."),
        Column("lift", "DOUBLE", "Confidence, against the consequent's share of the community."),
    ],
)
def community_rules(build: Build, mining: Mining) -> Outcome:
    """The paper's rules, mined at each level among the users whose likeliest community it is."""
    from adtarget_dagster.interests.rules import rule_table

    rules = build.store(rule_table(build.db, mining))
    return Outcome(f"The communities have {rules:,} rules.", {"rules": rules})


@table(
    when=lambda s: s.interests,
    inputs=[*FOLLOWS_INPUTS, "user_communities"],
    settings=lambda s: (section(s).only(RecommendationOptions), section(s).mining, s.seed),
    columns=[
        USER,
        Column("kind", "VARCHAR", "`item`, `category` or `user`."),
        Column("rank", "INTEGER", "From 1, for each user and kind."),
        Column("value", "VARCHAR", "The item, the category, or the like-minded user's id."),
        Column("score", "DOUBLE", "The chance of coming next, or the rule's confidence; for users, the cosine."),
        Column("reason", "VARCHAR", "Why, in words."),
    ],
)
def recommendations(build: Build, options: RecommendationOptions, mining: Mining, seed: int) -> Outcome:
    """New items, new categories and like-minded users for everyone."""
    from adtarget_dagster.interests.recommendations.recommender import store_recommendations

    users, count = store_recommendations(build, options, mining, seed), build.rows or 0
    return Outcome(f"{users:,} users have {count:,} recommendations.", {"recommendations": count})


@table(
    when=lambda s: s.interests,
    inputs=FOLLOWS_INPUTS,
    settings=lambda s: (section(s).only(Grouping), s.seed),
    columns=[
        LEVEL,
        Column("method", "VARCHAR", "`popularity`, `rules` (the paper's) or `default`."),
        Column("users", "BIGINT", "The users whose hidden follow would add something at this level."),
        Column("hit_rate", "DOUBLE", "The share of them for whom it is in the top 10."),
        Column("ndcg", "DOUBLE", "NDCG@10."),
    ],
    headline=True,
)
def recommendation_quality(build: Build, grouping: Grouping, seed: int) -> Outcome:
    """Leave-one-out quality of the recommendations at each level."""
    from adtarget_dagster.interests.recommendations.quality import store_recommendation_quality

    return store_recommendation_quality(build, grouping, seed)
