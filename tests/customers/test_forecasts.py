from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from adtarget_dagster.customers.backtest import forecaster_of, read_backtest, value_ranking_of
from adtarget_dagster.customers.bg_bb import fitted_probabilities
from adtarget_dagster.customers.bg_nbd import BgNbd
from adtarget_dagster.customers.item_model import TESTED
from adtarget_dagster.customers.ridge import fit_ridge
from adtarget_dagster.customers.windows import earlier_cutoffs, trading_span
from adtarget_dagster.project import Project
from tests.customers.shop import AS_OF, draw_orders


def folder_of(project, table):
    warehouse = Project(project.folder).warehouse
    [stored] = warehouse.manifests(table).items()
    return warehouse.folder(*stored)


def customers_of(project, orders, settings=""):
    project.write("orders.csv", orders)
    project.configure(f'[orders]\nlines = "orders.csv"\n{settings}')
    project.build("customer_quality")
    return project.query("from customers").set_index("user_id")


def test_histories_equal_plain_sums(built_shop):
    stored = built_shop.query("from customers").set_index("user_id")
    orders = draw_orders().groupby("user_id")
    assert (stored.orders == orders.time.nunique()).all()
    assert (stored.spend == orders.amount.sum()).all()
    assert (stored.first_order == orders.time.min().dt.normalize()).all()
    assert (stored.days_since_order == (AS_OF - orders.time.max().dt.normalize()).dt.days).all()


def test_forecasts_are_calibrated(project):
    orders, cutoff = draw_orders(3000), AS_OF - pd.Timedelta(days=30)
    said = customers_of(project, orders, f"as_of = {cutoff:%F}")
    coming = orders[orders.time >= cutoff].groupby("user_id").amount.agg(["size", "sum"]).reindex(said.index).fillna(0)
    bands = pd.qcut(said.p_purchase, 4, duplicates="drop")
    assert np.allclose(said.p_purchase.groupby(bands).mean(), (coming["size"] > 0).groupby(bands).mean(), atol=0.08)
    assert said.expected_orders.sum() == pytest.approx(coming["size"].sum(), rel=0.1)
    assert said.expected_spend.sum() == pytest.approx(coming["sum"].sum(), rel=0.1)


def test_bg_bb_agrees_with_its_own_simulation():
    rng, shape = np.random.default_rng(0), (40_000, 7)
    is_alive = (rng.random(shape) > rng.beta(0.66, 2.8, (shape[0], 1))).cumprod(axis=1)
    buys = is_alive * (rng.random(shape) < rng.beta(1.2, 0.75, (shape[0], 1)))
    bought, latest = buys[:, :6].sum(axis=1), (buys[:, :6] * np.arange(1, 7)).max(axis=1)
    rows = pd.DataFrame({"said": fitted_probabilities(np.full(shape[0], 6), bought, latest), "did": buys[:, 6]})
    means = rows.groupby([bought, latest]).mean()
    assert np.allclose(means.said, means.did, atol=0.06)


def test_orders_after_a_cutoff_change_no_backtested_prediction(built_shop, shop):
    orders, other = draw_orders(), draw_orders(900, seed=1).replace({"item": {"Teapot": "Aardvark mug"}})
    cutoff = AS_OF - pd.Timedelta(days=30)
    shop.write("orders.csv", pd.concat([orders[orders.time < cutoff], other[other.time >= cutoff]]))
    shop.build("customer_quality")
    before, after = (read_backtest(folder_of(each, "customers")) for each in (built_shop, shop))
    assert set(before.method) == {"model", "BG/NBD"} and not before.next_spend.equals(after.next_spend)
    outcomes = ["next_orders", "next_spend"]
    pd.testing.assert_frame_equal(before.drop(columns=outcomes), after.drop(columns=outcomes))
    models = [(folder_of(each, "item_model") / TESTED).read_text() for each in (built_shop, shop)]
    assert models[0] == models[1] and "slopes" in models[0]


def test_a_short_history_gets_the_simple_model_and_says_so(project):
    said = customers_of(project, draw_orders(days=20).drop(columns=["amount", "item", "category"]))
    assert "too short" in project.outcome("customers").summary
    assert said.p_purchase.between(0, 1).all() and said.expected_spend.isna().all()
    assert project.query("from customer_quality").empty


def test_one_order_is_enough(project):
    said = customers_of(project, "user_id,time,item,amount\na,2026-01-01,Tea,5\n")
    assert said.segment.tolist() == ["new"] and 0 < said.p_purchase.item() < 1


def test_each_rhythm_of_orders_gets_its_segment(project):
    days_ago = {
        "new": [5],
        "one-time": [100],
        "occasional": [70, 20],
        "loyal": [80, 60, 40, 10],
        "slipping away": [130, 110, 90, 70],
        "lapsed": [300, 280, 260],
    }
    rows = [(user, AS_OF - pd.Timedelta(days=ago)) for user, days in days_ago.items() for ago in days]
    said = customers_of(project, pd.DataFrame(rows, columns=["user_id", "time"]), f"as_of = {AS_OF:%F}")
    assert said.segment.tolist() == said.index.tolist()


def test_a_mistyped_year_moves_no_forecast(built_shop, project):
    orders = draw_orders()
    said = customers_of(project, pd.concat([orders, orders[:1].assign(time=pd.Timestamp("2062-02-01"))]))
    assert said.p_purchase.tolist() == built_shop.query("from customers").p_purchase.tolist()
    assert "2062-02-01" in project.outcome("customer_windows").checks[0].detail


def test_orders_a_year_apart_are_no_date_outliers():
    days = [date(2020, 12, 1) + timedelta(days=365 * year) for year in range(5)]
    assert trading_span(days, [1, 900, 900, 900, 1]) == (days[0], days[-1])


@pytest.mark.parametrize(("history", "horizon"), [(20, 30), (45, 30), (700, 30), (900, 365), (30, 1)])
def test_every_cutoff_has_a_whole_horizon_and_some_history(history, horizon):
    cutoffs = earlier_cutoffs(history, horizon)
    assert cutoffs[:1] == ([horizon] if history > 20 else [])
    assert all(horizon <= days < history for days in cutoffs)


def test_bg_nbd_agrees_with_its_own_simulation():
    rng, count = np.random.default_rng(0), 20_000
    rate, repeats_allowed = rng.gamma(0.8, 1 / 20, count), rng.geometric(rng.beta(1.5, 6, count))
    times = rng.exponential(1 / rate[:, None], (count, 100)).cumsum(axis=1)
    times[np.arange(100) >= repeats_allowed[:, None]] = np.inf
    last = np.where(times < 300, times, 0).max(axis=1)
    history = pd.DataFrame({"visits": 1 + (times < 300).sum(axis=1), "age": 300, "idle": 300 - last})
    model, coming = BgNbd.fit(history), ((times >= 300) & (times < 360)).sum(axis=1)
    assert (model.r, model.alpha) == pytest.approx((0.8, 20), rel=0.1)
    chance = model.p_purchase(history, 60)
    assert chance.mean() == pytest.approx((coming > 0).mean(), rel=0.05)
    assert (chance * model.visits_of_buyers(history, 60)).mean() == pytest.approx(coming.mean(), rel=0.07)


def test_ridge_equals_the_closed_form_without_the_masked_column():
    x = (np.random.default_rng(0).random((200, 12)) < 0.3).astype(float)
    weights = fit_ridge(sp.csr_array(x), x[:, :1], np.arange(12)[:, None] > 0, penalty=20)
    exact = np.linalg.solve(x[:, 1:].T @ x[:, 1:] + 20 * np.eye(11), x[:, 1:].T @ x[:, 0])
    assert np.allclose(weights[:, 0], [0, *exact], atol=1e-5)


@pytest.mark.parametrize(("model", "forecaster"), [(lambda p: 0 * p + 0.5, "BG/NBD"), (lambda p: p / 2, "model")])
def test_the_simple_model_serves_if_it_tells_customers_apart_clearly_better(model, forecaster):
    rng = np.random.default_rng(0)
    chance = rng.uniform(0, 0.3, 3000)
    rows = pd.DataFrame({"next_orders": rng.random(3000) < chance})
    tested = [rows.assign(method="BG/NBD", p_purchase=chance), rows.assign(method="model", p_purchase=model(chance))]
    assert forecaster_of(pd.concat(tested)) == forecaster


def test_past_spend_serves_if_it_clearly_finds_more():
    rng = np.random.default_rng(0)
    spend = rng.gamma(1, 50, 2000)
    rows = pd.DataFrame({"method": "BG/NBD", "spend": spend, "next_spend": spend * rng.random(2000), "idle": 1})
    assert value_ranking_of(rows.assign(expected_spend=rng.random(2000))) == "past spend"
    assert value_ranking_of(rows.assign(expected_spend=spend + rng.normal(0, 3, 2000))) == "forecast"
