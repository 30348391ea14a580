import csv
from itertools import zip_longest

import pandas as pd
import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.ads.grouping import group_into_tests
from adtarget_dagster.experiments.ads.verdicts import judge
from adtarget_dagster.experiments.recognition import INPUTS
from adtarget_dagster.experiments.reports.report import read_report
from adtarget_dagster.inputs.recognition import FileHead
from tests.experiments.generated import PAPER

REPORTS = {
    "meta, unnamed total": """Reporting starts,Ad name,Age,Results,Result indicator,Impressions,Amount spent (EUR)
2026-03-01,,,,,3500,1030.5
2026-03-01,Total Comfort,18-24,20,link_click,1500,1000.25
2026-03-01,Total Comfort,25-34,,,1000,10.25
2026-03-01,Light,18-24,5,link_click,1000,20
""",
    "meta, pivot table": """Campaign name,Ad name,Age,Link clicks,Impressions,Amount spent (EUR)
,,,25,3500,1030.5
Spring,All,All,25,3500,1030.5
Spring,Total Comfort,All,20,2503,1010.5
Spring,Total Comfort,18-24,20,1500,1000.25
Spring,Total Comfort,25-34,,1000,10.25
Spring,Light,All,5,1000,20
Spring,Light,18-24,5,1000,20
""",
    "meta, German": """Anzeigenname;Ergebnisse;Impressionen;Ausgegebener Betrag (EUR)
Total Comfort;20;2.500;1.010,50
Light;5;1.000;20,00
""",
    "google, by day": """Ad group report
"March 1, 2026 - March 2, 2026"
Day,Ad group,Currency code,Results,Conversions,Clicks,Impr.,Cost
2026-03-01,Total Comfort,EUR,Purchase: 0.00,0.00,20,"2,400","1,000.50"
2026-03-01,Light,EUR, --,0.00,5,"1,000",20.00
2026-03-02,Total Comfort,EUR, --,0.00,0,100,10.00
2026-03-01,Total: Account,EUR, --,0.00,25,"3,400","1,020.50"
2026-03-02,Total: Account,EUR, --,0.00,0,100,10.00
""",
    "meta, Chinese": """报告开始日期,广告名称,成效,成效指标,展示次数,已花费金额 (EUR)
2026-03-01,,,,3500,1030.5
2026-03-01,Total Comfort,20,actions:link_click,2500,1010.5
2026-03-01,Light,5,actions:link_click,1000,20
""",
    "meta, pivoted by a breakdown that no list names": """Ad name,Time of day,Results,Impressions,Amount spent (EUR)
Total Comfort,All,20,2500,1010.5
Total Comfort,Morning,15,1500,1000.25
Total Comfort,Evening,5,1000,10.25
Light,All,5,1000,20
Light,Morning,5,1000,20
""",
    "google, with totals that no list names": """Status,Campaign,Currency code,Clicks,Impr.,Cost
Aktiv,Total Comfort,EUR,20,2500,1010.50
Aktiv,Light,EUR,5,1000,20.00
I alt: Konto,,EUR,25,3500,1030.50
I alt: Display,,EUR,5,1000,20.00
""",
    "a total of spend alone": """Ad name,Purchases,Impressions,Amount spent (EUR)
Total,25,,1030.5
Total Comfort,20,2500,1010.5
Light,5,1000,20
""",
    "google's API": """campaign.name,adGroup.name,adGroupAd.ad.id,adGroupAd.ad.name,customer.currencyCode,\
metrics.impressions,metrics.clicks,metrics.costMicros,metrics.conversions
Spring,Shoes,1,Total Comfort,EUR,2500,300,1010500000,20
Spring,Shoes,2,Light,EUR,1000,300,20000000,5
""",
    "tiktok": """Ad name,Ad group name,Cost,Impressions,Clicks (destination),Purchases (website),Currency
Total Comfort,Broad,1010.50,2500,400,20,EUR
Light,Broad,20.00,1000,450,5,EUR
Total of 2 results,-,1030.50,3500,850,25,EUR
""",
    "linkedin": """Creative Performance Report (in UTC)
"Report Start: March 1, 2026, 12:00 AM"

Start Date (in UTC),Campaign Group Name,Campaign Name,Creative Name,Ad ID,Currency,Total Spent,Impressions,Clicks
3/1/2026,Q1,Buyers,Old name,11,EUR,1000.50,2400,19
3/1/2026,Q1,Buyers,Light,12,EUR,20,1000,5
3/2/2026,Q1,Buyers,Total Comfort,11,EUR,10,100,1
""",
    "x": """Time period,Campaign name,Tweet ID,Tweet text,Impressions,Spend,Currency,Results,Result Type,Cost Per Result
2026-03-01,Spring,1801,Total Comfort,2500,1010.5,EUR,20,Link clicks,50.5
2026-03-01,Spring,1802,Light,1000,20,EUR,5,Link clicks,4
""",
    "microsoft": """"Report Name: Ads"
"Rows: 2"

Ad group,Ad ID,Title part 1,Impressions,Clicks,Spend,Conversions,Currency code
Shoes,[81001],Total Comfort,2500,90,1010.50,20,EUR
Shoes,[81002],Light,1000,90,20.00,5,EUR
Total,-,-,3500,180,1030.50,25,-

"©2026 Microsoft Corporation. All rights reserved. "
""",
    "amazon": """Currency,Campaign Name,Customer Search Term,Impressions,Clicks,Spend,14 Day Total Orders (#)
EUR,Mugs,Total Comfort,2500,200,"€1,010.50",20
EUR,Mugs,Light,1000,500,€20.00,5
""",
    "a level and totals that no list names": """Hakusana,Kampanja,Valuta,Klikkaukset,Näyttökerrat,Hinta
Total Comfort,Kevät,EUR,20,2500,1010.5
Light,Kevät,EUR,5,1000,20
Yhteensä: haku,Yhteensä: haku,EUR,25,3500,1030.5
Yhteensä: tili,Yhteensä: tili,EUR,35,4500,1130.5
""",
    "a first row that is the sum": """Ad name,Results,Impressions,Spend (EUR)
Összesen,25,3500,1030.51
Total Comfort,20,2500,1010.5
Light,5,1000,20
""",
    "conversions in the account's total alone": """Headline 1,Impr.,Clicks,Currency code,Cost,Conversions
Total Comfort,2500,20,EUR,1010.50,0.00
Light,1000,5,EUR,20.00,0.00
Total: Ads,3500,25,EUR,1030.50,0.00
Total: Account,9000,90,EUR,2000.00,1.00
""",
    "google, French": """Rapport sur les annonces
État\tTitre 1\tClics\tImpr.\tCoût\tCode de la devise
Activée\tTotal Comfort\t20\t2\u202f500\t1\u202f010,50\tEUR
Activée\tLight\t5\t1\u202f000\t20,00\tEUR
Total : compte\t --\t25\t3\u202f500\t1\u202f030,50\tEUR
""",
}


@pytest.fixture
def report(tmp_path):
    def report(text, **columns):
        (tmp_path / "ads.csv").write_text(text, encoding="utf-8")
        return read_report(tmp_path / "ads.csv", columns)

    return report


def variants(report):
    return group_into_tests(report).arms


@pytest.mark.parametrize("name", REPORTS)
def test_exports_give_the_same_variants(report, name):
    read = report(REPORTS[name])
    assert variants(read)[["variant", "currency", "results", "impressions", "spend"]].to_numpy().tolist() == [
        ["Total Comfort", "EUR", 20, 2500, 1010.5],
        ["Light", "EUR", 5, 1000, 20],
    ]
    assert read.mismatch is None


def save_workbook(path, sheets):
    with pd.ExcelWriter(path) as workbook:
        for name, rows in sheets.items():
            pd.DataFrame(zip_longest(*rows)).T.to_excel(
                workbook, sheet_name=name, header=False, index=False, startrow=1, startcol=1
            )
    return path


def test_metas_workbook_is_read_from_its_raw_sheet(tmp_path):
    header = ["Campaign name", "Ad name", "Day", "Results", "Impressions", "Amount spent (EUR)"]
    first, second = pd.Timestamp("2026-03-01"), pd.Timestamp("2026-03-02")
    raw = [
        ["Spring", "Tea", first, 2, 100, 7.125],
        ["Spring", "Tea", second, None, 50, 1],
        ["Spring", 7, first, 1, 30, 2],
    ]
    merged = [raw[0], [None, None, *raw[1][2:]], [None, *raw[2][1:]]]
    sheets = {
        "Formatted Report": [["My report"], header, *merged],
        "Raw Data Report": [["My report"], header, [None, None, None, 3, 180, 10.125], *raw],
    }
    read = read_report(save_workbook(tmp_path / "ads.xlsx", sheets))
    figures = variants(read)[["variant", "results", "impressions", "spend"]].to_numpy().tolist()
    assert (figures, read.total_rows, read.mismatch) == ([["Tea", 2, 150, 8.125], ["7", 1, 30, 2]], 1, None)


@pytest.mark.parametrize("name", ["google, by day", "meta, pivot table"])
def test_a_workbook_reads_like_the_csv(report, tmp_path, name):
    sheets = {"Notes": [["Sent on Monday"]], "Report": list(csv.reader(REPORTS[name].splitlines()))}
    read = read_report(save_workbook(tmp_path / "ads.xlsx", sheets))
    pd.testing.assert_frame_equal(variants(read), variants(report(REPORTS[name])))


def test_a_total_that_disagrees_is_reported_and_not_added(report):
    read = report(PAPER + "Total,1060,,50000,81.06\n")
    assert variants(read).impressions.sum() == 44_461
    assert "44,461 impressions" in read.mismatch


def test_an_ad_may_be_named_like_a_total(report):
    assert len(variants(report(PAPER + "Total: 50% off,3,90,100,1\n"))) == 7


def test_different_ads_with_one_headline_stay_apart(report):
    read = report("Headline 1,Headline 2,Clicks,Impr.,Cost\nTea,Hot,1,10,1\nTea,Iced,2,20,1\nTea,Hot,1,10,1\n")
    assert variants(read)[["variant", "results"]].to_numpy().tolist() == [["Tea", 2], ["Tea (2)", 2]]
    old = report("Ad,Description line 1,Clicks,Impressions,Cost\nTea,Hot,1,10,￥1\nTea,Iced,2,20,￥1\n")
    assert variants(old).variant.tolist() == ["Tea", "Tea (2)"]


def test_ads_are_told_apart_by_id_or_else_by_their_ad_set(report):
    header = "Ad set name,Ad name,Ad ID,Results,Impressions\n"
    by_id = report(header + "Run,New,11,1,10\nRun,New,12,2,30\nWalk,New,13,4,70\n")
    assert variants(by_id).variant.tolist() == ["New (Run) (11)", "New (Run) (12)", "New (Walk)"]
    spoilt = header + "Run,New,1.2E+17,1,10\nRun,Old,1.2E+17,2,30\nWalk,New,1.2E+17,4,70\n"
    assert variants(report(spoilt)).variant.tolist() == ["New (Run)", "Old", "New (Walk)"]
    assert variants(report(spoilt, variant="Ad name")).results.tolist() == [5, 2]


def test_subtotals_are_found_by_their_sums(report):
    rows = "A,x,1,10,1\nA,y,2,30,2\n,Välisumma,3,40,3\nB,z,5,70,4\nB,w,1,15,1\n,Välisumma,6,85,5\n,Kaikki,9,125,8\n"
    assert variants(report("Campaign,Ad name,Clicks,Impressions,Cost\n" + rows)).variant.tolist() == list("xyzw")


def test_an_ad_with_the_others_impressions_is_no_total(report):
    assert len(variants(report("Ad name,Clicks,Impressions,Cost\nA,1,100,1\nB,2,100,1\nC,9,200,2\n"))) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Ad name,Attribution setting,Results,Impressions\nA,7-day click,200,9000\nB,1-day click,90,9000\n",
        "Ad name,Ikkuna,Results,Impressions\nA,7 Tage nach Klick,200,9000\nB,1 Tag nach Klick,90,9000\n",
        "Ad name,Objective,Results,Result type,Impressions\nA,Traffic,100,link_click,9000\nB,Sales,,,9000\n",
        "Ad name,Results,Result type,Link clicks,Impressions\nA,100,link_click,100,9000\nB,,,150,9000\n",
        "Campaign,Campaign type,Interactions,Impr.\nA,Search,100,9000\nB,Video,3000,9000\n",
        "Campaign,Interactions,Impr.\nA,100,9000\nB,3000,9000\n",
        "Ad name,Results,Result type,Reach,Impressions\nA,,,8000,9000\nB,,,4000,9000\n",
        "Ad name,Results,Result type,Reach,Impressions\nA,8000,reach,8000,9000\nB,4000,reach,4000,9000\n",
    ],
)
def test_unlike_things_and_reach_get_no_verdict(report, text):
    judged = judge(group_into_tests(report(text)))
    assert len(judged) == 2
    assert not judged.verdict.isin(["better", "worse"]).any()


@pytest.mark.parametrize("name", REPORTS)
def test_init_recognises_what_can_be_read(tmp_path, name):
    (tmp_path / "export.csv").write_text(REPORTS[name], encoding="utf-8")
    assert INPUTS[0].recognise(FileHead(tmp_path / "export.csv"))


def test_reach_is_not_added_up(report):
    assert variants(report(PAPER + "Variant 0,1,10,10,1\n")).reach.isna().tolist() == [True] + [False] * 5


def test_kinds_of_result_and_currencies_are_judged_apart(report):
    rows = "A,50,click,1000,5,USD\nB,9,click,2000,5,USD\nA,2,lead,900,5,USD\nC,80,click,500,5,EUR\nD,,,10,1,USD\n"
    judged = judge(group_into_tests(report("Ad name,Results,Result type,Impressions,Spend,Currency\n" + rows)))
    assert judged[["variant", "result_type", "control", "verdict"]].to_numpy().tolist() == [
        ["A", "click", "B", "better"],
        ["B", "click", "B", "control"],
        ["A", "lead", "A", "control"],
        ["C", "click", "C", "control"],
        ["D", "unknown", "D", "unclear"],
    ]


def test_mistakes_are_named(report):
    with pytest.raises(UserError, match="no column of impressions"):
        report("Ad,Seen,Clicks\nA,10,1\n")
    assert variants(report("Ad,Seen,Clicks\nA,10,1\n", impressions="Seen")).impressions.tolist() == [10]
    with pytest.raises(UserError, match="row 3: 'Results' is not a number"):
        report(PAPER.replace("147", "many"))
    with pytest.raises(UserError, match="Did you mean 'Variant 0'"):
        group_into_tests(report(PAPER), control="Varient 0")


def test_a_campaign_that_is_after_leads_is_judged_on_them(tmp_path):
    (tmp_path / "ads.csv").write_text(
        "Campaign name,Ad name,Impressions,Spend,Clicks,Conversions,Leads\n"
        "Shop,A,1000,50,40,7,1\nShop,B,1300,60,30,0,2\nForms,C,1700,70,20,0,9\nDud,D,2100,80,10,0,0\n"
    )
    rows = read_report(tmp_path / "ads.csv").rows
    assert rows["results"].tolist() == [7, 0, 9, 0]
    assert rows["result_type"].tolist() == ["Conversions", "Conversions", "Leads", "Conversions"]
