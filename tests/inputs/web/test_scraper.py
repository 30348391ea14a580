import asyncio
import gzip
import threading
import time
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path

import pytest

from adtarget_dagster.inputs.web.cache import PageCache
from adtarget_dagster.inputs.web.scraper import Scraper
from adtarget_dagster.inputs.web.transport import MAX_BYTES
from adtarget_dagster.settings.social import Web

SQLITE_DOCS = Path("/usr/share/doc/sqlite3")
STORY = "We roast espresso beans in small batches, and ship them on the day that they leave the drum. " * 5


def html(body, head=""):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


@pytest.fixture
def scraper(tmp_path):
    def make(progress=lambda doing: None, **settings):
        web = Web(**{"allow_hosts": ["site.test", "other.test"], "delay_seconds": 0} | settings)
        return Scraper(web, PageCache(tmp_path / "pages"), progress)

    return make


@pytest.fixture
def fetch(site, scraper):
    return lambda path="/", **settings: scraper(**settings).pages({site.url(path): ["ann"]})[site.url(path)]


@pytest.mark.parametrize("story", [STORY, "Fresh espresso daily."])
def test_keeps_the_main_text_without_menus_or_banners(site, fetch, story):
    site.routes["/"] = html(
        '<nav><a href="/a">Basket</a></nav><div id="CookieConsent"><p>We value your privacy. Accept all.</p></div>'
        f'<div class="no-consent"><main><p>{story}</p></main></div><footer>Imprint</footer>'
    )
    assert fetch().text == story.strip()
    assert site.requests[-1].headers["User-Agent"].startswith("adtarget/")
    assert site.requests[-1].headers["Host"] == f"site.test:{site.server_port}"


def test_a_page_that_is_only_a_script_gives_its_title_and_description(site, fetch):
    head = '<title>Kiln</title><meta name="description" content="Small-batch espresso">'
    site.routes["/"] = html('<div id="app"></div><script>start()</script>', head)
    assert fetch().text == "Kiln\nSmall-batch espresso"


def test_reads_the_declared_charset_and_gzip(site, fetch):
    headers = {"Content-Type": "text/html; charset=windows-1251", "Content-Encoding": "gzip"}
    site.routes["/"] = (200, headers, gzip.compress(html("<p>свежий кофе</p>").encode("cp1251")))
    assert fetch().text == "свежий кофе"


@pytest.mark.parametrize(
    ("route", "problem"),
    [
        ((404, {}, b""), "HTTP 404"),
        ((200, {"Content-Type": "application/pdf"}, b"%PDF-1.7"), "a PDF"),
        ((200, {}, b"%PDF-1.7"), "a PDF"),
        ((200, {"Content-Type": "image/png"}, b"PNG"), "not a web page"),
        ((200, {}, b""), "no text"),
        ((302, {"Location": "/"}, b""), "more than 5 redirects"),
        ((302, {"Location": "file:///notes.txt"}, b""), "not an http(s) link"),
        ((302, {"Location": "http://[oops"}, b""), "malformed link"),
        (lambda request: (200, {}, b" " * (MAX_BYTES + 1)), "larger than 5 MB"),
        (lambda request: (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2 * MAX_BYTES)), "larger than 5 MB"),
        (lambda request: None, "the connection broke"),
    ],
)
def test_a_bad_page_is_recorded_with_its_reason(site, fetch, route, problem):
    site.routes["/"] = route
    page = fetch()
    assert (page.text, page.problem) == ("", problem)


def test_a_reply_that_trickles_is_cut_off(site, fetch):
    def trickle(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        for _ in range(500):
            request.wfile.write(b"x")
            time.sleep(0.02)

    site.routes["/"] = trickle
    assert fetch(timeout_seconds=0.2).problem.startswith("timed out")


def test_a_private_host_is_not_contacted_unless_allowed(site, fetch):
    assert fetch(allow_hosts=[]).problem.startswith("not a public address")
    assert not site.requests


def test_a_redirect_cannot_lead_to_a_private_host(site, fetch):
    site.routes["/"] = (302, {"Location": site.url("/inside", "private.test")}, b"")
    assert fetch().problem.startswith("not a public address")
    assert site.paths() == ["/robots.txt", "/"]


def test_obeys_robots_with_a_bom_wildcards_and_a_crawl_delay(site, scraper):
    rules = "\ufeffUser-agent: *\nDisallow: /*/private$\nCrawl-delay: 0.1\n"
    site.routes |= {"/robots.txt": rules, "/a": html(STORY), "/b": (302, {"Location": "/b/private"}, b"")}
    pages = scraper().pages({site.url(path): ["ann"] for path in ("/a", "/a/private", "/b")})
    assert [page.problem for page in pages.values()] == [None, "barred by robots.txt", "barred by robots.txt"]
    assert site.paths() == ["/robots.txt", "/a", "/b"]
    assert all(later.arrived - earlier.arrived >= 0.1 for earlier, later in pairwise(site.requests))


def test_a_redirected_robots_file_is_obeyed_whatever_its_type(site, fetch):
    rules = (200, {"Content-Type": "application/octet-stream"}, b"User-agent: *\nDisallow: /")
    site.routes |= {"/robots.txt": (301, {"Location": "/files/1"}, b""), "/files/1": rules, "/": html(STORY)}
    assert fetch().problem == "barred by robots.txt"


def test_a_site_whose_robots_file_fails_is_left_alone(site, fetch):
    site.routes["/robots.txt"] = (503, {}, b"")
    assert fetch().problem == "HTTP 503, on asking for robots.txt"
    assert site.paths() == ["/robots.txt"] * 3


def test_waits_as_long_as_retry_after_says(site, fetch):
    replies = iter([(429, {"Retry-After": "1"}, b""), html(STORY)])
    site.routes["/"] = lambda request: next(replies)
    assert fetch().text
    assert site.requests[-1].arrived - site.requests[-2].arrived >= 1


def test_a_long_retry_after_ends_the_visit_to_that_host(site, scraper):
    site.routes["/a"] = (503, {"Retry-After": formatdate(time.time() + 3600, usegmt=True)}, b"")
    pages = scraper().pages({site.url(path): ["ann"] for path in ("/a", "/b")})
    assert {page.problem for page in pages.values()} == {"the host asks for a wait of over 60 s"}
    assert site.paths() == ["/robots.txt", "/a"]


def test_hosts_are_fetched_from_at_once(site, scraper):
    both = threading.Barrier(2, timeout=10)
    site.routes["/"] = lambda request: html(f"<p>Arrival {both.wait()}</p>")
    pages = scraper().pages({site.url("/", host): ["ann"] for host in ("site.test", "other.test")})
    assert {page.text for page in pages.values()} == {"Arrival 0", "Arrival 1"}


def test_an_interrupted_crawl_resumes(site, scraper):
    def interrupt(doing):
        if doing.endswith("2 done"):
            raise InterruptedError

    site.routes |= dict.fromkeys(["/a", "/b", "/c"], html(STORY))
    owners = {site.url(path): ["ann"] for path in site.routes}
    with pytest.raises(InterruptedError):
        scraper(interrupt).pages(owners)
    assert all(page.text for page in scraper().pages(owners).values())
    assert site.paths().count("/a") == 1


def test_a_refresh_is_conditional_and_a_failure_keeps_the_text(site, fetch):
    site.routes["/"] = (200, {"ETag": '"v1"'}, html(STORY).encode())
    first = fetch()
    site.routes["/"] = (304, {}, b"")
    assert fetch(max_age_days=0).text == first.text != ""
    assert site.requests[-1].headers["If-None-Match"] == '"v1"'
    site.routes["/"] = (403, {}, b"")
    for _ in range(2):
        page = fetch(max_age_days=0)
        assert (page.text, page.problem) == (first.text, "HTTP 403")


@pytest.mark.parametrize("change", [{"/": (410, {}, b"")}, {"/robots.txt": "User-agent: *\nDisallow: /"}])
def test_a_deleted_or_barred_page_loses_its_text(site, fetch, tmp_path, change):
    site.routes["/"] = html(STORY)
    assert fetch().text
    site.routes |= change
    assert (fetch(max_age_days=0).text, fetch().text) == ("", "")
    assert not any(STORY[:20] in file.read_text() for file in tmp_path.rglob("*.json"))


def test_forgetting_a_user_deletes_only_their_pages(site, scraper, tmp_path):
    site.routes |= {"/ann": html("<p>Ann roasts</p>"), "/bob": html("<p>Bob rides</p>")}
    scraper().pages({site.url("/ann"): ["ann"], site.url("/bob"): ["bob"]})
    PageCache(tmp_path / "pages").forget(["ann", "nobody"])
    [kept] = tmp_path.rglob("*.json")
    assert "Bob rides" in kept.read_text()


def test_a_brand_is_followed_within_its_site_nearest_pages_first(site, scraper):
    links = ["/privacy", "/menu.pdf", "http://[oops", site.url("/x", "other.test"), "a#top", "/b"]
    site.routes["/"] = html("".join(f'<a href="{link}">go</a>' for link in links))
    site.routes["/a"] = html('<a href="/">home</a><a href="/c">c</a><a href="/d">d</a>')
    scraper().sites([site.url()], 4)
    assert site.paths() == ["/robots.txt", "/", "/a", "/b", "/c"]


def test_works_inside_a_notebooks_event_loop(site, fetch):
    async def cell():
        return fetch()

    site.routes["/"] = html(STORY)
    assert asyncio.run(cell()).text


@pytest.mark.skipif(not SQLITE_DOCS.is_dir(), reason="needs Debian's sqlite3-doc package")
def test_crawls_a_real_site(site, scraper):
    for file in SQLITE_DOCS.glob("*.html"):
        site.routes[f"/{file.name}"] = lambda request, file=file: (200, {}, file.read_bytes())
    [pages] = scraper().sites([site.url("/index.html")], 6).values()
    assert [page.problem for page in pages.values()] == [None] * 6
    about = pages[site.url("/about.html")].text
    assert "serverless" in about
    assert "Search Documentation" not in about
