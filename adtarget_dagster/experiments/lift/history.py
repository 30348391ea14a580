"""What people bought in a test, and what their orders before it predict."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from adtarget_dagster.build import Build
from adtarget_dagster.experiments.lift import bins
from adtarget_dagster.warehouse.sql import query

ATTRIBUTES = ("orders before the test", "spend before the test", "days since the last order")

_HALF_LIVES = (7, 20, 60, 240)


@dataclass(frozen=True)
class MemberOrders:
    """In the order of the members."""

    outcomes: dict[str, np.ndarray]
    predictors: dict[str, np.ndarray]  # for each metric, a column for each predictor, the most telling first
    segments: dict[str, bins.Segments]
    known: int  # the members who have any order
    last_day: date  # of anybody's orders


def member_orders(build: Build, start: date, end: date | None) -> MemberOrders:
    """Of the table `members` (member, user_id, starts_at). Nothing from the start on enters the predictors."""
    last_day, has_amounts = build.fetch_one("select max(day), count(amount) > 0 from order_lines")
    end = end or date.max
    length = max((min(end, last_day) - start).days + 1, 7)
    orders = query("experiments/member_orders", end=end, length=length, half_lives=_HALF_LIVES)
    # Rounding hides the order in which threads added up.
    rows = build.engine.fetch(orders).to_pandas().drop(columns="member").astype(float).round(6)
    past = rows.fillna(0)
    outcomes = {metric: rows[metric].to_numpy() for metric in ("conversion", "revenue")[: 1 + has_amounts]}
    told = (past["orders"], past["spend"], rows["idle"])
    segments = {
        name: bins.of_numbers(values.to_numpy(), missing="never ordered")
        for name, values in zip(ATTRIBUTES, told, strict=True)
    }
    known = int((past["has_history"] + past["conversion"]).gt(0).sum())
    return MemberOrders(outcomes, _predictors(past), segments, known, last_day)


def adjust(outcome: np.ndarray, predictors: np.ndarray, arms: np.ndarray) -> np.ndarray:
    """Regression adjustment, as in CUPED: take out of each outcome what its history predicts, keeping the mean.

    One regression serves all arms, each with a level of its own, so the arms' differences stay as they truly are.
    """
    # A fit with few buyers for each predictor would learn their luck.
    predictors = predictors[:, : min(np.count_nonzero(outcome) // 10, len(outcome) // 30)]
    predictors = predictors[:, predictors.std(axis=0) > 0]
    if not predictors.size:
        return outcome
    scaled = (predictors - predictors.mean(axis=0)) / predictors.std(axis=0)
    within = scaled - pd.DataFrame(scaled).groupby(arms).transform("mean").to_numpy()
    weights = np.linalg.lstsq(within.T @ within, within.T @ outcome, rcond=1e-8)[0]
    adjusted = outcome - scaled @ weights
    levels = (np.bincount(arms, adjusted) / np.bincount(arms))[arms]
    # What is left looks smaller than it is, by the degrees of freedom that the fit used.
    return np.asarray(levels + (adjusted - levels) * np.sqrt(len(arms) / (len(arms) - 2 * len(weights))))


def _predictors(past: pd.DataFrame) -> dict[str, np.ndarray]:
    basket = past["spend"] / past["orders"].clip(lower=1)
    pace = (past["orders"] - 1).clip(lower=0) / (past["age"] + 30)
    spend = [past[f"spend_{days}"] for days in _HALF_LIVES]
    counts = [past[f"orders_{days}"] for days in _HALF_LIVES]
    revenue = [
        past["spend_60"],
        past["spend_last_period"],
        pace * basket,
        past["spend_last_year"],
        basket,
        *counts[1:],
        *(each for each in spend if each.name != "spend_60"),
        past["orders_60"] * basket,
        # Spend predicts less than its own size, since a large month is partly luck.
        *(np.sqrt(past[name].clip(lower=0)) for name in ("spend_60", "spend_240")),
    ]
    conversion = [np.log1p(past["orders_60"]), np.sqrt(pace), past["has_history"], *map(np.log1p, counts[:2])]
    conversion += [np.log1p(past["orders"]), past["spend_last_year"] > 0, np.log1p(basket.clip(lower=0))]
    return {"conversion": np.column_stack(conversion).astype(float), "revenue": np.column_stack(revenue)}
