import re

import pytest

from adtarget_dagster.report.formats import prose, shown
from adtarget_dagster.report.page import open_report
from tests.report.reading import actions, read, rows, section, text


def test_a_card_has_one_size_and_its_steps_add_up_to_it(sample):
    sizes = sample.query("select campaign, count(*) as size from audiences where not holdout group by campaign")
    cards = {text(card.find("h3")): card for card in read(sample).iter("article")}
    assert cards.keys() == set(sizes.campaign)
    for name, size in sizes.values:
        *steps, total = (int(count.replace(",", "").replace("−", "-")) for _, count in rows(cards[name]))
        assert sum(steps) == total == size == int(text(cards[name].find("p")).split()[0])
        shares = re.findall(r"(?:For|for the other) ([\d.]+)%", text(cards[name]))
        assert sum(map(float, shares)) == pytest.approx(100, abs=2)  # every member's ad is shown
    [ecpm] = sample.query("select ecpm from campaign_plans where campaign = 'espresso'").ecpm
    assert f"At 0.40 USD a click, 1,000 impressions would cost {ecpm:.2f} USD." in text(cards["espresso"])


def test_the_report_is_dated_has_no_jargon_and_names_nobody(sample):
    page = read(sample)
    told = text(page.body)
    assert re.search(r"Made on \d+ \w+ 20\d\d at \d\d:\d\d UTC\. Orders: 5 May 2025 to 28 Feb 2026", told)
    assert "Click logs: 1 Mar 2026 to 16 Mar 2026" in told and "Ad report: 20 Feb 2026 to 26 Feb 2026" in told
    assert not re.findall(r"(?i)the paper|hidden follow|\w__\w|eCPM|NDCG|\bCTR\b|alpha|\bnan\b|`", told)
    assert "AUC The chance" in " ".join(page.get_element_by_id("terms").itertext())
    assert not [user for user in sample.world.people.user_id if user in told]
    assert "@example.com" not in told.lower()
    assert not sample.build("report")  # the date makes nothing stale


def test_the_app_gets_the_reports_own_parts(sample):
    read(sample)
    page = (sample.folder / "report.html").read_text("utf-8")
    with open_report(sample.plan()) as report:
        assert all(part and part in page for part in (report.section("budget"), report.section("results")))
        assert "<h3>beans</h3>" in report.card("beans") and not report.card("no such campaign")
        assert not report.section("sync")


def test_a_project_that_has_not_run_has_empty_parts(project):
    project.write("ads.csv", "Ad name,Results,Impressions\nA,5,100\n")
    project.configure('[ad_results]\nreport = "ads.csv"')
    with open_report(project.plan()) as report:
        assert not report.actions and not report.section("ads") and "Nothing is waiting" in report.page()


def test_the_ads_table_keeps_the_winner_and_keeps_kinds_of_result_apart(project):
    purchase, click = "actions:offsite_conversion.fb_pixel_purchase", "actions:link_click"
    lines = [f"Filler {n},Set {n // 2},500,{click},50000,200" for n in range(90)]
    lines += [f"Gardening_Video_15s_{end},Sales,{sales},{purchase},40000,900" for end, sales in (("A", 90), ("B", 1))]
    header = "Ad name,Ad set name,Results,Result indicator,Impressions,Amount spent (EUR)"
    project.write("ads.csv", "\n".join([header, *lines]))
    project.configure('[ad_results]\nreport = "ads.csv"')
    page = read(project)
    purchases, clicks = page.get_element_by_id("ads").iter("table")
    assert [text(each.find("caption")) for each in (purchases, clicks)] == [
        "Judged on purchases",
        "Judged on link clicks",
    ]
    winner, loser = rows(purchases)
    assert winner[0].startswith("Gardening_Video_15s_A") and winner[-1].startswith("Spend more")
    assert loser[1:4] == ["40,000", "900 EUR", "1 0.0025% of impressions"] and loser[-1].startswith("Stop")
    assert f"Another {90 - len(rows(clicks))} are left out" in section(page, "ads")
    assert list(actions(page)) == ["Stop 1 ad", "Spend more on 1 ad", "Give 45 tests more time"]
    assert "Undated: ad report." in text(page.body)


def test_a_winner_that_was_switched_off_is_worth_another_try(project):
    lines = "Old,inactive,300,20000,100", "Poor,inactive,20,20000,100", "New,active,100,30000,150"
    project.write("ads.csv", "\n".join(["Ad name,Ad delivery,Results,Impressions,Amount spent (EUR)", *lines]))
    project.configure('[ad_results]\nreport = "ads.csv"')
    [table] = read(project).get_element_by_id("ads").iter("table")
    advice = {row[0].split()[0]: row[-1] for row in rows(table)}
    assert advice["Old"].startswith("Worth another try") and advice["Poor"].startswith("Leave off")


@pytest.mark.parametrize(
    ("setting", "told", "cost"),
    [("", "An amount with no currency", "500"), ('currency = "chf"', "taken to be in CHF", "500 CHF")],
)
def test_a_currency_is_named_or_said_to_be_unknown(project, setting, told, cost):
    project.write("test.csv", "arm,revenue\n" + "mail,10\nmail,0\ncontrol,0\ncontrol,0\n" * 100)
    project.configure(f'{setting}\n[[experiments]]\nname = "spring"\npeople = "test.csv"\ncost = 500')
    page = read(project)
    [row] = rows(page.get_element_by_id("results"))
    assert told in text(page.body) and (row[1], row[4]) == ("Paid for itself", cost)


def test_unreadable_rows_are_told(project):
    project.write("profiles.csv", "user_id,text\n,nobody\n" + "".join(f"u{n},coffee\n" for n in range(200)))
    project.configure('[social]\nprofiles = "profiles.csv"')
    page = read(project)
    assert "profiles.csv: 1 unreadable row" in section(page, "problems") and "1 warning" in section(page, "actions")


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ("[interests]\nfollows = 'follows.csv'", "interests"),
        ("[survey]\nresponses = 'responses.csv'", "surveys"),
        ("[audience]\ncontacts = 'contacts.csv'", "problems"),
    ],
)
def test_a_section_works_alone(project, sample, settings, name):
    for file in ("follows", "responses", "contacts"):
        project.write(f"{file}.csv", sample.world.tables[file].head(400))
    project.configure(settings)
    sections = {each.get("id") for each in read(project).iter("section")}
    assert name in sections and not sections & {"clicks", "campaigns", "budget", "sync", "experiments"}


@pytest.mark.parametrize(
    ("value", "style", "expected"),
    [
        (0.0000042, "rate", "0.00042%"),
        (0.999, "rate", "100%"),
        (0, "rate", "0%"),
        (0.0042, "money", "0.0042 EUR"),
        (84.224, "money", "84.22 EUR"),
        (-12345.6, "money", "-12,346 EUR"),
        (236, "about", "236"),
        (0.86, "about", "0.86"),
        (float("nan"), "money", "–"),
    ],
)
def test_a_figure_is_rounded_to_suit_its_size(value, style, expected):
    assert shown(value, style, "EUR") == expected


def test_only_commands_and_settings_become_markup():
    assert prose("Run `adtarget sync`. `<b>`") == "Run <code>adtarget sync</code>. `&lt;b&gt;`"
