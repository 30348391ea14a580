"""The campaigns' briefs, and the targeting paper's measures of each user."""

from datetime import date

from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.social import Web
from adtarget_dagster.targeting import NORMS_FILE, NORMS_SCHEMA, Brief
from adtarget_dagster.targeting.tables.network import USER_ID, USER_KEY, refresh_day
from adtarget_dagster.warehouse.sql import query

CAMPAIGN = Column("campaign", "VARCHAR", "The campaign's name.")
RANK = Column("rank", "INTEGER", "From 1, within the campaign. Ties break by user id.")
_AFFINITY = Column("affinity", "DOUBLE", "The cosine of the user's and the brief's TF-IDF weights.")
_MEASURES = [
    _AFFINITY,
    Column("centrality", "DOUBLE", "The mean affinity of the user's friends; 0 without any."),
    Column("utility", "DOUBLE", "alpha * affinity + (1 - alpha) * centrality."),
]
_TEXT = Column("text", "VARCHAR", "The brief as given, read or fetched; NULL for a look-alike.")
_PROBLEMS = Column("page_problems", "VARCHAR", "Each page of the brand's site that could not be fetched, and why.")


def briefed(settings: Settings) -> list[Campaign]:
    """The campaigns whose people are chosen from the social network."""
    return [each for each in settings.campaigns if settings.social and each.has_brief and not each.uses_orders(True)]


@table(
    when=briefed,
    inputs=["profiles"],
    settings=lambda s: (
        [Brief(each.name, each.text, each.file, each.url, each.seed_users) for each in briefed(s)],
        required(s.social).columns,
        required(s.social).web,
        refresh_day(s),
    ),
    columns=[CAMPAIGN, _TEXT, Column("seed_users", "BIGINT", "How many seed users have a profile."), _PROBLEMS],
    stored_columns=[CAMPAIGN, _TEXT, Column("words", "VARCHAR"), Column("seed_keys", "INTEGER[]"), _PROBLEMS],
    view="targeting/briefs_view",
    checks={"sites_fetched": "Each brand's page was fetched.", "seeds_known": "Most seed users have a profile."},
)
def briefs(build: Build, campaigns: list[Brief], columns: dict[str, str], web: Web, _day: date | None) -> Outcome:
    """What each campaign is about: its text, its file, a few pages of its site, or its seed users."""
    from adtarget_dagster.targeting.briefs import store_briefs

    return store_briefs(build, campaigns, columns, web)


@table(
    when=briefed,
    inputs=["profiles", "terms", "tfidf", "briefs"],
    settings=lambda s: ([each.name for each in briefed(s)],),
    columns=[CAMPAIGN, USER_ID, _AFFINITY],
    stored_columns=lambda s: [USER_KEY, *(Column(f"affinity_{n}", "DOUBLE") for n, _ in enumerate(briefed(s), 1))],
    view="targeting/affinity_view",
    view_parameters=lambda s: {"campaigns": [each.name for each in briefed(s)]},
    view_inputs=["profiles"],
    distributed=True,
)
def affinity(build: Build, campaigns: list[str]) -> Outcome:
    """How well each user's words match each brief. Words that no profile uses are ignored."""
    build.engine.attach("norms", [build.folder_of("terms") / NORMS_FILE], NORMS_SCHEMA)
    build.engine.stage("term_weights", query("targeting/term_weights", campaigns=campaigns))
    users = build.store(query("targeting/affinity", campaigns=campaigns))
    return Outcome(summary=f"The affinity of {counted(users, 'user')} to each brief.")


@table(
    when=briefed,
    inputs=["profiles", "links", "affinity"],
    settings=lambda s: ({each.name: each.alpha for each in briefed(s)},),
    columns=[CAMPAIGN, RANK, USER_ID, *_MEASURES],
    stored_columns=[CAMPAIGN, RANK, USER_KEY, *_MEASURES],
    view="targeting/utility_ranking_view",
    view_inputs=["profiles"],
    distributed=True,
)
def utility_ranking(build: Build, alphas: dict[str, float]) -> Outcome:
    """Every user, ranked for each campaign by the paper's utility: their own affinity and their friends'."""
    build.engine.stage("centrality", query("targeting/centrality", campaigns=list(alphas)))
    rows = build.store(query("targeting/utility_ranking", alphas=alphas))
    return Outcome(summary=f"{counted(rows // len(alphas), 'user')} ranked by utility for each brief.")
