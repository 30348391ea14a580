"""Splitting a test's next budget between what is proven and what is still worth trying."""

import numpy as np
import pandas as pd

from adtarget_dagster.stats.allocation import water_fill
from adtarget_dagster.stats.shrinkage import Rates

TEST_BUDGET = 0.15
"""The most that a test's barely shown ads get together."""
MAX_GROWTH = 2
"""How many times its past spend an audience is trusted to take."""

_UPPER_BOUND = 1.8  # in standard deviations
_NEXT_RESULTS = 120  # the next budget is taken to buy at least this many
_LEADER_RESULTS = 100  # with so many results, a leader is sure of a share of half its chance of being cheapest
_STEP = 25  # beyond a test budget, an ad's share grows to at most this many times its share so far
_CONTENDER = 0.3  # an ad that may well be the cheapest keeps this part of its chance as its share
_DRAWS = 4000


def is_barely_shown(ads: pd.DataFrame, usual: np.ndarray, group: str) -> pd.Series:
    """Too little spent to expect three results, and next to nothing beside the largest ad."""
    return (ads["paid"] * usual < 3) & (ads["paid"] < 0.02 * ads.groupby(group)["paid"].transform("max"))


def split_budget(ads: pd.DataFrame, rates: Rates) -> np.ndarray:
    """Shares that add up to 1 in each group.

    Each ad gets money for as long as an optimistic guess at its results per unit of spend is among the highest.
    The guess falls as the money would teach more about the ad.
    """
    groups = ads["group"].factorize()[0]

    def total(values: np.ndarray | pd.Series) -> np.ndarray:
        return np.asarray(np.bincount(groups, values)[groups])

    paid, barely, beaten = (ads[name].to_numpy() for name in ("paid", "is_barely_shown", "is_beaten"))
    budget = np.maximum(_NEXT_RESULTS / rates.usual, total(paid))
    so_far = paid / total(paid * ~beaten)
    # Just past barely shown, a lucky ad must not take the whole test at once.
    most = np.where(barely, TEST_BUDGET / total(barely), ~beaten * (TEST_BUDGET + _STEP * so_far).clip(max=1))
    chance = ads["chance_cheapest"].to_numpy()
    least = np.minimum(np.where(barely, 0.01, _CONTENDER * chance * (chance >= 0.1)), most)
    results = ads["adult_results"].to_numpy()
    earned = chance * results / (results + _LEADER_RESULTS)
    least = np.where(ads["is_leader"], earned.clip(max=1 - TEST_BUDGET) * ~ads["is_outearned"], least)
    # Ad sets, campaigns and keywords have audiences of their own, which cannot take any amount.
    apart = (ads["level"] != "ad").to_numpy() & ~barely & ~beaten
    most, least = np.where(apart, MAX_GROWTH * so_far, most), np.where(apart, so_far / MAX_GROWTH, least)
    least = np.where(ads["earns_more"] & ~barely, so_far, least)

    def demand(level: np.ndarray) -> np.ndarray:
        wanted = _UPPER_BOUND**2 * rates.mean / (level - rates.mean).clip(min=0) ** 2 - rates.exposure
        return np.asarray((wanted / budget).clip(least, most))

    ceiling = np.bincount(groups, rates.mean * (1 + _UPPER_BOUND / np.sqrt(rates.results)))
    shares = water_fill(demand, np.ones(len(ceiling)), groups, ceiling)
    return np.asarray(shares / total(shares))


def chance_cheapest(groups: np.ndarray, rates: Rates, seed: int) -> np.ndarray:
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    random, wins = np.random.default_rng(seed), np.zeros(len(groups))
    for _ in range(_DRAWS // 100):
        draws = random.gamma(rates.results[order], 1 / rates.exposure[order], (100, len(groups)))
        wins[order] += (draws == np.maximum.reduceat(draws, starts, axis=1).repeat(sizes, axis=1)).sum(axis=0)
    return wins / _DRAWS
