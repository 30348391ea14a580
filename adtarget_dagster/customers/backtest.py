"""The forecasters tried on the latest whole horizon, and which forecast and ranking that supports."""

from pathlib import Path

import numpy as np
import pandas as pd

from adtarget_dagster.customers.forecasts import by_bg_nbd, by_model, can_learn
from adtarget_dagster.customers.history import History
from adtarget_dagster.customers.metrics import BG_NBD, MODEL, captured, clearly_more, levelled_log_losses

BACKTEST_FILE = "backtest.parquet"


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
    return pd.read_parquet(folder / BACKTEST_FILE)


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
