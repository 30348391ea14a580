"""Rate limits and robots.txt: one request at a time for each host, and waiting when told to."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz

import httpx
from protego import Protego

from adtarget_dagster.inputs.web.addresses import Unfetchable, Withdrawn, parse_url
from adtarget_dagster.inputs.web.transport import AGENT, Reply, TransientError, Transport

MAX_TRIES = 3
MAX_REDIRECTS = 5
MAX_WAIT_SECONDS = 60  # a host that asks for more is left alone for this run
MAX_FAILURES_IN_A_ROW = 15
_BUSY = {408, 429, 500, 502, 503, 504}
_REDIRECTS = {301, 302, 303, 307, 308}


@dataclass
class _Host:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_request: float = float("-inf")
    not_before: float = float("-inf")
    crawl_delay: float = 0
    failures_in_a_row: int = 0


class PoliteClient:
    def __init__(self, transport: Transport, delay_seconds: float) -> None:
        self._transport, self._delay = transport, delay_seconds
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._robots: dict[httpx.URL, asyncio.Task[Protego | str]] = {}

    async def get(self, url: httpx.URL, headers: Mapping[str, str], *, is_robots: bool = False) -> Reply:
        """Follow redirects to a final reply. Every hop passes the address rule and its own robots.txt."""
        for _ in range(MAX_REDIRECTS + 1):
            if not is_robots:
                await self._ask_robots(url)
            reply = await self._get_with_retries(url, headers, any_type=is_robots)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                return reply
            try:
                url = parse_url(str(url.join(reply.headers["location"])))
            except (httpx.InvalidURL, ValueError):
                raise Unfetchable("malformed link") from None
        raise Unfetchable(f"more than {MAX_REDIRECTS} redirects")

    async def _get_with_retries(self, url: httpx.URL, headers: Mapping[str, str], *, any_type: bool) -> Reply:
        host, tries = self._hosts[url.host], 0
        async with host.turn:
            while True:
                await self._wait_for(host)
                tries += 1
                try:
                    reply = await self._transport.get(url, headers, any_type=any_type)
                    if reply.status not in _BUSY:
                        host.failures_in_a_row = 0
                        return reply
                    failure, pause = f"HTTP {reply.status}", retry_after(reply.headers.get("retry-after", ""))
                except TransientError as error:
                    failure, pause = str(error), 0
                finally:
                    host.last_request = time.monotonic()
                host.failures_in_a_row += 1
                host.not_before = host.last_request + max(pause, self._delay * 2**tries)
                if tries == MAX_TRIES:
                    raise TransientError(failure)

    async def _wait_for(self, host: _Host) -> None:
        if host.failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise TransientError("the host keeps failing")
        wait = max(host.not_before, host.last_request + max(self._delay, host.crawl_delay)) - time.monotonic()
        if wait > max(MAX_WAIT_SECONDS, self._delay * 2**MAX_TRIES):
            raise TransientError(f"the host asks for a wait of over {MAX_WAIT_SECONDS} s")
        await asyncio.sleep(max(wait, 0))

    async def _ask_robots(self, url: httpx.URL) -> None:
        robots = url.copy_with(raw_path=b"/robots.txt")
        if robots not in self._robots:
            self._robots[robots] = asyncio.create_task(self._read_robots(robots))
        rules = await self._robots[robots]
        if isinstance(rules, str):
            raise Unfetchable(rules)
        if not rules.can_fetch(str(url), AGENT):
            raise Withdrawn("barred by robots.txt")

    async def _read_robots(self, url: httpx.URL) -> Protego | str:
        """The rules, or why the site is closed. By RFC 9309 a missing file allows all, an unreachable one nothing."""
        try:
            reply = await self.get(url, {}, is_robots=True)
        except TransientError as error:
            return f"{error}, on asking for robots.txt"
        except Unfetchable as error:
            return str(error)
        if reply.status >= 500:
            return f"HTTP {reply.status}, on asking for robots.txt"
        rules = Protego.parse(reply.body.decode("utf-8-sig", errors="replace"))
        host = self._hosts[url.host]
        host.crawl_delay = max(host.crawl_delay, rules.crawl_delay(AGENT) or 0)
        return rules


def retry_after(header: str) -> float:
    """Seconds, from either of the header's forms."""
    if header.strip().isdecimal():
        return float(header)
    try:
        return mktime_tz(moment) - time.time() if (moment := parsedate_tz(header)) else 0
    except (ValueError, OverflowError):
        return 0
