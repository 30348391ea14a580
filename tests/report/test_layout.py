"""The report in a browser: on a desk, on a phone and on paper."""

import shutil
import subprocess
from datetime import date, timedelta
from unicodedata import normalize

import pandas as pd
import pytest

from tests.browser import PAPER, PHONE, overflowing
from tests.report.reading import read
from tests.scratch import ScratchProject

pytestmark = pytest.mark.browser

CAMPAIGNS = ["2027_Q1_US_Prospecting_Gardening_Interest", "春の新生活キャンペーン", "W" * 80]
MARKUP = "</text></svg><img src=x onerror=alert(1)>\"'&amp;{{7*7}}"
ADS = [
    *(f"2027_Q1_US_Prospecting_Gardening_Interest_Video_15s_{end}_Broad_Mobile_Feed" for end in "AB"),
    "送料無料キャンペーン動画" * 5,
    "عرض الربيع الكبير",
    "Весняний РОЗПРОДАЖ ЩОДНЯ 🌸🌸🌸 " * 3,
    MARKUP,
]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A project with long, non-Latin and markup-like names wherever users give one, and large figures."""
    project = ScratchProject(tmp_path_factory.mktemp("awkward"))
    people = [f"u{n}" for n in range(236)]
    orders = [
        (person, date(2026, 6, 1) - timedelta(ago), 1_234_567, "JPY")
        for n, person in enumerate(people)
        for ago in range(n % 30, 100, 20 + n % 40)
    ]
    project.write("orders.csv", pd.DataFrame(orders, columns=["user_id", "time", "amount", "currency"]))
    project.write("contacts.csv", pd.DataFrame({"user_id": people, "email": [f"{p}@example.com" for p in people]}))
    ads = [(name, MARKUP, 10_000 * (n + 1), 123_456_789, 98_765_432) for n, name in enumerate(ADS)]
    columns = ["Ad name", "Ad set name", "Purchases", "Impressions", "Amount spent (JPY)"]
    project.write("ads.csv", pd.DataFrame(ads, columns=columns))
    arms = [("control", 9_999_999 * (n % 9 == 0)) for n in range(300)]
    arms += [(name, 9_999_999 * (n % 2)) for name in (ADS[0], MARKUP) for n in range(300)]
    project.write("test.csv", pd.DataFrame(arms, columns=["arm", "revenue"]))
    answers = {ADS[2]: [ADS[0], MARKUP] * 30, MARKUP: [ADS[2], ADS[3]] * 30}
    project.write("survey.csv", pd.DataFrame(answers))
    project.configure(
        '[orders]\nlines = "orders.csv"\n[audience]\ncontacts = "contacts.csv"\n[ad_results]\nreport = "ads.csv"\n'
        '[survey]\nresponses = "survey.csv"\n[budget]\ntotal = 987654321\n'
        f'[[experiments]]\nname = "{CAMPAIGNS[0]}_Mail"\npeople = "test.csv"\ncost = 123456789\n'
        + "".join(f'[[campaigns]]\nname = "{name}"\nk = 236\n' for name in CAMPAIGNS)
    )
    return project


def visit(page, project):
    read(project)
    page.goto(address := (project.folder / "report.html").as_uri())
    return address


@pytest.mark.parametrize("name", ["sample", "awkward"])
def test_it_opens_offline_and_nothing_runs_off_a_desk_a_phone_or_paper(page, request, name):
    messages, requests = [], []
    page.on("console", lambda message: messages.append(message.text))
    page.on("request", lambda sent: requests.append(sent.url))
    address = visit(page, request.getfixturevalue(name))
    assert (messages, requests) == ([], [address]) and page.locator("svg").count() > 5
    for width, media in ((1280, "screen"), (900, "screen"), (PHONE["width"], "screen"), (PAPER["width"], "print")):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        assert overflowing(page) == [], (width, media)
    assert page.evaluate("[...document.links].filter(link => !document.querySelector(link.hash)).length") == 0


def test_a_phone_labels_each_figure_and_can_read_the_plots(page, awkward):
    page.set_viewport_size(PHONE)
    visit(page, awkward)
    cell = page.locator("#ads td.number").first
    assert cell.evaluate("cell => getComputedStyle(cell, '::before').content") == '"Impressions"'
    assert min(page.locator("svg").evaluate_all("all => all.map(svg => 12 * svg.getScreenCTM().a)")) >= 10.5  # pixels


def test_users_text_stays_text(page, awkward):
    visit(page, awkward)
    assert page.locator("img, script").count() == 0
    for name in ("actions", "results", "ads", "budget"):
        assert MARKUP in page.locator(f"#{name}").inner_text()
    plotted = "".join(page.locator("#experiments svg text").all_text_contents()).replace(" ", "")
    assert all(name.replace(" ", "") in plotted for name in ADS)  # whole, so that no two look alike


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_a_print_has_every_name_and_digit(page, awkward, tmp_path):
    visit(page, awkward)
    figures = set(page.locator(".number .value, .range").all_inner_texts())
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    done = subprocess.run(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], capture_output=True, check=True)
    pages = normalize("NFKC", done.stdout.decode())  # a font may give a ligature or a radical for a letter
    printed = " ".join(pages.split())
    assert {"236", "123,456,789", "98,765,432 JPY"} <= figures
    assert not [figure for figure in figures if figure not in printed]
    assert "What to do next" in pages.split("\f")[0] and "page 2 of" in printed
    joined = "".join(printed.split())
    assert all(name in joined for name in CAMPAIGNS + ADS[:3])
    assert ADS[2] in joined.partition("Advariantsagainsttheircontrol")[2]  # a missing glyph would print as no text
