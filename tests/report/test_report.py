import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def page_of(project):
    project.build("report")
    return (project.folder / "report.html").read_text(encoding="utf-8")


def test_the_report_leads_with_each_campaign_and_names_nobody(sample):
    page = re.sub(r"base64,[^\"]*", "", page_of(sample))
    findings = page[: page.index('<section id="audiences">')]
    for plan in sample.query("select campaign, members - held_out as shown, headline from campaign_plans").itertuples():
        assert f'<h2>{plan.campaign}</h2>\n    <p class="big">{plan.shown} ' in findings
    assert not [user for user in sample.world.people.user_id if user in page]
    assert "@example.com" not in page.lower()


@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_report_opens_offline_without_errors_and_fits_a_phone(sample):
    page_of(sample)
    address, errors, requests = (sample.folder / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.set_viewport_size({"width": 375, "height": 800})
        page.goto(address)
        pictures = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert len(pictures) > 10
    assert all(pictures)
    assert (errors, requests) == ([], [address])


def test_users_text_stays_text_and_unreadable_rows_are_told(project):
    rows = "".join(f"<script>alert({number})</script>,{number + 5},1000,10\n" for number in range(2))
    project.write("ads.csv", "Ad name,Results,Impressions,Amount spent (USD)\n" + rows)
    project.write("profiles.csv", "user_id,text\n,nobody\n" + "".join(f"u{n},coffee\n" for n in range(200)))
    project.configure('[ad_results]\nreport = "ads.csv"\n[social]\nprofiles = "profiles.csv"')
    page = page_of(project)
    assert "<script>" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert "profiles.csv: 1 unreadable row" in page


@pytest.mark.parametrize(
    ("section", "keys", "heading"),
    [
        ("interests", "follows = 'follows.csv'", "Interests"),
        ("survey", "responses = 'responses.csv'", "Survey and ads"),
        ("audience", "contacts = 'contacts.csv'", "Data problems"),
    ],
)
def test_a_section_works_alone(project, sample, section, keys, heading):
    for name in ("follows", "responses", "contacts"):
        project.write(f"{name}.csv", sample.world.tables[name].head(400))
    project.configure(f"[{section}]\n{keys}")
    page = page_of(project)
    assert f"<h2>{heading}</h2>" in page
    assert "<h2>Clicks</h2>" not in page
