"""The campaigns' briefs, and the targeting paper's measures of each user."""

from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.errors import UserError
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.targeting.tables.network import USER_FIELD, USER_ID, USER_KEY, open_scraper, web_settings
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
    return [campaign for campaign in settings.campaigns if settings.social and campaign.has_brief]


@table(
    group="targeting",
    when=briefed,
    inputs=["profiles"],
    settings=lambda s: [
        [(each.name, each.text, each.file, each.url, each.seed_users) for each in briefed(s)],
        s.social.columns,
        web_settings(s),
    ],
    columns=[CAMPAIGN, _TEXT, Column("seed_users", "BIGINT", "How many seed users have a profile."), _PROBLEMS],
    stored_columns=[CAMPAIGN, _TEXT, Column("words", "VARCHAR"), Column("seed_keys", "INTEGER[]"), _PROBLEMS],
    view="targeting/briefs_view",
    checks={"sites_fetched": "Each brand's page was fetched.", "seeds_known": "Most seed users have a profile."},
)
def briefs(build: Build) -> Outcome:
    """What each campaign is about: its text, its file, a few pages of its site, or its seed users."""
    from adtarget_dagster.targeting.staging import stage_rows
    from adtarget_dagster.targeting.texts import brief_texts
    from adtarget_dagster.targeting.words import words

    campaigns = briefed(build.settings)
    urls = [each.url for each in campaigns if each.url]
    sites = open_scraper(build).sites(urls, build.settings.social.web.site_pages) if urls else {}
    rows = ((name, text, " ".join(words(text)), problems) for name, text, problems in brief_texts(campaigns, sites))
    schema = dict.fromkeys(["campaign", "text", "words", "page_problems"], "VARCHAR")
    stage_rows(build.db, "brief_texts", schema, rows, build.scratch)
    seeds = [(each.name, user_id) for each in campaigns for user_id in _seed_ids(build, each)]
    stage_rows(build.db, "seeds", {"campaign": "VARCHAR", "user_id": "VARCHAR"}, seeds, build.scratch)
    build.store(query("targeting/briefs"))

    [(known,)] = build.db.execute("select sum(len(seed_keys)) from stored").fetchall()
    seed_count = f"{known:,} of {len(seeds):,} seed users have a profile."
    failed = " ".join(f"{url} failed: {sites[url][url].problem}." for url in sites if sites[url][url].problem)
    return Outcome(
        summary=" ".join(
            filter(None, [f"Briefs for {len(campaigns)} of the campaigns.", seed_count * bool(seeds), failed])
        ),
        checks=[Check("sites_fetched", not failed, failed), Check("seeds_known", known >= len(seeds) / 2, seed_count)],
    )


def _seed_ids(build: Build, campaign: Campaign) -> set[str]:
    given = campaign.seed_users
    if given is None or isinstance(given, list):
        return {user_id.strip() for user_id in given or ()}
    columns = build.settings.social.columns
    if not build.read(given, [USER_FIELD], into="seed_ids", columns=columns, header_optional=True).rows_in:
        raise UserError(f"{build.project.name_of(given)} lists no seed users for '{campaign.name}'.")
    return {user_id for (user_id,) in build.db.execute("select user_id from seed_ids").fetchall()}


@table(
    group="targeting",
    when=briefed,
    inputs=["profiles", "terms", "tfidf", "briefs"],
    settings=lambda s: [each.name for each in briefed(s)],
    columns=[CAMPAIGN, USER_ID, _AFFINITY],
    stored_columns=lambda s: [USER_KEY, *(Column(f"affinity_{n}", "DOUBLE") for n, _ in enumerate(briefed(s), 1))],
    view=lambda s: query("targeting/affinity_view", campaigns=briefed(s)),
    view_inputs=["profiles"],
    distributed=True,
)
def affinity(build: Build) -> Outcome:
    """How well each user's words match each brief. Words that no profile uses are ignored."""
    campaigns = briefed(build.settings)
    build.engine.stage("term_weights", query("targeting/term_weights", campaigns=campaigns))
    users = build.store(query("targeting/affinity", campaigns=campaigns))
    return Outcome(summary=f"The affinity of {users:,} users to each brief.")


@table(
    group="targeting",
    when=briefed,
    inputs=["profiles", "links", "affinity"],
    settings=lambda s: [(each.name, each.alpha) for each in briefed(s)],
    columns=[CAMPAIGN, RANK, USER_ID, *_MEASURES],
    stored_columns=[CAMPAIGN, RANK, USER_KEY, *_MEASURES],
    view="targeting/utility_ranking_view",
    view_inputs=["profiles"],
    distributed=True,
)
def utility_ranking(build: Build) -> Outcome:
    """Every user, ranked for each campaign by the paper's utility: their own affinity and their friends'."""
    campaigns = briefed(build.settings)
    build.engine.stage("centrality", query("targeting/centrality", campaigns=campaigns))
    rows = build.store(query("targeting/utility_ranking", campaigns=campaigns))
    return Outcome(summary=f"{rows // len(campaigns):,} users ranked by utility for each brief.")
