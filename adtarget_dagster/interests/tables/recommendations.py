"""What next? Each community's rules, recommendations, and how good they are."""

from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.interests.tables.shared import (
    COMMUNITY,
    GROUP,
    LEVEL,
    MATRICES,
    USER,
    classifying,
    frame,
    threads,
    uses,
)


@table(
    **GROUP,
    inputs=[*MATRICES, "user_communities"],
    settings=uses("mining"),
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
def community_rules(build: Build) -> Outcome:
    """The paper's rules, mined at each level among the users whose likeliest community it is."""
    from adtarget_dagster.interests.communities.assignment import verdicts
    from adtarget_dagster.interests.follows import load
    from adtarget_dagster.interests.rules import rule_table

    data = load(build.db)
    names, communities = verdicts(data, frame(build, "from user_communities where rank = 1"))
    rules = build.store(rule_table(data, names, communities, build.settings.interests.mining))
    return Outcome(f"The communities have {rules:,} rules.", {"rules": rules})


@table(
    **GROUP,
    inputs=[*MATRICES, "user_communities"],
    settings=lambda s: (s.seed, uses("ranker", "recommendations", "category_level", "mining")(s)),
    columns=[
        USER,
        Column("kind", "VARCHAR", "`item`, `category` or `user`."),
        Column("rank", "INTEGER", "From 1, for each user and kind."),
        Column("value", "VARCHAR", "The item, the category, or the like-minded user's id."),
        Column("score", "DOUBLE", "The chance of coming next, or the rule's confidence; for users, the cosine."),
        Column("reason", "VARCHAR", "Why, in words."),
    ],
)
def recommendations(build: Build) -> Outcome:
    """New items, new categories and like-minded users for everyone."""
    from adtarget_dagster.interests.follows import load
    from adtarget_dagster.interests.recommendations.recommender import Recommender

    data, settings = load(build.db), build.settings
    build.progress("learning to rank")
    communities = frame(build, "from user_communities where rank = 1")
    rows = Recommender(data, communities, settings.interests, settings.seed, threads(build)).table(build.progress)
    count = build.store(rows)
    return Outcome(f"{len(data.users):,} users have {count:,} recommendations.", {"recommendations": count})


@table(
    **GROUP,
    inputs=MATRICES,
    settings=classifying,
    columns=[
        LEVEL,
        Column("method", "VARCHAR", "`popularity`, `rules` (the paper's) or `default`."),
        Column("users", "BIGINT", "The users whose hidden follow would add something at this level."),
        Column("hit_rate", "DOUBLE", "The share of them for whom it is in the top 10."),
        Column("ndcg", "DOUBLE", "NDCG@10."),
    ],
    headline=True,
)
def recommendation_quality(build: Build) -> Outcome:
    """Leave-one-out quality of the recommendations at each level."""
    from adtarget_dagster.interests.evaluation import leave_one_out
    from adtarget_dagster.interests.follows import load
    from adtarget_dagster.interests.plots import quality_by_level

    known = frame(build, "from known_members")
    quality = leave_one_out(load(build.db), known, build.settings.interests, build.settings.seed, threads(build))
    if not build.store(quality) or quality["level"].min():
        return Outcome("Recommendations cannot be tested, because no user follows two items.")
    items = quality[quality["level"] == 0].set_index("method")
    summary = (
        "A hidden follow is among the top 10 for {default:.0%} of users, against {rules:.0%} by the paper's rules "
        "and {popularity:.0%} by popularity."
    ).format(**items["hit_rate"])
    figures = {f"{method}_ndcg": round(ndcg, 4) for method, ndcg in items["ndcg"].items()}
    return Outcome(summary, figures, plots={"Recommendation quality by level": quality_by_level(quality)})
