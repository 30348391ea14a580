"""What each campaign is about: its text, its file, a few pages of its site, or its seed users."""

from collections.abc import Mapping
from pathlib import Path

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.files import read_text
from adtarget_dagster.inputs.web.cache import Page
from adtarget_dagster.language.markup import without_markup
from adtarget_dagster.settings.social import Web
from adtarget_dagster.targeting import Brief
from adtarget_dagster.targeting.fields import USER_FIELD
from adtarget_dagster.targeting.pages import open_scraper, page_problems, select_texts
from adtarget_dagster.targeting.words import words
from adtarget_dagster.warehouse.sql import query

MAX_BRIEF_CHARACTERS = 2_000_000


def store_briefs(build: Build, briefs: list[Brief], columns: dict[str, str], web: Web) -> Outcome:
    urls = [brief.url for brief in briefs if brief.url]
    sites = open_scraper(build, web).sites(urls, web.site_pages) if urls else {}
    rows = (_brief_row(brief, sites.get(brief.url or "", {})) for brief in briefs)
    seeds = [(brief.name, user_id) for brief in briefs for user_id in _seed_ids(build, brief, columns)]
    texts = select_texts(rows, "campaign", "text", "words", "page_problems")
    build.store(query("targeting/briefs", texts=texts, seeds=select_texts(seeds, "campaign", "user_id")))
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
    return brief.name, text or None, " ".join(words(without_markup(text))) or None, page_problems(site.items())


def _seed_ids(build: Build, brief: Brief, columns: dict[str, str]) -> set[str]:
    if not isinstance(given := brief.seed_users, Path):
        return {user_id.strip() for user_id in given or ()}
    if not build.read(given, [USER_FIELD], into="seed_ids", columns=columns, header_optional=True).rows_in:
        raise UserError(f"{build.project.name_of(given)} lists no seed users for '{brief.name}'.")
    return {user_id for (user_id,) in build.db.execute("select user_id from seed_ids").fetchall()}
