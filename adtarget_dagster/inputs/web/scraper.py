"""Profiles' pages and brands' sites as text. No page's failure is raised: it is recorded on the page."""

import asyncio
import re
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from adtarget_dagster.inputs.web.addresses import Unfetchable, Withdrawn, parse_url
from adtarget_dagster.inputs.web.cache import NOBODY, Page, PageCache
from adtarget_dagster.inputs.web.extraction import extract
from adtarget_dagster.inputs.web.politeness import PoliteClient
from adtarget_dagster.inputs.web.transport import Transport
from adtarget_dagster.settings.social import Web

Job = TypeVar("Job")

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
# Pages that say nothing about a brand, and files that are no pages.
_OFF_TOPIC = re.compile(
    r"/(privacy|cookies|cookie-policy|terms|legal|imprint|impressum|log-?in|sign-?(in|up)|account|cart|checkout)\b"
    r"|\.(pdf|zip|gz|jpe?g|png|gif|svg|webp|mp[34]|css|js|xml)$",
    re.IGNORECASE,
)


class Scraper:
    """Each page is cached as it arrives, so an interrupted crawl resumes where it stopped."""

    def __init__(self, web: Web, cache: PageCache, progress: Callable[[str], None] = lambda doing: None) -> None:
        self._web, self._cache, self._progress = web, cache, progress
        self._pages_read = 0

    def pages(self, owners: Mapping[str, Sequence[str]]) -> dict[str, Page]:
        """The page at each link, given with the users whose page it is."""
        by_host, found = defaultdict(list), {}
        for link in owners:
            by_host[_site_of(link)].append(link)

        async def read_host(client: PoliteClient, links: list[str]) -> None:
            for link in links:
                found[link] = replace(await self._page(client, link, owners[link]), links=[])

        # A host serves one request at a time, so those with most pages must start first.
        self._run(read_host, sorted(by_host.values(), key=len, reverse=True))
        return found

    def sites(self, starts: Sequence[str], most_pages: int) -> dict[str, dict[str, Page]]:
        """For each starting link, the pages of its site that are fewest clicks away, by link."""
        found: dict[str, dict[str, Page]] = {start: {} for start in starts}

        async def read_site(client: PoliteClient, start: str) -> None:
            home = await self._page(client, start, [NOBODY])
            pages, site = found[start], _site_of(home.url)
            pages[start], seen, waiting = home, {start, home.url}, deque(home.links)
            while waiting and len(pages) < most_pages:
                link = waiting.popleft()
                if link not in seen and _site_of(link) == site and not _OFF_TOPIC.search(parse_url(link).path):
                    page = await self._page(client, link, [NOBODY])
                    pages[link] = page if _site_of(page.url) == site else Page(link, problem="leads to another site")
                    seen |= {link, page.url}
                    waiting.extend(pages[link].links)

        self._run(read_site, list(found))
        return found

    def _run(self, work: Callable[[PoliteClient, Job], Awaitable[None]], jobs: Iterable[Job]) -> None:
        waiting = iter(jobs)

        async def worker(client: PoliteClient) -> None:
            for job in waiting:
                await work(client, job)

        async def run_all() -> None:
            transport = Transport(self._web)
            client = PoliteClient(transport, self._web.delay_seconds)
            # A slow name look-up holds a thread, and must not use up other hosts' time.
            asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * self._web.concurrency))
            try:
                await asyncio.gather(*(worker(client) for _ in range(self._web.concurrency)))
            finally:
                await transport.close()

        try:
            asyncio.get_running_loop()
        except RuntimeError:
            in_notebook = False
        else:
            in_notebook = True
        if in_notebook:  # whose own loop bars another in the same thread
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, run_all()).result()
        else:
            asyncio.run(run_all())

    async def _page(self, client: PoliteClient, link: str, owners: Sequence[str]) -> Page:
        cached = {owner: self._cache.get(link, owner) for owner in owners}
        page = max(filter(None, cached.values()), key=lambda each: each.fetched_at, default=Page(link))
        if time.time() - page.fetched_at >= self._web.max_age_days * 86_400:
            try:
                page = await _refresh(client, link, page)
            except Withdrawn as reason:
                page = Page(link, problem=str(reason))
            except Unfetchable as reason:
                return replace(page, problem=str(reason))
            finally:
                self._pages_read += 1
                self._progress(f"fetching pages: {self._pages_read:,} done")
        for owner in owners:
            if cached[owner] != page:
                self._cache.put(link, page, owner)
        return page if page.text or page.problem else replace(page, problem="no text")


async def _refresh(client: PoliteClient, link: str, earlier: Page) -> Page:
    reply = await client.get(parse_url(link), earlier.validators)
    if reply.status == 304 and earlier.validators:
        return replace(earlier, fetched_at=time.time())
    if not 200 <= reply.status < 300:
        raise (Withdrawn if reply.status in (404, 410) else Unfetchable)(f"HTTP {reply.status}")
    text, links = await asyncio.to_thread(extract, reply)
    if earlier.text and not text:
        raise Unfetchable("no text")
    given = {condition: reply.headers.get(header, "") for header, condition in _VALIDATORS.items()}
    validators = {condition: value for condition, value in given.items() if value and value.isascii()}
    return Page(str(reply.url), text, links, validators, time.time())


def _site_of(link: str) -> str:
    try:
        return parse_url(link).netloc.decode().removeprefix("www.")
    except Unfetchable:
        return ""
