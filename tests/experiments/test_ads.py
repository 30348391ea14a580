from itertools import product

import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.experiments.ads.grouping import group_into_tests
from adtarget_dagster.experiments.ads.segments import judge_segments
from adtarget_dagster.experiments.ads.verdicts import judge
from adtarget_dagster.experiments.reports.report import read_report
from tests.experiments.generated import PAPER, ad_tests

DECIDED = ["better", "worse"]


def test_the_papers_changes_are_reproduced_and_only_one_rate_is_clearly_better(tmp_path):
    (tmp_path / "ads.csv").write_text(PAPER)
    judged = judge(group_into_tests(read_report(tmp_path / "ads.csv"), control="Variant 0"))
    assert ((judged.results_change + 1) * 100 + 0.01).round().tolist() == [100, 123, 164, 200, 133, 163]
    assert ((judged.reach_change + 1) * 100).round().tolist() == [100, 146, 141, 190, 121, 156]
    assert judged.verdict.tolist() == ["control", "unclear", "better", "unclear", "unclear", "unclear"]
    assert judged.cost_verdict.tolist() == ["control"] + ["better"] * 5
    assert judged.note.notna().tolist() == [False, False, False, True, False, False]
    assert judged.action.tolist() == ["pause"] * 3 + ["scale"] + ["pause"] * 2
    assert judged.budget_share.sum() == pytest.approx(1)


def read_daily(rates, tests, days):
    """Each day's verdicts of so many tests of ads with these rates, by day, test and ad."""
    random, count = np.random.default_rng(0), len(rates)
    clicks = random.binomial(1500, rates, (days, tests, count)).cumsum(axis=0)
    day, test, ad = np.indices(clicks.shape).reshape(3, -1)
    report = ad_tests(
        clicks.ravel(), 1500 * (day + 1), within=["Ad set name"], Ad_set_name=day * tests + test, Ad_name=ad
    )
    return judge(report).verdict.to_numpy().reshape(clicks.shape)


@pytest.mark.parametrize("rates", [[0.02] * 2, [0.02] * 5, [0.02] * 4 + [0.01]])
def test_equal_ads_are_seldom_told_apart_however_often_they_are_read(rates):
    equal = read_daily(rates, tests=100, days=15)[:, :, np.equal(rates, 0.02)]
    assert np.isin(equal, DECIDED).any(axis=(0, 2)).mean() <= 0.05


def test_a_real_gain_is_found():
    assert (read_daily([0.02, 0.026], tests=100, days=15)[-1, :, 1] == "better").mean() >= 0.75


def test_the_impressions_needed_give_the_promised_power():
    total = int(2000 + judge(ad_tests([40, 50], 2000)).impressions_needed[1])
    clicks = np.random.default_rng(0).binomial(total, [0.02, 0.025], (300, 2)).ravel()
    place = np.arange(600)
    judged = judge(ad_tests(clicks, total, Ad_set_name=place // 2, Ad_name=place))
    assert (judged.verdict[1::2] == "better").mean() == pytest.approx(0.8, abs=0.07)


def test_odd_figures_get_no_false_verdict():
    judged = judge(ad_tests([10, 0, 0, 900], [1000, 0, 5, 300], [10.0, 0.0, 0.01, np.nan]))
    assert judged.verdict.tolist() == ["control", "unclear", "unclear", "better"]
    assert judged.cost_verdict.tolist() == ["control"] + ["unclear"] * 3


def test_a_report_without_spend_gets_actions_but_no_budget():
    judged = judge(ad_tests([100, 300], 9000, np.nan))
    assert judged.action.tolist() == ["pause", "scale"]
    assert judged.budget_share.isna().all()


@pytest.mark.parametrize(
    ("column", "off"),
    [("Ad_delivery", "inactive"), ("Campaign_status", "Paused"), ("effective_status", "ADSET_PAUSED")],
)
def test_an_ad_that_is_switched_off_is_neither_scaled_nor_funded(column, off):
    judged = judge(ad_tests([100, 400, 250], 9000, **{column: ["active", off, "active"]}))
    assert judged.verdict.tolist() == ["control", "better", "better"]
    assert judged.action.tolist() == ["pause", "leave off", "scale"]
    assert judged.budget_share.tolist() == pytest.approx([0, 0, 1])
    assert "consider running it again" in judged.reason[1]


def test_a_winner_that_runs_alone_is_scaled_and_a_finished_one_is_run_again():
    assert judge(ad_tests([100, 400], 9000, Delivery=["paused", "active"])).action.tolist() == ["leave off", "scale"]
    finished = judge(ad_tests([100, 400], 9000, Delivery="completed"))
    assert finished.action.tolist() == ["leave off", "run again"]
    assert finished.budget_share.tolist() == pytest.approx([0, 1])


def test_an_ads_latest_status_counts():
    days = {"Ad_name": list("ABAB"), "Day": ["2026-03-01"] * 2 + ["2026-03-02"] * 2}
    judged = judge(ad_tests([100, 400] * 2, 9000, Delivery=["paused", "active", "active", "paused"], **days))
    assert judged.is_off.tolist() == [False, True]


def test_nothing_costs_100_percent_less_than_a_control_without_results():
    judged = judge(ad_tests([0, 40], [90_000, 20_000]))
    assert judged.cost_verdict[1] == "better"
    assert judged[["cost_change", "cost_change_low"]].isna().all(axis=None)


def test_only_ads_of_one_audience_are_compared_unless_asked():
    ads = {"Ad_set_name": ["New", "New", "Buyers"], "Ad_name": list("ABC")}
    judged = judge(ad_tests([100, 100, 400], 9000, **ads))
    assert judged[["test", "verdict"]].to_numpy().tolist() == [
        ["New", "control"],
        ["New", "unclear"],
        ["Buyers", "control"],
    ]
    assert "same days" in judged.caveat[0]
    together = judge(ad_tests([100, 100, 400], 9000, within=[], **ads))
    assert together.verdict[2] == "better"
    assert "same audience" in together.caveat[0]


def test_a_named_control_serves_each_test():
    ads = {"Ad_set_name": list("XXYY"), "Ad_name": ["New", "Old"] * 2}
    judged = judge(ad_tests([90, 10, 90, 10], [9000, 1000] * 2, within=["Ad set name"], control="old", **ads))
    assert judged.control.tolist() == ["Old"] * 4
    assert judged.groupby("test").budget_share.sum().tolist() == pytest.approx([1, 1])


def test_ads_that_ran_at_other_times_are_other_tests():
    runs = {"Starts": ["2026-01-01", "2026-01-03", "2026-11-20"], "Ends": ["2026-01-31", "2026-01-31", "2026-11-30"]}
    judged = judge(ad_tests([100, 200, 400], 9000, **runs))
    assert judged.verdict.tolist() == ["control", "better", "control"]
    assert judged.test[2] == "All ads from 2026-11-20 to 2026-11-30"


def test_a_good_day_favours_no_ad():
    """Both get 1% on Monday and 5% on Tuesday. Only B ran on Wednesday, and only C on Thursday."""
    days = {"Ad_name": list("AABBBC"), "Day": ["Mon", "Tue", "Mon", "Tue", "Wed", "Thu"]}
    judged = judge(ad_tests([900, 50, 10, 450, 900, 900], [90_000, 1000, 1000, 9000, 9000, 9000], **days))
    assert judged.verdict.tolist() == ["control", "unclear", "control"]
    assert judged.rate_change[1] == pytest.approx(0)


def test_barely_shown_ads_get_a_capped_test_budget():
    judged = judge(ad_tests([400, 250, 1, 1, 0, 2], [200_000, 200_000, 13, 40, 60, 90]))
    assert judged.action.tolist() == ["scale", "pause"] + ["keep testing"] * 4
    assert judged.budget_share[0].round(9) >= 0.85
    assert judged.budget_share[2:].between(0.005, 0.04).all()


def test_minors_get_no_budget_and_their_clicks_earn_none():
    ads = {"Ad_name": list("AABC"), "Ikä": ["13-17", "25-34", "25-34", "13-17"]}
    judged = judge(ad_tests([900, 50, 200, 900], 9000, **ads))
    assert judged.budget_share.tolist() == pytest.approx([0, 1, 0])
    assert "under 18" in judged.reason[2]
    assert judge(ad_tests([9, 5], 900, Age="13-17")).budget_share.tolist() == [0, 0]


@pytest.mark.parametrize(
    "ages",
    [
        ["AGE_13_17", "AGE_18_24", "AGE_55_100"],
        ["13 - 17", "18 - 24", "65 or more"],
        ["13-17, female", "18-24, male", "Unknown"],
        ["13～17歳", "18～24歳", "65歳以上"],
    ],
)
def test_minors_are_known_by_each_platforms_bands_and_win_no_verdict(ages):
    judged = judge(ad_tests([900, 50, 200], 9000, Ad_name=list("AAB"), Age=ages))
    assert judged.spend_on_minors.tolist() == [90, 0]
    assert judged.cost_verdict.tolist() == ["control", "better"]


def test_an_ad_set_named_for_teenagers_gets_no_budget():
    names = ["US_Teens_13-17", "Sale May 13-17", "Push 2026-03-13_17", "SKU 113-170"]
    assert judge(ad_tests([90, 30, 30, 30], 9000, Ad_set_name=names)).budget_share.gt(0).tolist() == [0, 1, 1, 1]


def test_a_good_placement_favours_no_ad():
    places = {"Ad_name": list("AABB"), "Placement": ["Feed", "Network"] * 2}
    judged = judge(ad_tests([900, 300, 100, 2700], [90_000, 10_000, 10_000, 90_000], **places))
    assert (judged.verdict[1], judged.rate_change[1]) == ("unclear", pytest.approx(0))


def test_ads_aimed_at_other_ages_are_other_tests():
    judged = judge(ad_tests([100, 110, 400], 9000, Age=["25-34", "25-34", "45-54"]))
    assert judged.test.tolist() == ["All ads, 25-34"] * 2 + ["All ads, 45-54"]


def test_two_lucky_results_pause_no_other_ad():
    judged = judge(ad_tests([10, 5, 2], [500_000, 280_000, 7000], [61, 32, 1.4]))
    assert judged.budget_share[2] < 0.55
    assert set(judged.action) == {"keep testing"}


def test_an_ad_with_dearer_but_larger_sales_is_kept():
    judged = judge(ad_tests([100, 45], 50_000, Conversion_value=[900, 9000]))
    assert judged.return_on_spend.tolist() == [1.8, 18]
    assert set(judged.action) == {"keep testing"}
    assert judged.budget_share[1] >= 0.499


def test_an_ad_set_that_spends_without_a_result_is_paused():
    judged = judge(ad_tests([0, 0, 100], 90_000, Ad_set_name=list("XXY"), Ad_name=list("ABC")))
    assert (judged.action[:2].tolist(), judged.budget_share.tolist()) == (["pause"] * 2, [0, 0, 1])


def test_shares_lose_fewer_clicks_than_thompson_sampling():
    tests, random = 150, np.random.default_rng(0)
    rates = 0.015 * random.lognormal(0, 0.3, (tests, 5))

    def thompson(clicks, shown):
        draws = random.beta(1 + clicks, 1 + shown - clicks, (300, tests, 5))
        return (draws == draws.max(axis=2, keepdims=True)).mean(axis=0)

    def ours(clicks, shown):
        place = np.arange(clicks.size)
        report = ad_tests(clicks.ravel(), shown.ravel(), within=["Ad set name"], Ad_set_name=place // 5, Ad_name=place)
        return judge(report).budget_share.to_numpy().reshape(tests, 5)

    def lost(method):
        shown, total = np.full((tests, 5), 300), 0
        clicks = random.binomial(shown, rates)
        for _ in range(8):
            more = (3000 * method(clicks, shown)).round().astype(int)
            shown, clicks = shown + more, clicks + random.binomial(more, rates)
            total += (more * (rates.max(axis=1, keepdims=True) - rates)).sum()
        return total

    assert lost(ours) < 0.9 * lost(thompson)


def test_winners_are_found_in_each_age_and_no_gender():
    cells = pd.DataFrame(product("AB", ["18-24", "25-34", "65+"], ["female", "male"]))
    effect = cells[1].map({"18-24": 0.6, "65+": 1.4}).fillna(1).where(cells[0] == "B", 1)
    clicks = np.random.default_rng(0).binomial(30_000, 0.02 * effect)
    found = judge_segments(ad_tests(clicks, 30_000, Ad_name=cells[0], Age=cells[1], Gender=cells[2]))
    decided = found[found.verdict.isin(DECIDED)]
    assert decided[["variant", "value", "verdict"]].to_numpy().tolist() == [
        ["B", "18-24", "worse"],
        ["B", "65+", "better"],
    ]


def test_texts_are_compared_within_their_ad():
    texts = {"Ad_name": list("AAB"), "Text": ["Hot tea", "Iced tea", "Coffee"]}
    found = judge_segments(ad_tests([100, 200, 900], [9000, 8000, 9000], **texts))
    assert found[["variant", "value", "control", "verdict"]].to_numpy().tolist() == [
        ["A", "Hot tea", "Hot tea", "control"],
        ["A", "Iced tea", "Hot tea", "better"],
    ]
