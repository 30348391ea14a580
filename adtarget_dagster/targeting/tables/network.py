"""The social network's tables, which no campaign affects."""

from datetime import date
from pathlib import Path

from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import FileSection, required
from adtarget_dagster.settings.social import Social
from adtarget_dagster.targeting import COUNTS_FILE
from adtarget_dagster.warehouse.sql import query

USER_ID, USER_KEY = Column("user_id", "VARCHAR", "The user."), Column("user_key", "INTEGER")
_PROFILE_COLUMNS = [
    USER_ID,
    Column("text", "VARCHAR", "All of the user's posts and pages; empty if there are none."),
    Column("origin", "VARCHAR", "`file`; `web` if a page was to be fetched; or `simulated`."),
    Column("page_problems", "VARCHAR", "Each link that could not be fetched, with the reason."),
]


def refresh_day(settings: Settings) -> date | None:
    """Makes a table of fetched pages stale each day, if that is asked for."""
    return date.today() if required(settings.social).web.refresh_daily else None


def _profile_settings(settings: Settings) -> tuple[Social, int, date | None]:
    """Only simulated profiles depend on the edges and the seed."""
    social = required(settings.social)
    if social.profiles:
        return social.model_copy(update={"edges": None}), 0, refresh_day(settings)
    return social, settings.seed, refresh_day(settings)


@table(
    when=lambda s: s.social,
    settings=_profile_settings,
    columns=_PROFILE_COLUMNS,
    stored_columns=[USER_KEY, *_PROFILE_COLUMNS],
    view="targeting/profiles_view",
    checks={"pages_fetched": "Every profile's link gave text.", "text_is_real": "No profile is simulated."},
)
def profiles(build: Build, social: Social, seed: int, _day: date | None) -> Outcome:
    """Each user's text: their rows of the profiles file or, for a row with only a link, that page's main text."""
    from adtarget_dagster.targeting.profiles import store_profiles

    return store_profiles(build, social, seed)


@table(
    when=lambda s: s.social,
    inputs=["profiles"],
    settings=lambda s: (required(s.social).edges, required(s.social).format),
    columns=[USER_KEY, Column("friend_key", "INTEGER")],
    checks={"users_known": "Most edges join users who have profiles."},
    internal=True,
)
def links(build: Build, file: Path | None, file_format: FileSection) -> Outcome:
    """The undirected network, without self-loops, repeats, and edges to users who have no profile."""
    from adtarget_dagster.targeting.profiles import read_edges

    if not file:
        build.store_rows([])
        return Outcome(summary="No edges are given, so users are judged by their own text alone.")
    read_edges(build, file, file_format, into="edges")
    build.engine.stage("edge_keys", query("targeting/edge_keys"))
    kept = build.store(query("targeting/links"))
    edges, unknown = build.fetch_one("select count(*), count(*) - count(source_key + target_key) from edge_keys")
    strangers = f"{unknown:,} of {edges:,} edges name a user who has no profile"
    advice = f"{strangers}. Do the edges and the profiles use the same ids?"
    return Outcome(
        summary=f"{kept:,} links. {strangers}, and {edges - unknown - kept:,} are repeats or self-loops.",
        figures={"links": kept, "edges": edges, "with_unknown_users": unknown},
        checks=[Check("users_known", unknown <= edges / 2, advice if unknown > edges / 2 else f"{strangers}.")],
    )


@table(
    when=lambda s: s.social,
    inputs=["profiles"],
    columns=[Column("term", "VARCHAR"), Column("term_key", "INTEGER"), Column("idf", "DOUBLE")],
    internal=True,
)
def terms(build: Build) -> Outcome:
    """The profiles' words, each with its idf: ln(profiles / those that use it)."""
    from adtarget_dagster.targeting.counting import store_terms

    return store_terms(build)


@table(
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
)
def tfidf(build: Build) -> Outcome:
    """How much each word says about each user."""
    rows = build.store_files(sorted(build.folder_of("terms").glob(COUNTS_FILE)))
    return Outcome(summary=f"{rows:,} weights of a word in a profile.")
