"""The forecasts and each campaign's ranking, tried on the latest period beside simple rules."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers.backtest import read_backtest, served_rows, value_of, value_ranking_of, value_rankings
from adtarget_dagster.customers.baskets import Catalogue
from adtarget_dagster.customers.item_model import TESTED, ItemModel
from adtarget_dagster.customers.item_training import shop_at
from adtarget_dagster.customers.lists import people_in
from adtarget_dagster.customers.look_alikes import resemblance
from adtarget_dagster.customers.metrics import BG_NBD, MODEL, log_losses
from adtarget_dagster.customers.plots import plot_gains
from adtarget_dagster.customers.ranking import as_set, item_method, items_of
from adtarget_dagster.customers.signals import Shop
from adtarget_dagster.customers.windows import read_as_of, read_windows
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.stats.ranking import top

_FEW = 30  # with fewer buyers than this, the differences between methods are mostly chance
_MAX_PLOTS = 6


class Comparison(NamedTuple):
    """Some rankings of the same customers, and what those then did."""

    campaign: str | None
    measure: str
    outcome: np.ndarray
    rankings: Mapping[str, np.ndarray]
    serving: str
    share: float = 0.1  # of the customers, that the list takes
    probabilities: Mapping[str, np.ndarray] = {}  # those of the rankings whose scores are such


def store_quality(build: Build, campaigns: Sequence[Campaign], horizon: int) -> Outcome:
    tested = read_backtest(build.folder_of("customers"))
    if tested.empty:
        build.store_rows([])
        return Outcome(summary="The history is too short to test the forecasts. A shorter horizon_days would allow it.")
    backtest = _Backtest(build, tested, horizon)
    comparisons = [backtest.of_purchases(), backtest.of_value(None), *filter(None, map(backtest.of, campaigns))]
    as_of = read_as_of(build.db)
    period = {"first_day": as_of - timedelta(days=horizon), "last_day": as_of - timedelta(days=1)}
    rows = [[row | period for row in _score(each)] for each in comparisons]
    build.store_rows(row for each in rows for row in each)
    # A campaign by value has the curves of all customers.
    telling = [
        each for each in comparisons if each.outcome.any() and not (each.campaign and "forecast" in each.rankings)
    ]
    panels = [(_title(each), each.measure, each.outcome, each.rankings, each.serving) for each in telling[:_MAX_PLOTS]]
    return Outcome(
        summary=_describe(rows[0], rows[1]),
        plots={"What the best-ranked customers did in the latest period": plot_gains(panels)} if panels else {},
    )


class _Backtest:
    def __init__(self, build: Build, tested: pd.DataFrame, horizon: int) -> None:
        self._build, self._tested, self._horizon, self._rows = build, tested, horizon, served_rows(tested)
        [self._customers] = build.fetch_one("select count(*) from customers")

    def of(self, campaign: Campaign) -> Comparison | None:
        if campaign.seed_users is not None:
            found: Comparison | None = self._of_look_alikes(campaign)
        else:
            found = self._of_items(campaign) if campaign.is_about_items else self.of_value(campaign.name)
        return found and found._replace(share=min(1, campaign.k / self._customers))

    def of_purchases(self) -> Comparison:
        rows = self._rows
        probabilities = {str(method): each.p_purchase.to_numpy() for method, each in self._tested.groupby("method")}
        sorts = {"past orders": rows.orders.to_numpy(float), "latest order": -rows.idle.to_numpy(float)}
        bought, serving = rows.next_orders.to_numpy() > 0, rows.method.iloc[0]
        return Comparison(None, "buyers", bought, probabilities | sorts, serving, probabilities=probabilities)

    def of_value(self, campaign: str | None) -> Comparison:
        rankings = value_rankings(self._rows)
        if self._rows.method.iloc[0] == MODEL:
            rankings[BG_NBD] = value_rankings(self._tested[self._tested.method == BG_NBD])["forecast"]
        measure, value = value_of(self._rows)
        return Comparison(campaign, measure, value, rankings, value_ranking_of(self._tested))

    @cached_property
    def _past(self) -> tuple[Shop, sp.csr_array]:
        return shop_at(self._build, self._horizon, self._horizon, Catalogue.read(self._build.db))

    def _of_items(self, campaign: Campaign) -> Comparison | None:
        if not (items := items_of(self._build, campaign)):
            return None
        shop, afterwards = self._past
        wanted = as_set(items, shop.catalogue)
        signals = shop.signals(wanted, allow_sensitive=campaign.allow_sensitive)
        probabilities = ItemModel.load(self._build.folder_of("item_model") / TESTED).predict(signals)
        is_open = ~(signals.has_bought[:, 0] & campaign.prospects)
        rankings = {name: scores[is_open, 0] for name, scores in ({MODEL: probabilities} | signals.rules).items()}
        if campaign.prospects:
            del rankings["its recent buyers"]
        measure, bought = "new buyers" if campaign.prospects else "buyers", (afterwards @ wanted)[is_open, 0] > 0
        serving = item_method(self._build, campaign)
        return Comparison(campaign.name, measure, bought, rankings, serving, probabilities={MODEL: rankings[MODEL]})

    def _of_look_alikes(self, campaign: Campaign) -> Comparison:
        """Every other seed is hidden, for the rest to find."""
        (shop, _), (seeds, _) = self._past, people_in(self._build, campaign.seed_users or [])
        is_seed = read_windows(self._build.db, self._horizon).user_id.isin(seeds).to_numpy()
        is_shown = is_seed & (np.cumsum(is_seed) % 2 == 1)
        scores, _ = resemblance(shop.baskets, is_shown, campaign.allow_sensitive | ~shop.catalogue.sensitive)
        rankings = {MODEL: scores, "best customers": shop.baskets.value}
        others = {name: each[~is_shown] for name, each in rankings.items()}
        return Comparison(campaign.name, "hidden seed users", is_seed[~is_shown], others, MODEL)


def _title(comparison: Comparison) -> str:
    name, people = comparison.campaign or "All customers", np.count_nonzero(comparison.outcome)
    return name if people >= _FEW else f"{name} (only {people}: too few to judge)"


def _score(comparison: Comparison) -> Iterator[dict[str, Any]]:
    outcome = comparison.outcome
    listed, total = min(len(outcome), max(1, round(comparison.share * len(outcome)))), float(outcome.sum())
    for method, scores in comparison.rankings.items():
        found = float(outcome[top(scores, listed)].sum())
        p_purchase = comparison.probabilities.get(method) if listed else None
        yield {
            "campaign": comparison.campaign,
            "measure": comparison.measure,
            "method": method,
            "serves": method == comparison.serving,
            "customers": len(outcome),
            "listed": listed,
            "found": round(found, 2),
            "total": round(total, 2),
            "lift": round(found / total * len(outcome) / listed, 4) if total else None,
            "predicted": None if p_purchase is None else round(p_purchase.sum(), 2),
            "log_loss": None if p_purchase is None else round(log_losses(outcome, p_purchase).mean(), 6),
            "enough_evidence": np.count_nonzero(outcome) >= _FEW,
        }


def _describe(purchases: Sequence[Mapping[str, Any]], values: Sequence[Mapping[str, Any]]) -> str:
    buyers, value = (next(row for row in rows if row["serves"]) for rows in (purchases, values))
    summary = (
        f"Tried on {buyers['first_day']} to {buyers['last_day']}, the forecast expected {buyers['predicted']:,.0f} of "
        f"{buyers['customers']:,} customers to buy, and {buyers['total']:,.0f} did."
    )
    if not (buyers["enough_evidence"] and value["total"]):
        return f"{summary} That is too few to compare methods."
    past = next(row for row in values if row["method"].startswith("past "))
    return (
        f"{summary} Its top tenth brought {value['found'] / value['total']:.0%} of their {value['measure']}, "
        f"and the top tenth by {past['method']} {past['found'] / past['total']:.0%}."
    )
