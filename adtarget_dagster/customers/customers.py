"""The table of customers: their forecasts, by the method that the latest period supports, and their segments."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from threadpoolctl import threadpool_limits

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers.backtest import BACKTEST_FILE, backtest, forecaster_of
from adtarget_dagster.customers.forecasts import by_bg_nbd, by_model, can_learn
from adtarget_dagster.customers.history import History
from adtarget_dagster.customers.metrics import BG_NBD
from adtarget_dagster.customers.money import money
from adtarget_dagster.customers.windows import read_as_of, read_cutoffs, read_windows
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.warehouse.sql import query


def store_customers(build: Build, horizon: int, seed: int) -> Outcome:
    now, *earlier = (History(read_windows(build.db, days), days, horizon) for days in [0, *read_cutoffs(build.db)])
    # BLAS's threads gain little here, and would change the last digits. The two fits run side by side instead.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(min(2, build.compute.cores)) as pool:
        modelled = pool.submit(by_model, now, earlier, seed)
        tested = pool.submit(backtest, earlier, seed).result()
    tested.to_parquet(build.folder / BACKTEST_FILE)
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
