"""Sharing a budget out among the options, so that the last unit of money buys the same everywhere."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.budget.curves import ELASTICITY_SPREAD, growth, scale_at
from adtarget_dagster.experiments.budget.options import ADDED_BUYER, CLICK, MEASURED, Option
from adtarget_dagster.experiments.reports.goals import result_name
from adtarget_dagster.settings.experiments import Budget
from adtarget_dagster.stats.allocation import water_fill
from adtarget_dagster.stats.significance import ALPHA, Z

_MAX_TESTING_SHARE = 0.05  # the most of the budget that goes to barely shown ads
_MAX_RUNNING_SHARE = 0.5  # and to experiments that are not decided
_MAX_RELATIVE_COST = 3  # without a value, no result is bought at more than this many times its kind's average price


@np.errstate(divide="ignore", invalid="ignore")
def plan_budget(options: Sequence[Option], budget: Budget) -> pd.DataFrame:
    """The options with their amount, expected results and reason."""
    numbers = ["base_spend", "max_spend", "rate", "days", "test_budget"]
    plan = pd.DataFrame(options).astype(dict.fromkeys(numbers, float))
    # A budget for a week must not be judged by what a quarter's money bought.
    pace = min(1, budget.total / max(plan["spent"].sum(), 1e-9))
    pace = ((budget.days or np.nan) / plan["days"]).fillna(pace).where(plan["spent"].notna(), 1)
    plan["usual_spend"] = plan["spent"] * pace
    plan[["base_spend", "max_spend"]] = plan[["base_spend", "max_spend"]].mul(pace, axis=0)
    reserved = _at_most(plan["test_budget"], _MAX_TESTING_SHARE * budget.total)
    reserved += _at_most(plan["base_spend"] * plan["is_running"], _MAX_RUNNING_SHARE * budget.total)
    funded = plan[(plan["max_spend"] > 0) & (plan["rate"] > 0)]
    amounts = (
        _allocate(funded, _values(plan, budget)[funded.index], budget.total - reserved.sum()) if len(funded) else 0
    )
    amounts = reserved + pd.Series(amounts, funded.index, dtype=float).reindex(plan.index, fill_value=0)
    plan["amount"] = np.floor(amounts * 100 + 1e-6) / 100
    plan["reason"] += np.select(
        [reserved > 0, plan["max_spend"] == 0, plan["amount"] == 0, plan["amount"] >= plan["max_spend"] - 0.011],
        [
            np.where(plan["is_running"], " It gets money to go on.", " It gets a small test budget."),
            "",
            " The money buys more elsewhere, or is better kept.",
            " More would go too far past the spend that has been seen.",
        ],
        " More would buy too little."
        if amounts.sum() < 0.99 * budget.total
        else " Further money does better elsewhere.",
    )
    return _with_expectations(plan)


def _at_most(amounts: pd.Series, limit: float) -> pd.Series:
    return amounts * limit / max(amounts.sum(), limit)


def _values(plan: pd.DataFrame, budget: Budget) -> pd.Series:
    values = {result_name(kind): value for kind, value in budget.values.items()}
    kinds = sorted({*plan["result_type"].dropna(), ADDED_BUYER, CLICK})
    if unknown := values.keys() - set(kinds):
        raise UserError(f"values under [budget] names '{min(unknown)}'. The kinds of result are: {', '.join(kinds)}.")
    return plan["result_type"].map(values).astype(float)


def _allocate(options: pd.DataFrame, values: pd.Series, total: float) -> np.ndarray:
    """Kinds of result that have no value cannot be weighed against others, so each keeps its part of the spend."""
    pools = (options["result_type"] + "\n" + options["counted_by"]).where(values.isna(), "").factorize()[0]
    base_spend, max_spend, elasticity = options[["base_spend", "max_spend", "elasticity"]].to_numpy(float).T
    worth = (options["rate"] * options["relative_value"] * values.fillna(1)).to_numpy()
    weights = np.bincount(pools, base_spend)
    average = np.bincount(pools, worth * base_spend) / weights
    min_return = np.where(values.isna(), average[pools] / _MAX_RELATIVE_COST, 1)

    def demand(level: np.ndarray) -> np.ndarray:
        return np.asarray((base_spend * scale_at(np.maximum(level, min_return) / worth, elasticity)).clip(0, max_spend))

    capacity = np.bincount(pools, demand(min_return))
    # What one kind cannot take goes to the others.
    totals = water_fill(
        lambda level: np.minimum(capacity, weights * total / level),
        np.array([total]),
        np.zeros(len(weights), int),
        np.array([2 * weights.sum()]),
    )
    return water_fill(demand, totals + 1e-9, pools, np.bincount(pools, worth / elasticity))


def _with_expectations(plan: pd.DataFrame) -> pd.DataFrame:
    """The range allows for the rate's error, for the curve's, and for luck."""
    base_spend = plan["base_spend"].where(plan["base_spend"] > 0, plan["amount"])
    scale, elasticity = (plan["amount"] / base_spend).to_numpy(), plan["elasticity"].to_numpy()
    effective = base_spend * growth(scale, elasticity)
    flat, steep = (
        growth(scale, (elasticity + shift).clip(0.05, 1)) for shift in (-ELASTICITY_SPREAD, ELASTICITY_SPREAD)
    )
    expected = effective * plan["rate"]
    variance = (effective * plan["error"]) ** 2 + (expected * np.log(steep / flat) / 2) ** 2 + expected
    low, high = (gammaincinv(expected**2 / variance, tail) * variance / expected for tail in (ALPHA / 2, 1 - ALPHA / 2))
    can_be_negative = plan["basis"] == MEASURED
    figures = {
        "expected_results": expected,
        "expected_low": low.mask(can_be_negative, expected - Z * np.sqrt(variance)),
        "expected_high": high.mask(can_be_negative, expected + Z * np.sqrt(variance)),
    }
    return plan.assign(**{name: values.where(plan["amount"] > 0, 0) for name, values in figures.items()})
