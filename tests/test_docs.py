import re
from pathlib import Path

import pytest

from docs.generate import PAGES

ROOT = Path(__file__).parent.parent
LINK = re.compile(r"]\((?!http)([^)#]*)#?([^)]*)\)")


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_match_the_code(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == PAGES[name](), "run `make docs`"


def places(page):
    """The page's own address, and those of its headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE) if page.suffix == ".md" else []
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


def test_links_lead_to_a_page_and_a_heading_that_exist():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [(page, *link) for page in pages for link in LINK.findall(page.read_text("utf-8"))]
    assert len(links) > len(pages)
    for page, file, heading in links:
        target = page.parent / file if file else page
        assert target.exists() and heading in places(target), f"{page.name} links to {file}#{heading}"
