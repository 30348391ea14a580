import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.ads.verdicts import judge
from adtarget_dagster.experiments.budget.curves import growth
from adtarget_dagster.experiments.budget.options import Option, from_ads, from_plan
from adtarget_dagster.experiments.budget.plan import plan_budget
from adtarget_dagster.settings.experiments import Budget
from tests.experiments.generated import ad_tests
from tests.report.reading import read, text

ADS = """Campaign name,Ad set name,Ad name,Age,Results,Result indicator,Impressions,Amount spent (USD)
Shoes,Runners,Fast,25-34,200,purchase,90000,1000
Shoes,Runners,Slow,25-34,60,purchase,90000,1000
Shoes,Runners,Lucky,25-34,1,purchase,20,0.2
Shoes,School,Teens,13-17,900,purchase,90000,1000
Mail,Readers,Letter,25-34,300,purchase,90000,500
"""
CURVES = {
    "saturating": lambda scale, bend: scale / (bend + (1 - bend) * scale),
    "power": lambda scale, bend: scale**bend,
    "exponential": lambda scale, bend: np.expm1(-2 * (1 - bend) * scale) / np.expm1(-2 * (1 - bend)),
}


def account(seed, curve, campaigns=12, days=28):
    """Campaigns with known curves, their daily report, and the results that any amounts would bring."""
    random = np.random.default_rng(seed)
    usual, price = random.lognormal(4.5, 0.6, campaigns), random.lognormal(2, 0.5, campaigns)
    bend = random.uniform(0.4, 0.85, campaigns)

    def results(daily):
        return usual / price * CURVES[curve](daily / usual, bend)

    spend = (usual * random.lognormal(-0.05, 0.3, (days, campaigns))).round(2)
    day, campaign = np.indices(spend.shape).reshape(2, -1)
    report = ad_tests(
        random.poisson(results(spend)).ravel(),
        (100 * spend).astype(int).ravel(),
        spend.ravel(),
        Ad_set_name=[f"set {each:02}" for each in campaign],
        Day=pd.Timestamp("2026-03-01") + pd.to_timedelta(day, "D"),
    )
    return judge(report), spend.sum(axis=0), lambda amounts: days * results(amounts / days)


def best_amounts(results, total, campaigns, steps=2000):
    amounts = np.zeros(campaigns)
    for _ in range(steps):
        amounts[(results(amounts + total / steps) - results(amounts)).argmax()] += total / steps
    return amounts


# A power curve never flattens, so its best plan goes far past the spend that was seen.
@pytest.mark.parametrize(("curve", "least"), [("saturating", 0.96), ("exponential", 0.96), ("power", 0.9)])
def test_the_plan_is_near_the_best_on_an_account_with_known_curves(curve, least):
    ours, unchanged, covered = [], [], []
    for seed in range(5):
        ads, spent, results = account(seed, curve)
        plan = plan_budget(list(from_ads(ads, None)), Budget(total=spent.sum()))
        best = results(best_amounts(results, spent.sum(), len(spent))).sum()
        ours.append(results(plan.amount.to_numpy()).sum() / best)
        unchanged.append(results(spent).sum() / best)
        covered += list(pd.Series(results(plan.amount.to_numpy())).between(plan.expected_low, plan.expected_high))
        assert plan.amount.sum() <= spent.sum()
    assert np.mean(ours) >= least > np.mean(unchanged) + 0.04
    assert np.mean(covered) >= 0.9


def planned(project, settings, ads=ADS):
    project.write("ads.csv", ads)
    project.configure('[ad_results]\nreport = "ads.csv"\n' + settings)
    project.build("budget_plan")
    return project.query("from budget_plan").set_index("variant")


def test_a_large_budget_is_not_all_spent_and_none_goes_to_minors_or_losers(project):
    plan = planned(project, "[budget]\ntotal = 1000000")
    assert plan.amount[["Teens", "Slow"]].tolist() == [0, 0]
    assert 0 < plan.amount["Lucky"] < 20
    assert 2000 < plan.amount["Fast"] <= 4001
    assert plan.expected_low["Fast"] < plan.expected_results["Fast"] < plan.amount["Fast"] / 5
    assert "Keep 99" in project.outcome("budget_plan").summary


def test_measured_lift_replaces_what_the_platform_reports(project):
    def mail(added):
        arms = ["mail"] * 5000 + ["control"] * 5000
        project.write(
            "test.csv",
            pd.DataFrame({"arm": arms, "converted": np.r_[np.arange(5000) < 300 + added, np.arange(5000) < 300]}),
        )
        plan = planned(project, '[budget]\ntotal = 3500\n[[experiments]]\nname = "mail"\npeople = "test.csv"')
        return plan.loc["Letter"]

    assert mail(0)[["amount", "basis"]].tolist() == [0, "measured lift"]
    works = mail(100)
    assert (works.result_type, works.usual_spend) == ("added buyer", 500)
    assert works.expected_results == pytest.approx(100 * growth(works.amount / 500, 0.7), rel=0.01)


@pytest.mark.parametrize(("added", "cost", "amount"), [(10, 100, 0), (100, 1100, 0), (100, 900, 900), (100, 100, 200)])
def test_an_experiment_gets_money_only_as_far_as_it_is_known_to_pay(project, added, cost, amount):
    sales = np.r_[np.arange(5000) < 300 + added, np.arange(5000) < 300]
    project.write("test.csv", pd.DataFrame({"arm": np.repeat(["mail", "control"], 5000), "revenue": 10 * sales}))
    project.configure(f'[budget]\ntotal = 5000\n[[experiments]]\nname = "m"\npeople = "test.csv"\ncost = {cost}')
    project.build("budget_plan")
    assert project.query("from budget_plan").amount.tolist() == pytest.approx([amount], abs=0.02)


def test_values_move_money_between_kinds_and_stop_it_where_it_no_longer_pays():
    sales = Option("sales", result_type="purchase", spent=1000, base_spend=1000, max_spend=2000, rate=0.1)
    clicks = from_plan(
        {"campaign": "new", "members": 50_000, "held_out": 0, "predicted_ctr": 0.01}, cost_per_click=2 / 3
    )
    assert plan_budget([sales, clicks], Budget(total=2000)).amount.tolist() == pytest.approx([1000, 1000], abs=0.02)
    valued = plan_budget([sales, clicks], Budget(total=2000, values={"Purchases": 10 / 0.7, "click": 0.1}))
    assert valued.amount.tolist() == pytest.approx([1000, 0], abs=0.02)
    with pytest.raises(UserError, match="names 'lead'"):
        plan_budget([sales], Budget(total=1, values={"lead": 1}))


def test_a_short_budget_is_judged_by_the_pace_of_spend():
    options = [
        Option(name, result_type="sale", spent=9000, days=90, base_spend=9000, max_spend=18_000, rate=rate)
        for name, rate in (("a", 0.12), ("b", 0.1))
    ]
    for budget in (Budget(total=1400), Budget(total=1400, days=7)):
        first, second = plan_budget(options, budget).amount
        assert pytest.approx(first + second, abs=0.03) == 1400 and second < first < 1.6 * second


def test_another_currency_and_reports_without_spend_get_nothing(project):
    header = "Ad name,Clicks,Impressions,Spend,Currency\n"
    plan = planned(project, "[budget]\ntotal = 100", header + "A,50,900,80,USD\nB,50,900,10,EUR\n")
    assert (plan.amount["A"], plan.amount["B"]) == pytest.approx((100, 0), abs=0.02)
    assert not planned(project, "[budget]\ntotal = 100", "Ad name,Clicks,Impressions\nA,50,900\n").amount.any()


def test_the_report_gives_each_figure_with_its_range(project):
    project.write("test.csv", "arm,revenue\n" + "mail,10\nmail,0\ncontrol,0\ncontrol,0\n" * 100)
    planned(project, '[budget]\ntotal = 900\n[[experiments]]\nname = "spring"\npeople = "test.csv"\ncost = 500')
    page = text(read(project))
    assert "+100 +86 to +114" in page
    assert "2.00 1.72 to 2.28" in page
    assert "Where the next budget should go" in page


@pytest.mark.parametrize(("held_out", "has_cost", "asks"), [(50, False, True), (50, True, False), (0, False, False)])
def test_a_campaign_with_a_hold_out_is_told_to_give_its_cost(held_out, has_cost, asks):
    plan = {"campaign": "new", "members": 500, "held_out": held_out, "predicted_ctr": 0.01}
    assert ("give its cost" in from_plan(plan, 0.5, has_cost=has_cost).reason) == asks
