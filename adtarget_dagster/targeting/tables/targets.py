"""Choosing each campaign's targets, and comparing the ways to choose them."""

from typing import Any

from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.settings import Settings
from adtarget_dagster.targeting import CHOOSER_INPUTS
from adtarget_dagster.targeting.tables.network import USER_ID, USER_KEY
from adtarget_dagster.targeting.tables.utility import CAMPAIGN, RANK, briefed

_FEW_WORDS_FOUND = 0.3
_CAMPAIGNS_TOLD = 6


def _choices(settings: Settings) -> object:
    return [(each.name, each.k, each.objective, each.min_affinity, not each.seed_users) for each in briefed(settings)]


@table(
    group="targeting",
    when=briefed,
    inputs=["profiles", "links", "terms", "tfidf"],
    settings=lambda s: s.seed,
    columns=[USER_KEY],
    internal=True,
)
def profile_vectors(build: Build) -> Outcome:
    """What each user is about, from their words and their friends'. All campaigns share it."""
    from adtarget_dagster.targeting.matrices import read_counts, read_friends, read_vocabulary
    from adtarget_dagster.targeting.space import ProfileSpace

    db = build.db
    space = ProfileSpace.fit(read_counts(db), read_vocabulary(db), read_friends(db), build.settings.seed)
    space.save(build.folder)
    users = build.store("select user_key from profiles order by user_key")
    alike, share = float(space.homophily), float(space.from_friends.sum()) / users
    return Outcome(
        summary=f"Friends' texts correlate by {alike:.2f}, so friends give {share:.0%} of what is known of a user.",
        figures={"homophily": round(alike, 3), "share_from_friends": round(share, 3)},
    )


@table(
    group="targeting",
    when=briefed,
    inputs=["profiles", "terms", "briefs", "profile_vectors"],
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
def relevance(build: Build) -> Outcome:
    """How likely each user is to care about each campaign, even if they use none of its words."""
    from adtarget_dagster.targeting.matrices import read_vocabulary
    from adtarget_dagster.targeting.relevance import Scorer, as_table
    from adtarget_dagster.targeting.space import ProfileSpace

    vocabulary = read_vocabulary(build.db)
    scorer = Scorer(ProfileSpace.load(build.folder_of("profile_vectors")), vocabulary)
    briefs = build.db.execute("select campaign, words, seed_keys from briefs").fetchall()
    found = {name: scorer.of_words(words.split()) if words else scorer.of_seeds(seeds) for name, words, seeds in briefs}
    build.store(as_table(found, vocabulary))
    weak = " ".join(
        f"Profiles use {share:.0%} of the words in the brief of '{name}'; word it as your customers would."
        if words
        else f"'{name}' has no words to go by, and no seed user with a profile; the table `briefs` shows what was read."
        for name, words, _ in briefs
        if (share := found[name].words_found) < _FEW_WORDS_FOUND
    )
    return Outcome(
        summary=weak or "Profiles use the words of every brief.",
        figures={"words_found": {name: round(each.words_found, 3) for name, each in found.items()}},
        checks=[Check("brief_matches", not weak, weak)],
    )


@table(
    group="targeting",
    when=briefed,
    inputs=CHOOSER_INPUTS,
    settings=_choices,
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
def targets(build: Build) -> Outcome:
    """The k users chosen for each campaign under its objective; fewer if no more match."""
    import pyarrow as pa

    from adtarget_dagster.targeting.chooser import Chooser

    chooser, campaigns = Chooser(build.db), briefed(build.settings)
    chosen = {each.name: chooser.choose(each) for each in campaigns}
    named = [rows.append_column("campaign", pa.repeat(name, len(rows))) for name, rows in chosen.items()]
    build.store(pa.concat_tables(named))
    findings = {each.name: chooser.describe(each, len(chosen[each.name])) for each in campaigns}
    short = [each.name for each in campaigns if len(chosen[each.name]) < each.k]
    told = list(dict.fromkeys([*short, *findings]))
    more = [f"{len(told) - _CAMPAIGNS_TOLD} more campaigns are in `targets`."] * (len(told) > _CAMPAIGNS_TOLD)
    return Outcome(
        summary=" ".join([*map(findings.__getitem__, told[:_CAMPAIGNS_TOLD]), *more]),
        figures={"targets": {name: len(rows) for name, rows in chosen.items()}},
        checks=[Check("enough_targets", not short, " ".join(findings[name] for name in short))],
    )


@table(
    group="targeting",
    when=briefed,
    inputs=CHOOSER_INPUTS,
    settings=lambda s: [_choices(s), s.seed],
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
def targeting_comparison(build: Build) -> Outcome:
    """The paper's Table 5 and its picture of the top targets. Each yardstick flatters the methods built on it."""
    import pyarrow as pa

    from adtarget_dagster.targeting import plots
    from adtarget_dagster.targeting.chooser import Chooser
    from adtarget_dagster.targeting.comparison import add_up, compare, summarise

    chooser, seed, results = Chooser(build.db), build.settings.seed, {}
    graphs: dict[str, Any] = {}
    for each in briefed(build.settings):
        measures = chooser.measures(each)
        results[each.name] = list(compare(measures, chooser.friends, each.k, each.min_affinity, seed))
        if len(graphs) < plots.MOST_CAMPAIGNS and len(chosen := chooser.select(each, measures)[0]):
            graphs[each.name] = plots.target_graph(chosen, chooser.friends, seed)
    build.store(
        pa.Table.from_pylist([{"campaign": name, **row._asdict()} for name in results for row in results[name]])
    )
    if not graphs:
        return Outcome(summary="No brief matches anybody, so there is nothing to compare.")
    totals = add_up(results.values())
    return Outcome(
        summary=summarise(totals),
        plots={
            "The top targets and their links": plots.draw_targets(graphs),
            "Interested users reached by each method": plots.draw_comparison(totals),
        },
    )
