"""What profiles and briefs share in taking their text from web pages."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from adtarget_dagster.build import Build
from adtarget_dagster.inputs.web.cache import Page, PageCache
from adtarget_dagster.settings.social import Web
from adtarget_dagster.warehouse.engine import select_rows

if TYPE_CHECKING:
    from adtarget_dagster.inputs.web.scraper import Scraper


def open_scraper(build: Build, web: Web) -> "Scraper":
    from adtarget_dagster.inputs.web.scraper import Scraper  # slow to load, and most projects fetch nothing

    return Scraper(web, PageCache(build.project.caches / "pages"), build.progress)


def select_texts(rows: Iterable[tuple[str | None, ...]], *columns: str) -> str:
    return select_rows(rows, dict.fromkeys(columns, "VARCHAR"))


def page_problems(pages: Iterable[tuple[str, Page]]) -> str | None:
    problems = (
        f"{link} ({page.problem}{', so earlier text is used' if page.text else ''})"
        for link, page in pages
        if page.problem
    )
    return "; ".join(problems) or None
