"""Customers in order for a campaign, each with a reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.build import Build
from adtarget_dagster.customers.backtest import read_backtest, value_ranking_of, value_rankings
from adtarget_dagster.customers.baskets import Baskets, Catalogue, Purchases
from adtarget_dagster.customers.item_model import SERVING, ItemModel
from adtarget_dagster.customers.lists import people_in
from adtarget_dagster.customers.look_alikes import resemblance
from adtarget_dagster.customers.metrics import MODEL
from adtarget_dagster.customers.money import money
from adtarget_dagster.customers.signals import Shop
from adtarget_dagster.errors import UserError
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.warehouse.files import digest_of
from adtarget_dagster.warehouse.sql import query, quote_value

_SCORE_INPUTS = ("baskets", "items", "purchases", "item_model")


@dataclass(frozen=True)
class CustomerRanking:
    """A campaign's score for each customer, by user_key. Those whom it knows already have minus infinity."""

    campaign: Campaign
    scores: np.ndarray
    items: Sequence[int] = ()
    related: np.ndarray | None = None  # each item's weight in the score
    doubt: str = ""


def items_of(build: Build, campaign: Campaign) -> list[int]:
    """The keys of the campaign's items, without sensitive ones unless it allows those."""
    keys = "select item_key from campaign_items where campaign = ? and (sensitive is null or ?) order by item_key"
    return [key for (key,) in build.db.execute(keys, [campaign.name, campaign.allow_sensitive]).fetchall()]


def as_set(keys: Sequence[int], catalogue: Catalogue) -> np.ndarray:
    return np.isin(np.arange(len(catalogue.names)), keys).astype(np.float32)[:, None]


def item_method(build: Build, campaign: Campaign) -> str:
    serving = build.db.execute("select method from item_model where serves and prospects = ?", [campaign.prospects])
    return next((method for (method,) in serving.fetchall()), MODEL)


class Ranker:
    """Reads the tables in `RANKER_INPUTS`. Explain a ranking before asking for the next."""

    def __init__(self, build: Build, horizon: int) -> None:
        self._build, self._db, self._horizon, self._money = build, build.db, horizon, money(build.db)
        self._baskets = Baskets.load(build.folder_of("baskets"))

    def rank(self, campaign: Campaign) -> CustomerRanking | None:
        """None if it is about items, and has none."""
        items = items_of(self._build, campaign) if campaign.is_about_items else []
        wanted = f"item_key in ({quote_value(items)})" if items else "false"
        self._db.execute(f"create or replace temp table wanted_purchases as from purchases where {wanted}")
        if campaign.is_about_items:
            return self._by_items(campaign, items) if items else None
        return self._by_value(campaign) if campaign.seed_users is None else self._by_resemblance(campaign)

    def explain(self, ranking: CustomerRanking, keys: np.ndarray) -> list[str]:
        weights = np.zeros(self._baskets.shape[1]) if ranking.related is None else ranking.related
        chosen = {
            "place": np.arange(len(keys)),
            "user_key": keys,
            "related_item": self._baskets.weightiest_items(keys, weights),
        }
        history = self._db.sql("select orders, spend, days_since_order from customers").to_arrow_table().take(keys)
        self._db.register(
            "chosen_customers", pa.table(chosen | dict(zip(history.column_names, history.columns, strict=True)))
        )
        return [self._reason(ranking, row) for row in self._db.execute(query("customers/reason_facts").text).fetchall()]

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue.read(self._db)

    def _by_value(self, campaign: Campaign) -> CustomerRanking:
        columns = "expected_spend, expected_orders, spend, orders, days_since_order as idle"
        rankings = value_rankings(self._db.sql(f"select {columns} from customers").df())
        forecast, method = rankings.pop("forecast"), value_ranking_of(read_backtest(self._build.folder_of("customers")))
        return CustomerRanking(campaign, _in_order_of(rankings.get(method), forecast))

    def _by_items(self, campaign: Campaign, items: Sequence[int]) -> CustomerRanking:
        # Ranking is the slow step, and an opt-out, a rule or another campaign changes nothing in it.
        inputs = [each.digest for part, each in self._build.input_manifests().items() if part.table in _SCORE_INPUTS]
        key = digest_of([self._build.code_version, inputs, items, campaign.prospects, campaign.allow_sensitive])
        file = self._build.folder / f"scores-{key}.npy"
        if not (file.exists() or self._build.reuse(file.name)):
            np.save(file, np.concatenate(self._score_items(campaign, items), dtype=np.float32))
        scores, related = np.split(np.load(file), [self._baskets.shape[0]])
        return CustomerRanking(campaign, scores, items, related)

    def _score_items(self, campaign: Campaign, items: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Each customer's chance of buying the items, and each item's weight in that."""
        shop = Shop(self._baskets, self._catalogue, Purchases.read(self._db, "wanted_purchases"), self._horizon)
        signals = shop.signals(as_set(items, self._catalogue), allow_sensitive=campaign.allow_sensitive)
        scores = ItemModel.load(self._build.folder_of("item_model") / SERVING).predict(signals)[:, 0]
        is_known = signals.has_bought[:, 0] & campaign.prospects
        if (rule := signals.rules.get(item_method(self._build, campaign))) is not None:
            scores[~is_known] = _in_order_of(rule[~is_known, 0], scores[~is_known])
        scores[is_known] = -np.inf
        return scores, signals.related[:, 0]

    def _by_resemblance(self, campaign: Campaign) -> CustomerRanking:
        seeds, entries = people_in(self._build, campaign.seed_users or [])
        user_ids = self._db.sql("select user_id from customers").to_arrow_table()["user_id"]
        is_seed = pc.is_in(user_ids, pa.array(seeds, user_ids.type)).to_numpy()
        if not is_seed.any():
            raise UserError(f"None of the {counted(entries, 'seed user')} of '{campaign.name}' is in the orders.")
        scores, related = resemblance(self._baskets, is_seed, campaign.allow_sensitive | ~self._catalogue.sensitive)
        found = f"Only {is_seed.sum():,} of the {entries:,} seed users of '{campaign.name}' could be found in orders."
        doubt = found if is_seed.sum() < entries / 2 else ""
        return CustomerRanking(campaign, np.where(is_seed, -np.inf, scores), related=related, doubt=doubt)

    def _reason(self, ranking: CustomerRanking, facts: tuple) -> str:
        orders, spend, idle, times, amount, days_ago, items, latest_item, related_item = facts
        if times:
            names = ranking.campaign.items or []
            what = names[0].strip() if len(names) == 1 else self._catalogue.names[latest_item]
            what += f" and {counted(items - 1, 'other item')} of the campaign" if items > 1 and len(names) != 1 else ""
            return f"Bought {what} {self._record(times, amount, days_ago)}"
        record = self._record(orders, spend, idle)
        if ranking.related is None:
            return f"Ordered {record}"
        related = None if related_item < 0 else self._catalogue.names[related_item]
        if ranking.items:
            return f"Has not bought it{f', but bought {related}' if related else ''}. Ordered {record}"
        return (
            f"{f'Bought {related}, as the seed users do' if related else 'Buys as the seed users do'}. Ordered {record}"
        )

    def _record(self, times: int, amount: float | None, days_ago: int) -> str:
        when = f"{'' if times == 1 else 'last '}{counted(days_ago, 'day')} ago"
        how_often = "once" if times == 1 else f"{times:,} times"
        if amount is None:
            return f"{how_often}, {when}"
        spent = self._money(amount)
        return f"{how_often}, {f'spent {spent}' if spent[0].isdigit() else spent}, {when}"


def _in_order_of(rule: np.ndarray | None, forecast: np.ndarray) -> np.ndarray:
    """The forecast's values, dealt out in the rule's order, so that a score means the same whichever serves."""
    scores = forecast.copy()
    if rule is not None:
        scores[np.lexsort((forecast, rule))] = np.sort(forecast)
    return scores
