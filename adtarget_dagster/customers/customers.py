"""The table of customers: their forecasts, by the method that the latest period supports, and their segments."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers.forecasts import by_bg_nbd, by_model, can_learn
from adtarget_dagster.customers.history import History
from adtarget_dagster.customers.metrics import BG_NBD, MODEL, captured, clearly_more, levelled_log_losses
from adtarget_dagster.customers.money import money
from adtarget_dagster.customers.windows import read_as_of, read_cutoffs, read_windows
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.warehouse.sql import query

_BACKTEST_FILE = "backtest.parquet"


def store_customers(build: Build, horizon: int, seed: int) -> Outcome:
    now, *earlier = (History(read_windows(build.db, days), days, horizon) for days in [0, *read_cutoffs(build.db)])
    # BLAS's threads gain little here, and would change the last digits. The two fits run side by side instead.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(min(2, build.compute.threads or 2)) as pool:
        modelled = pool.submit(by_model, now, earlier, seed)
        tested = pool.submit(backtest, earlier, seed).result()
    tested.to_parquet(build.folder / _BACKTEST_FILE)
    if not can_learn(earlier):
        forecast, caveats = (
            by_bg_nbd(now),
            " The history is too short to learn from, so the simple BG/NBD model serves.",
        )
    elif forecaster_of(tested) == BG_NBD:
        forecast, caveats = by_bg_nbd(now), " The simple BG/NBD model serves, since it did best in the latest period."
    else:
        forecast, caveats = modelled.result(), ""
    if horizon <= 183 and now["age"].max() < 365 + 2 * horizon:
        caveats += " The orders cover too few months to allow for the season."
    known = now.rows[["user_id", "visits", "orders", "spend", "age", "idle"]]
    build.db.register("forecasts", pd.concat([known, forecast], axis=1))
    as_of = read_as_of(build.db)
    count = build.store(query("customers/customers", as_of=as_of, horizon=horizon))
    buyers, spend = float(forecast.p_purchase.sum()), float(forecast.expected_spend.sum())
    spending = f" and spend {money(build.db)(spend)}" if now.has_amounts else ""
    return Outcome(
        summary=f"Of {counted(count, 'customer')}, about {buyers:,.0f} should buy{spending} in the "
        f"{counted(horizon, 'day')} from {as_of}.{caveats}",
        figures={"customers": count, "expected_buyers": round(buyers), "expected_spend": round(spend)},
    )


def backtest(earlier: list[History], seed: int) -> pd.DataFrame:
    """Each method's forecast for the latest whole horizon, made from what was known when it began."""
    if not earlier:
        return pd.DataFrame({"method": pd.Series(dtype=str)})
    tested = earlier[0]
    known = [each for each in earlier if each.days_back >= tested.days_back + tested.horizon]
    forecasts = {MODEL: by_model(tested, known, seed)} if can_learn(known) else {}
    outcomes = tested.rows[["user_id", "orders", "spend", "idle", "next_orders", "next_spend"]]
    return pd.concat(
        pd.concat([outcomes, forecast], axis=1).assign(method=method)
        for method, forecast in (forecasts | {BG_NBD: by_bg_nbd(tested)}).items()
    )


def read_backtest(folder: Path) -> pd.DataFrame:
    return pd.read_parquet(folder / _BACKTEST_FILE)


def forecaster_of(tested: pd.DataFrame) -> str:
    """The model, unless BG/NBD clearly beat it."""
    fits = {
        method: -levelled_log_losses(rows.next_orders.to_numpy() > 0, rows.p_purchase.to_numpy())
        for method, rows in tested.groupby("method")
    }
    return BG_NBD if MODEL in fits and clearly_more(fits[BG_NBD], fits[MODEL]) else MODEL


def value_rankings(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """The ways to find the most valuable customers, the default first."""
    if rows.expected_spend.notna().any():
        rankings = {"forecast": rows.expected_spend, "past spend": rows.spend.fillna(0)}
    else:
        rankings = {"forecast": rows.expected_orders, "past orders": rows.orders}
    return {name: scores.to_numpy(float) for name, scores in (rankings | {"latest order": -rows.idle}).items()}


def value_of(rows: pd.DataFrame) -> tuple[str, np.ndarray]:
    """What the backtest's customers turned out to be worth, and in what."""
    measure = "spend" if rows.expected_spend.notna().any() else "orders"
    return measure, rows[f"next_{measure}"].to_numpy(float).clip(0)


def served_rows(tested: pd.DataFrame) -> pd.DataFrame:
    """The backtest's rows of the forecaster that serves."""
    return tested[tested.method == (forecaster_of(tested) if (tested.method == MODEL).any() else BG_NBD)]


def value_ranking_of(tested: pd.DataFrame) -> str:
    """The forecast, unless a plain sort clearly found more of the value with its top tenth."""
    if tested.empty:
        return "forecast"
    rows = served_rows(tested)
    _, value = value_of(rows)
    found = {name: captured(scores, value, 1 + len(rows) // 10) for name, scores in value_rankings(rows).items()}
    best = max(found, key=lambda name: found[name].sum())
    return best if clearly_more(found[best], found["forecast"]) else "forecast"
