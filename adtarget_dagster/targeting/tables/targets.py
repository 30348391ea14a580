"""Choosing each campaign's targets, and comparing the ways to choose them."""

from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.targeting import CHOOSER_INPUTS, Goal
from adtarget_dagster.targeting.tables.network import USER_ID, USER_KEY
from adtarget_dagster.targeting.tables.utility import CAMPAIGN, RANK, briefed


@table(
    when=briefed,
    inputs=["profiles", "links", "terms", "tfidf"],
    settings=lambda s: (s.language.source, s.seed),
    columns=[USER_KEY],
    internal=True,
)
def profile_vectors(build: Build, model: ModelSource, seed: int) -> Outcome:
    """What each user is about, from their words and their friends'. All campaigns share it."""
    from adtarget_dagster.targeting.space import fit_space

    space = fit_space(build, model, seed)
    space.save(build.folder)
    users = build.store("select user_key from profiles order by user_key")
    alike, share = float(space.homophily), float(space.from_friends.sum()) / users
    read = "as a whole" if space.reads_sentences else "word by word, since the network is large"
    return Outcome(
        summary=f"Each profile was read {read}. "
        f"Friends' texts correlate by {alike:.2f}, so friends give {share:.0%} of what is known of a user.",
        figures={"homophily": round(alike, 3), "share_from_friends": round(share, 3)},
    )


@table(
    when=briefed,
    inputs=["profiles", "terms", "briefs", "profile_vectors"],
    settings=lambda s: (s.language.source,),
    columns=[
        CAMPAIGN,
        USER_ID,
        Column("relevance", "FLOAT", "A rough chance that the user is interested; 0 if nothing speaks for it."),
    ],
    stored_columns=[
        CAMPAIGN,
        Column("scores", "FLOAT[]"),  # by user key
        Column("term_keys", "INTEGER[]"),  # of the words that reasons cite, the brief's own first
        Column("words", "VARCHAR[]"),
        Column("brief_words", "INTEGER"),
    ],
    view="targeting/relevance_view",
    view_inputs=["profiles"],
    checks={"brief_matches": "Profiles use a fair share of each brief's words."},
)
def relevance(build: Build, model: ModelSource) -> Outcome:
    """How likely each user is to care about each campaign, even if they use none of its words."""
    from adtarget_dagster.targeting.relevance import store_relevance

    return store_relevance(build, model)


@table(
    when=briefed,
    inputs=CHOOSER_INPUTS,
    settings=lambda s: ([Goal.of(each) for each in briefed(s)],),
    columns=[
        CAMPAIGN,
        RANK,
        USER_ID,
        Column("score", "DOUBLE", "Relevance, or utility; under `reach`, the relevance that the user newly covers."),
        Column("reason", "VARCHAR", "The user's matching words and interested friends."),
    ],
    checks={"enough_targets": "Each campaign has k users who match it."},
    headline=True,
)
def targets(build: Build, goals: list[Goal]) -> Outcome:
    """The k users chosen for each campaign under its objective; fewer if no more match."""
    from adtarget_dagster.targeting.chooser import store_targets

    return store_targets(build, goals)


@table(
    when=briefed,
    inputs=CHOOSER_INPUTS,
    settings=lambda s: ([Goal.of(each) for each in briefed(s)], s.seed),
    columns=[
        CAMPAIGN,
        Column("method", "VARCHAR", "`random` (the mean of 100 draws), `affinity`, `utility`, `relevance` or `reach`."),
        Column("threshold", "DOUBLE", "The affinity that counts as interested: min_affinity, or else a quantile."),
        Column("chosen", "INTEGER", "How many the method chose: k, unless fewer match."),
        Column("interested", "DOUBLE", "Users over the threshold among the k chosen and their friends."),
        Column("directly", "DOUBLE", "Those among the chosen."),
        Column("from_neighbours", "DOUBLE", "Those among their friends only."),
        Column("mean_relevance", "DOUBLE", "Of the chosen."),
        Column("relevance_reached", "DOUBLE", "The sum of relevance over the chosen and their friends."),
    ],
)
def targeting_comparison(build: Build, goals: list[Goal], seed: int) -> Outcome:
    """The paper's Table 5 and its picture of the top targets. Each yardstick flatters the methods built on it."""
    from adtarget_dagster.targeting.comparison import store_comparison

    return store_comparison(build, goals, seed)
