from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.lift import bins
from adtarget_dagster.experiments.lift.cells import sum_up
from adtarget_dagster.experiments.lift.designs import Design
from adtarget_dagster.experiments.lift.history import MemberOrders
from adtarget_dagster.experiments.lift.results import find_segments, read_out

TEST = '[[experiments]]\nname = "mail"\npeople = "test.csv"\n'
ORDERS = '[orders]\nlines = "orders.csv"\n'
MARCH = 'start = "2026-03-01"\nend = "2026-03-30"\n'
FINAL = Design(date(2026, 3, 30), True, None, None, {})


def mailed(people=9000):
    """The coupon adds 10 points among web customers and nothing elsewhere. The letter does nothing."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "user_id": [f"u{number}" for number in range(people)],
            "arm": random.choice(["No mail", "Coupon", "Letter"], people),
            "channel": random.choice(["web", "shop"], people),
            "age": random.integers(18, 80, people),
        }
    )
    rows["converted"] = (random.random(people) < 0.1 + 0.1 * ((rows.arm == "Coupon") & (rows.channel == "web"))) * 1
    return rows.assign(revenue=(rows.converted * random.lognormal(3.5, 0.5, people)).round(2))


def results(project, people, settings="", orders=None):
    project.write("test.csv", people)
    if orders is not None:
        project.write("orders.csv", orders)
    project.configure((ORDERS if orders is not None else "") + TEST + settings)
    project.build("experiment_results", "experiment_segments")
    return project.query("from experiment_results").set_index(["arm", "metric"])


def failed(project, table="experiment_results"):
    return " ".join(check.detail for check in project.outcome(table).checks if not check.passed)


def test_a_file_gives_each_arms_lift_cost_and_segments(project):
    people = mailed()
    found = results(project, people, 'attributes = ["channel", "age"]\ncost = { coupon = 1500, Letter = 600 }')
    arms = people.groupby("arm").agg(
        size=("arm", "size"), conversion=("converted", "mean"), revenue=("revenue", "mean")
    )
    added = (arms.loc["Coupon"] - arms.loc["No mail"]) * arms.loc["Coupon", "size"]
    buyers, revenue = found.loc["Coupon", "conversion"], found.loc["Coupon", "revenue"]
    assert (buyers.added, revenue.added) == pytest.approx((added.conversion, added.revenue))
    assert buyers.low < 0.05 < buyers.high
    assert buyers.cost_per_added_buyer_low < buyers.cost_per_added_buyer == pytest.approx(1500 / added.conversion)
    assert revenue.return_on_spend_low < revenue.return_on_spend == pytest.approx(added.revenue / 1500)
    assert found.verdict.sort_index().tolist() == ["better", "better", "unclear", "unclear"]
    assert set(found.status) == {"undated"}
    assert not failed(project)
    differs = project.query("from experiment_segments where differs and metric = 'conversion' order by value")
    assert differs[["arm", "value", "verdict"]].to_numpy().tolist() == [
        ["Coupon", "shop", "unclear"],
        ["Coupon", "web", "better"],
    ]


def test_a_file_as_a_spreadsheet_saves_it_reads_the_same(project):
    people = mailed(1500)
    plain = results(project, people, 'attributes = ["age"]')
    segments = project.query("from experiment_segments")
    people.loc[1000:, "arm"] = people.arm.str.upper()
    people = people.assign(converted=people.converted.map({1: "Yes", 0: ""}), age=people.age.astype(float))
    people = people.rename(columns={"arm": "Test group", "user_id": "Customer ID"})
    saved = people.to_csv(sep=";", decimal=",", index=False)
    pd.testing.assert_frame_equal(results(project, "Spring mail\n\n" + saved, 'attributes = ["age"]'), plain)
    pd.testing.assert_frame_equal(project.query("from experiment_segments"), segments)


def test_attributes_may_be_named_like_outcomes_and_addresses(project):
    people = mailed(900).drop(columns=["user_id", "revenue"]).rename(columns={"age": "spend", "channel": "email"})
    found = results(project, people, 'attributes = ["spend", "email"]')
    assert found.index.tolist() == [("Coupon", "conversion"), ("Letter", "conversion")]
    assert found.people.sum() + found.control_people.iloc[0] == 900


def test_a_running_test_has_wider_intervals(project):
    widths = {}
    for end in (date.today() - timedelta(2), date.today() + timedelta(2)):
        row = results(project, mailed(1500), f"end = {end}").iloc[0]
        widths[row.status] = row.high - row.low
    assert widths["running"] > 1.4 * widths["final"]


def test_repeated_people_count_once_and_those_in_two_arms_not_at_all(project):
    rows = "user_id,arm,revenue\na,mail,5\na,mail,7\na,mail,7\nb,mail,9\nb,control,9\nc,control,2\nd,mail,\ne,,4\n"
    revenue = results(project, rows).loc["mail", "revenue"]
    assert (revenue.people, revenue["mean"], revenue.control_people, revenue.verdict) == (2, 6, 1, "unclear")
    assert "5 rows" in failed(project, "file_cells")


def test_orders_count_from_the_first_day_to_the_last_by_id_or_address(project):
    people = "user_id,email,arm\na,,mail\nb,,mail\n,C@example.com,mail\nd,,control\ne,,control\n"
    orders = """user_id,email,time,amount
a,,2026-02-28 23:59,1000
a,,2026-03-01 00:00,10
a,,2026-03-05,-4
b,,2026-03-31 00:00,1000
,c@example.com,2026-03-30 23:59,30
d,,2026-03-10,8
z,,2026-03-10,1000
"""
    found = results(project, people, MARCH, orders).loc["mail"]
    assert found[["mean", "control_mean"]].to_numpy().ravel() == pytest.approx([2 / 3, 1 / 2, 12, 4])
    assert set(found.status) == {"final"}
    assert set(results(project, people, MARCH.replace("03-30", "04-30"), orders).status) == {"running"}


def shop(people=2000):
    """Customers who keep their own pace and basket for five months."""
    random = np.random.default_rng(0)
    pace, basket = random.gamma(1, 6, people), random.lognormal(3, 1, people)
    user = np.repeat(np.arange(people), random.poisson(pace))
    time = pd.Timestamp("2026-04-01") - pd.to_timedelta(random.integers(1, 150, len(user)), "D")
    return pd.DataFrame({"user_id": user, "time": time, "amount": basket[user].round(2)}), pace


def test_earlier_orders_narrow_the_interval(project):
    orders, pace = shop()
    people = pd.DataFrame({"user_id": range(len(pace)), "arm": ["mail", "control"] * (len(pace) // 2)})
    with_history = results(project, people, MARCH, orders).loc["mail", "revenue"]
    without = results(project, people, MARCH, orders[orders.time >= "2026-03-01"]).loc["mail", "revenue"]
    assert with_history.high - with_history.low < 0.75 * (without.high - without.low)
    assert with_history.low < 0 < with_history.high


def test_mailing_the_best_customers_is_no_experiment(project):
    orders, pace = shop()
    people = pd.DataFrame({"user_id": range(len(pace)), "arm": np.where(pace > np.median(pace), "mail", "control")})
    assert set(results(project, people, MARCH, orders).verdict) == {"unclear"}
    assert "already differed in orders before the test" in failed(project)


def test_mailing_mostly_one_kind_of_customer_is_no_experiment(project):
    people = mailed().query("arm != 'No mail' or channel == 'shop' or index % 3 == 0")
    found = results(project, people, 'attributes = ["channel"]\ncost = 100\n[budget]\ntotal = 500')
    assert set(found.verdict) == {"unclear"}
    project.build("budget_plan")
    [(amount, reason)] = project.query("select amount, reason from budget_plan").to_numpy()
    assert (amount, "not have been random" in reason) == (0, True)


def test_a_file_without_dates_needs_more_evidence_than_a_finished_one(project):
    rows = "arm,converted\n" + "mail,1\n" * 135 + "mail,0\n" * 865 + "control,1\n" * 100 + "control,0\n" * 900
    assert results(project, rows).verdict.tolist() == ["unclear"]
    assert "its `end`" in project.outcome("experiment_results").summary
    assert results(project, rows, "end = 2026-03-30").verdict.tolist() == ["better"]


def test_arms_of_the_wrong_size_fail_the_check(project):
    people = mailed().query("arm != 'Coupon' or index % 5 > 0")
    results(project, people)
    assert "do not fit equal arms" in failed(project)
    assert set(results(project, people, 'shares = { "No mail" = 1, Coupon = 1, Letter = 1 }').verdict) == {"unclear"}
    results(project, people, 'shares = { "No mail" = 5, Coupon = 4, Letter = 5 }')
    assert not failed(project)


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        ("arm,converted\nx,1\ny,0\n", "", "needs `control`. Its arms: x, y"),
        ("arm,converted\nmail,1\nnone,0\n", 'control = "nome"', "Did you mean 'none'"),
        ("arm,converted\nmail,1\nMail,0\n", "", "has 1 arm"),
        ("user_id,arm\na,mail\nb,none\n", "", r"needs \[orders\] and a `start`"),
        ("arm,revenue\nmail,lots\nnone,0\n", "", "not a number"),
        ("arm,revenue\nmail,1\nnone,0\n", 'attributes = ["revenue"]', "known before the test"),
        ("arm,revenue\nmail,1\nnone,0\n", 'attributes = ["town"]', "no column 'town'"),
        ("arm,revenue\nmail,1\nnone,0\n", "cost = { post = 3 }", "names 'post'"),
        ("arm,revenue\nmail,1\nnone,0\n", 'start = "2026-03-02"\nend = "2026-03-01"', "before its start"),
    ],
)
def test_mistakes_are_named(project, rows, settings, message):
    with pytest.raises(UserError, match=message):
        results(project, rows, settings)


def test_init_recognises_an_experiment(project):
    project.write("spring.csv", mailed(300))
    project.command("init")
    [experiment] = project.plan().settings.experiments
    assert (experiment.name, experiment.control) == ("spring", "No mail")


def test_attributes_become_a_few_segments_that_name_nobody():
    def labels(values):
        found = bins.of_text(pa.chunked_array([values]))
        return [found.labels[code] for code in np.unique(found.codes)]

    assert labels([*map(str, range(100)), None]) == ["up to 24", "25 to 49", "50 to 74", "75 or more", "(blank)"]
    assert labels(["0"] * 90 + [str(each) for each in range(1, 11)]) == ["0", "1 or more"]
    assert labels(["Web"] * 30 + ["ｗeb."] * 30 + ["ann@example.com"]) == ["Web", "(other)"]
    assert labels(["2026-03-01 10:00", "infinity", "2026-03-02"]) == ["2026-03-01", "2026-03-02", "(blank)"]


def simulate(trials, people, lift):
    """Experiments on heavy-tailed customers whose worth is partly known. Returns their cells and the true effects."""
    random, cells, effects = np.random.default_rng(0), [], []
    for trial in range(trials):
        worth, shown = random.lognormal(0, 1, people), (random.random(people) < 0.7).astype(int)
        revenue = (random.random(people) < 0.15 * (1 + lift * shown)) * worth * random.lognormal(0, 0.5, people)
        history = worth[:, None] * random.lognormal(0, 0.5, (people, 6))
        orders = MemberOrders({}, {"conversion": history, "revenue": history}, {}, people, date.max)
        attributes = {f"noise {each}": bins.of_numbers(random.random(people)) for each in range(10)}
        summed = sum_up(
            bins.Segments(shown, ["held", "shown"]),
            {"conversion": (revenue > 0) * 1.0, "revenue": revenue},
            attributes,
            orders,
        )
        cells.append(summed.assign(experiment=f"{trial:03}", measured_until=None))
        effects += [0.15 * lift, 0.15 * lift * worth.mean() * np.exp(0.125)]
    return pd.concat(cells, ignore_index=True), np.array(effects)


def test_adjusted_intervals_cover_a_real_effect_and_noise_makes_no_segments():
    cells, effects = simulate(200, 2000, lift=0.5)
    designs = dict.fromkeys(cells.experiment, FINAL)
    found = read_out(cells[cells.attribute == ""], designs)
    assert ((found.low <= effects) & (effects <= found.high)).groupby(found.metric).mean().min() >= 0.93
    assert find_segments(cells, designs).groupby("experiment").differs.any().mean() <= 0.05
