"""The social network's tables, which no campaign affects."""

from datetime import date
from typing import TYPE_CHECKING

from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field
from adtarget_dagster.settings import Settings
from adtarget_dagster.warehouse.sql import query

if TYPE_CHECKING:
    from adtarget_dagster.inputs.web.scraper import Scraper

USER_ID, USER_KEY = Column("user_id", "VARCHAR", "The user."), Column("user_key", "INTEGER")
USER_FIELD = Field("user_id", aliases=("user", "id"), person=True)
_PROFILE_FIELDS = [
    USER_FIELD,
    Field("text", required=False, aliases=("bio", "description", "post")),
    Field("url", required=False, aliases=("website",)),
]
_EDGE_FIELDS = [
    Field("source", aliases=("from", "src"), person=True),
    Field("target", aliases=("to", "dst"), person=True),
]
_PROFILE_COLUMNS = [
    USER_ID,
    Column("text", "VARCHAR", "All of the user's posts and pages; empty if there are none."),
    Column("origin", "VARCHAR", "`file`; `web` if a page was to be fetched; or `simulated`."),
    Column("page_problems", "VARCHAR", "Each link that could not be fetched, with the reason."),
]


def web_settings(settings: Settings) -> object:
    """What makes a table of fetched pages stale."""
    assert settings.social
    return settings.social.web, settings.social.web.refresh_daily and date.today()


def open_scraper(build: Build) -> "Scraper":
    from adtarget_dagster.inputs.web.cache import PageCache
    from adtarget_dagster.inputs.web.scraper import Scraper

    return Scraper(build.settings.social.web, PageCache(build.project.state / "pages"), build.progress)


@table(
    group="targeting",
    when=lambda s: s.social,
    settings=lambda s: [
        s.social.profiles or (s.social.edges, s.social.seed_pages, s.social.pages_per_seed, s.seed),
        s.social.columns,
        s.social.encoding,
        web_settings(s),
    ],
    columns=_PROFILE_COLUMNS,
    stored_columns=[USER_KEY, *_PROFILE_COLUMNS],
    view="targeting/profiles_view",
    checks={"pages_fetched": "Every profile's link gave text.", "text_is_real": "No profile is simulated."},
)
def profiles(build: Build) -> Outcome:
    """Each user's text: their rows of the profiles file or, for a row with only a link, that page's main text."""
    simulated = not build.settings.social.profiles
    (_simulate_posts if simulated else _gather_posts)(build)
    # A row group is read by one thread, and at the usual size 100,000 long profiles would make only one.
    build.db.sql(query("targeting/profiles").text).write_parquet(str(build.scratch / "all"), row_group_size=16_384)
    users = build.store_files([build.scratch / "all"])
    if not users:
        raise UserError("[social] names no users. Check that its file has rows.")
    [(empty, fetched, failed)] = build.engine.fetch_rows(query("targeting/profile_counts"))
    trouble = f"{failed:,} of {fetched:,} users have a link that failed; profiles.page_problems says why."
    pretence = "Their text is simulated, so findings say nothing about real people."
    summary = [f"{users:,} profiles, {empty:,} of them without text.", trouble * bool(failed), pretence * simulated]
    return Outcome(
        summary=" ".join(filter(None, summary)),
        figures={"users": users, "without_text": empty, "with_pages": fetched, "with_failed_pages": failed},
        checks=[
            Check("pages_fetched", not failed, trouble),
            Check("text_is_real", not simulated, pretence * simulated),
        ],
    )


def _gather_posts(build: Build) -> None:
    from adtarget_dagster.inputs.graphs import node_table
    from adtarget_dagster.targeting.staging import stage_rows
    from adtarget_dagster.targeting.texts import POST_SCHEMA, scraped_posts

    social = build.settings.social
    reading = build.read(node_table(social.profiles, build.scratch), _PROFILE_FIELDS, into="written", section=social)
    if not {"text", "url"} & set(reading.found):
        raise UserError(
            f"{build.project.name_of(social.profiles)} has no column `text` or `url`. "
            'Name yours under [social], as in columns = { text = "about_me" }.'
        )
    # Exports of posts have a column of permalinks beside the text, and nobody means those to be crawled.
    wanted = "select user_id, min(line), url from written where url is not null and text is null group by all"
    links = build.db.execute(wanted).fetchall()
    stage_rows(build.db, "fetched", POST_SCHEMA, links and scraped_posts(links, open_scraper(build)), build.scratch)
    build.db.execute(f"create temp view posts as {query('targeting/posts').text}")


def _simulate_posts(build: Build) -> None:
    from adtarget_dagster.targeting.staging import stage_rows
    from adtarget_dagster.targeting.texts import POST_SCHEMA, simulated_posts

    social = build.settings.social
    _read_edges(build)
    edges = build.db.execute("select source, target from edges order by line").fetchall()
    posts = simulated_posts(edges, social.seed_pages, social.pages_per_seed, open_scraper(build), build.settings.seed)
    stage_rows(build.db, "posts", POST_SCHEMA, posts, build.scratch)


def _read_edges(build: Build) -> None:
    from adtarget_dagster.inputs.graphs import edge_table

    social = build.settings.social
    build.read(
        edge_table(social.edges, build.scratch), _EDGE_FIELDS, into="edges", section=social, header_optional=True
    )


@table(
    group="targeting",
    when=lambda s: s.social,
    inputs=["profiles"],
    settings=lambda s: [s.social.edges, s.social.columns, s.social.encoding],
    columns=[USER_KEY, Column("friend_key", "INTEGER")],
    checks={"users_known": "Most edges join users who have profiles."},
    internal=True,
)
def links(build: Build) -> Outcome:
    """The undirected network, without self-loops, repeats, and edges to users who have no profile."""
    if not build.settings.social.edges:
        build.store("select null as user_key, null as friend_key where false")
        return Outcome(summary="No edges are given, so users are judged by their own text alone.")
    _read_edges(build)
    build.engine.stage("edge_keys", query("targeting/edge_keys"))
    kept = build.store(query("targeting/links"))
    [(edges, unknown)] = build.db.execute(
        "select count(*), count(*) - count(source_key + target_key) from edge_keys"
    ).fetchall()
    strangers = f"{unknown:,} of {edges:,} edges name a user who has no profile"
    advice = f"{strangers}. Do the edges and the profiles use the same ids?"
    return Outcome(
        summary=f"{kept:,} links. {strangers}, and {edges - unknown - kept:,} are repeats or self-loops.",
        figures={"links": kept, "edges": edges, "with_unknown_users": unknown},
        checks=[Check("users_known", unknown <= edges / 2, advice if unknown > edges / 2 else f"{strangers}.")],
    )


@table(
    group="targeting",
    when=lambda s: s.social,
    inputs=["profiles"],
    columns=[Column("spelling", "VARCHAR"), Column("term", "VARCHAR"), Column("term_key", "INTEGER")],
    internal=True,
)
def terms(build: Build) -> Outcome:
    """The words in each distinct spelling. Counting them then takes only a split on spaces and a join."""
    from adtarget_dagster.targeting.staging import stage_rows
    from adtarget_dagster.targeting.words import words

    found = build.db.execute(query("targeting/distinct_spellings").text)
    batches = iter(lambda: found.fetchmany(10_000), [])
    rows = ((spelling, word) for batch in batches for run, spelling in batch for word in words(run))
    stage_rows(build.db, "spelled_terms", {"spelling": "VARCHAR", "term": "VARCHAR"}, rows, build.scratch)
    build.store(query("targeting/terms"))
    [(distinct,)] = build.db.execute("select count(distinct term_key) from stored").fetchall()
    return Outcome(summary=f"The profiles use {distinct:,} different words.", figures={"terms": distinct})


@table(
    group="targeting",
    when=lambda s: s.social,
    inputs=["profiles", "terms"],
    columns=[
        USER_ID,
        Column("term", "VARCHAR", "A word of the profile, in lower case and without accents."),
        Column("weight", "DOUBLE", "Count / the profile's length, times ln(profiles / those that use the word)."),
    ],
    stored_columns=[USER_KEY, Column("term_key", "INTEGER"), Column("occurrences", "INTEGER")],
    view="targeting/tfidf_view",
    view_inputs=["profiles", "terms"],
    distributed=True,
)
def tfidf(build: Build) -> Outcome:
    """How much each word says about each user."""
    # DuckDB takes an unnested text for one row, and would hold every word in memory to look the terms up in.
    build.db.execute("set disabled_optimizers = 'join_order,build_side_probe_side'")
    if not build.settings.compute.threads:  # from three threads on it groups in small tables, a fifth faster
        build.db.execute("set threads = greatest(current_setting('threads'), 3)")
    return Outcome(summary=f"{build.store(query('targeting/tfidf')):,} weights of a word in a profile.")
