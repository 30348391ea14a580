"""Where text comes from: the profiles file, linked pages, a simulation, and campaigns' briefs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import USER_HEADERS, Field
from adtarget_dagster.inputs.files import read_text
from adtarget_dagster.inputs.graphs import edge_table, node_table
from adtarget_dagster.inputs.web.cache import Page, PageCache
from adtarget_dagster.language.markup import MARKUP, without_markup
from adtarget_dagster.settings.base import FileSection, required
from adtarget_dagster.settings.social import Social, Web
from adtarget_dagster.targeting import Brief
from adtarget_dagster.targeting.simulation import assign_pages
from adtarget_dagster.targeting.words import words
from adtarget_dagster.warehouse.engine import select_rows
from adtarget_dagster.warehouse.sql import query

if TYPE_CHECKING:
    from adtarget_dagster.inputs.web.scraper import Scraper

USER_FIELD = Field("user_id", aliases=("user", "id", *USER_HEADERS, "handle", "screen_name"), person=True)
PROFILE_FIELDS = [
    USER_FIELD,
    Field("text", required=False, aliases=("bio", "description", "post", "about", "about_me", "profile")),
    Field("url", required=False, aliases=("website", "profile_url", "homepage")),
]
EDGE_FIELDS = [
    Field("source", aliases=("from", "src", "user_id"), person=True),
    Field("target", aliases=("to", "dst", "friend_id"), person=True),
]
SIMULATED_CHARACTERS = 3_000  # a page serves many users, so only its beginning is kept
MAX_BRIEF_CHARACTERS = 2_000_000


def read_edges(build: Build, file: Path, file_format: FileSection, *, into: str) -> None:
    build.read(edge_table(file, build.scratch), EDGE_FIELDS, into=into, section=file_format, header_optional=True)


def store_profiles(build: Build, social: Social, seed: int) -> Outcome:
    posts = _real_posts(build, social.profiles, social) if social.profiles else _simulated_posts(build, social, seed)
    # A row group is read by one thread, and at the usual size 100,000 long profiles would make only one.
    file = build.scratch / "profiles"
    build.db.sql(query("targeting/profiles", posts=posts).text).write_parquet(str(file), row_group_size=16_384)
    if not (users := build.store_files([file])):
        raise UserError("[social] names no users. Check that its file has rows.")
    empty, fetched, failed = build.fetch_one(query("targeting/profile_counts"))
    trouble = f"{failed:,} of {fetched:,} users have a link that failed; profiles.page_problems says why."
    pretence = "" if social.profiles else "Their text is simulated, so findings say nothing about real people."
    checks = [Check("pages_fetched", not failed, trouble), Check("text_is_real", not pretence, pretence)]
    figures = {"users": users, "without_text": empty, "with_pages": fetched, "with_failed_pages": failed}
    warnings = [check.detail for check in checks if not check.passed]
    return Outcome(" ".join([f"{users:,} profiles, {empty:,} of them without text.", *warnings]), figures, checks)


def _real_posts(build: Build, file: Path, social: Social) -> str:
    """The query for the file's rows, with the pages that they link to."""
    reading = build.read(node_table(file, build.scratch), PROFILE_FIELDS, into="written", section=social)
    if not {"text", "url"} & set(reading.found):
        raise UserError(
            f"{build.project.name_of(file)} has no column `text` or `url`. "
            'Name yours under [social], as in columns = { text = "Tagline" }.'
        )
    # Exports of posts have a column of permalinks beside the text, and nobody means those to be crawled.
    wanted, owners = "select distinct url, user_id from written where url not null and text is null", defaultdict(list)
    for link, user_id in build.db.execute(wanted).fetchall():
        owners[link].append(user_id)
    pages = _scraper(build, social.web).pages(owners) if owners else {}
    rows = ((link, page.text, _problems([(link, page)])) for link, page in pages.items())
    return query("targeting/posts", markup=MARKUP, pages=_select_text(rows, "url", "text", "page_problems")).text


def _simulated_posts(build: Build, social: Social, seed: int) -> str:
    """The query for a post by each user of a bare graph."""
    read_edges(build, required(social.edges), social, into="edges")
    sites = _scraper(build, social.web).sites(social.seed_pages, social.pages_per_seed)
    if unread := [(link, site[link]) for link, site in sites.items() if not any(page.text for page in site.values())]:
        raise UserError(f"social.seed_pages gave no text: {_problems(unread)}. Replace or remove them.")
    edges, readers = build.db.execute("select source, target from edges order by line").fetchall(), defaultdict(list)
    for user_id, page in assign_pages(edges, list(sites.values()), seed).items():
        readers[page.text[:SIMULATED_CHARACTERS]].append(user_id)
    pages = select_rows(readers.items(), {"text": "VARCHAR", "users": "VARCHAR[]"})
    return f"select unnest(users) user_id, 0 as line, text, 'simulated' origin, null page_problems from ({pages})"


def store_briefs(build: Build, briefs: list[Brief], columns: dict[str, str], web: Web) -> Outcome:
    urls = [brief.url for brief in briefs if brief.url]
    sites = _scraper(build, web).sites(urls, web.site_pages) if urls else {}
    rows = (_brief_row(brief, sites.get(brief.url or "", {})) for brief in briefs)
    seeds = [(brief.name, user_id) for brief in briefs for user_id in _seed_ids(build, brief, columns)]
    texts = _select_text(rows, "campaign", "text", "words", "page_problems")
    build.store(query("targeting/briefs", texts=texts, seeds=_select_text(seeds, "campaign", "user_id")))
    [known] = build.fetch_one("select sum(len(seed_keys)) from stored")
    seed_count = f"{known:,} of {len(seeds):,} seed users have a profile." if seeds else ""
    failed = " ".join(f"{url} failed: {sites[url][url].problem}." for url in sites if sites[url][url].problem)
    return Outcome(
        summary=" ".join(filter(None, [f"Briefs for {len(briefs)} of the campaigns.", seed_count, failed])),
        checks=[Check("sites_fetched", not failed, failed), Check("seeds_known", known >= len(seeds) / 2, seed_count)],
    )


def _brief_row(brief: Brief, site: Mapping[str, Page]) -> tuple[str | None, ...]:
    if brief.file and brief.file.suffix.lower() in (".pdf", ".doc", ".docx", ".rtf", ".pptx"):
        raise UserError(f"{brief.file} is not plain text. Save the brief as a .txt file.")
    # A line that recurs across a site, such as a shipping notice, counts once.
    lines = dict.fromkeys(line for page in site.values() for line in page.text.splitlines())
    text = brief.text or (read_text(brief.file) if brief.file else "\n".join(lines))
    if len(text) > MAX_BRIEF_CHARACTERS:
        raise UserError(f"The brief of '{brief.name}' has over {MAX_BRIEF_CHARACTERS:,} characters. Shorten it.")
    return brief.name, text or None, " ".join(words(without_markup(text))) or None, _problems(site.items())


def _seed_ids(build: Build, brief: Brief, columns: dict[str, str]) -> set[str]:
    if not isinstance(given := brief.seed_users, Path):
        return {user_id.strip() for user_id in given or ()}
    if not build.read(given, [USER_FIELD], into="seed_ids", columns=columns, header_optional=True).rows_in:
        raise UserError(f"{build.project.name_of(given)} lists no seed users for '{brief.name}'.")
    return {user_id for (user_id,) in build.db.execute("select user_id from seed_ids").fetchall()}


def _scraper(build: Build, web: Web) -> "Scraper":
    from adtarget_dagster.inputs.web.scraper import Scraper  # slow to load, and most projects fetch nothing

    return Scraper(web, PageCache(build.project.caches / "pages"), build.progress)


def _select_text(rows: Iterable[tuple[str | None, ...]], *columns: str) -> str:
    return select_rows(rows, dict.fromkeys(columns, "VARCHAR"))


def _problems(pages: Iterable[tuple[str, Page]]) -> str | None:
    problems = (
        f"{link} ({page.problem}{', so earlier text is used' if page.text else ''})"
        for link, page in pages
        if page.problem
    )
    return "; ".join(problems) or None
