"""Who had bought what at a cutoff, and the features of each customer for a set of items."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from duckdb import DuckDBPyConnection
from scipy.special import logit

from adtarget_dagster.customers import HALF_LIVES
from adtarget_dagster.customers.history import History
from adtarget_dagster.customers.ridge import fit_ridge, fitting_rows

_PRIOR_VISITS = 1  # the shop's rate counts as this many visits of a customer's own


class Purchases(NamedTuple):
    """The table `purchases`: by customer, then by item, the earliest first."""

    user: np.ndarray
    item: np.ndarray
    days_ago: np.ndarray
    amount: np.ndarray

    @classmethod
    def read(cls, db: DuckDBPyConnection) -> Self:
        columns = "user_key, item_key, days_ago, cast(coalesce(amount, 0) as float)"
        return cls(*db.sql(f"select {columns} from purchases").fetchnumpy().values())

    def of_users(self, keys: np.ndarray) -> "Purchases":
        """Those of some customers, who are numbered anew. Their keys ascend."""
        place = np.full(max(self.user.max(initial=0), keys.max(initial=0)) + 1, -1, np.int32)
        place[keys] = np.arange(len(keys))
        return self._replace(user=place[self.user]).where(place[self.user] >= 0)

    def where(self, mask: np.ndarray) -> "Purchases":
        return Purchases(*(column[mask] for column in self))


@dataclass(frozen=True)
class Catalogue:
    """The table `items`, by item_key."""

    names: list[str]
    categories: np.ndarray  # "" where there is none
    sensitive: np.ndarray

    @classmethod
    def read(cls, db: DuckDBPyConnection) -> Self:
        columns = "item, coalesce(category, ''), sensitive is not null"
        names, categories, sensitive = db.sql(f"select {columns} from items order by item_key").fetchnumpy().values()
        return cls(list(names), np.asarray(categories), np.asarray(sensitive))

    @cached_property
    def words(self) -> sp.csr_array:
        """Which words each item's name has. Its category counts as one."""
        vocabulary: dict[str, int] = {}
        rows = [
            [
                vocabulary.setdefault(word, len(vocabulary))
                for word in sorted({*name.casefold().split(), f" {category}"})
            ]
            for name, category in zip(self.names, self.categories, strict=True)
        ]
        starts = np.cumsum([0, *map(len, rows)])
        return sp.csr_array((np.ones(starts[-1], np.float32), np.concatenate(rows), starts))


class Signals(NamedTuple):
    """Arrays with a row for each customer and a column for each set of items, or that broadcast to that."""

    features: list[np.ndarray]
    has_bought: np.ndarray
    log_odds: np.ndarray  # by a plain rule, which the model corrects
    rules: dict[str, np.ndarray]  # what a shop would sort by instead
    related: np.ndarray  # a row for each item: how much buying it speaks for each set

    def at(self, users: np.ndarray, sets: np.ndarray) -> np.ndarray:
        rows = np.empty((len(users), len(self.features)), np.float32, order="F")
        for column, each in zip(rows.T, self.features, strict=True):
            whole = np.broadcast_to(each, self.has_bought.shape)
            column[:] = whole[:, 0][users] if whole.shape[1] == 1 else whole[users, sets]
        return rows


class Baskets:
    """Matrices of customers by items, from the purchases before a history's cutoff and no others."""

    def __init__(self, history: History, purchases: Purchases, catalogue: Catalogue) -> None:
        self.history, self.catalogue, self._purchases = history, catalogue, purchases
        self._shape = (len(history), len(catalogue.names))
        before = purchases.where(purchases.days_ago > history.days_back) if history.days_back else purchases
        user, item, days_ago, amount = before
        days = days_ago - history.days_back
        oldest = days.max(initial=0)
        starts = np.flatnonzero(np.diff(user, prepend=np.int32(-1)) | np.diff(item, prepend=np.int32(-1)))
        counts = np.diff(starts, append=len(user))
        first, last, buyer = days[starts], days[starts + counts - 1], user[starts]
        layout = (item[starts], np.cumsum([0, *np.bincount(buyer, minlength=len(history))], dtype=np.int32))

        def matrix(values: np.ndarray) -> sp.csr_array:
            return sp.csr_array((np.asarray(values, np.float32), *layout), shape=self._shape)

        def faded(ago: np.ndarray, half_life: float) -> np.ndarray:
            return np.exp2(np.arange(oldest + 1, dtype=np.float32) / -(half_life * history.horizon))[ago]

        self.counts, self.ever = matrix(counts), matrix(np.ones(len(starts)))
        self.faded = {name: matrix(np.add.reduceat(faded(days, each), starts)) for name, each in HALF_LIVES.items()}
        self.lately = matrix(np.sqrt(self.faded["medium"].data))
        self._spend = matrix(np.add.reduceat(amount, starts))
        self._last_visit = matrix(last == history["idle"][buyer])
        self._freshness = [matrix(faded(last, half_life)) for half_life in (0.15, 1)]
        self._overdue = matrix((counts > 1) * np.log1p(last * (counts - 1) / (first - last).clip(1)))
        self._novelty = matrix(faded(first, 2) * (first < history["age"][buyer])).sum(axis=1)

    def bought_next(self, sets: np.ndarray) -> np.ndarray:
        """Who bought from each set in the horizon after the cutoff."""
        after = self.history.days_back - self._purchases.days_ago
        user, item, *_ = self._purchases.where((after >= 0) & (after < self.history.horizon))
        return sp.csr_array((np.ones(len(user), np.float32), (user, item)), shape=self._shape) @ sets > 0

    def signals(self, sets: np.ndarray, *, allow_sensitive: bool = False) -> Signals:
        """`sets` has a row for each item and a column for each set, with 1 where the item is in the set."""
        history, others = self.history, (1 - sets) * (allow_sensitive | ~self.catalogue.sensitive)[:, None]
        times, own = self.counts @ sets, {name: matrix @ sets for name, matrix in self.faded.items()}
        visits = {name: history[f"{name}_visits"][:, None] for name in HALF_LIVES}
        rates = {name: (own[name].sum(axis=0) + 0.1) / (visits[name].sum() + 1) for name in HALF_LIVES}
        has_bought, spend = times > 0, self._spend @ sets
        usual_spend = spend.sum(axis=0) / times.sum(axis=0).clip(1) + 1e-6
        related, by_baskets = self._predict_from_others(self.ever, has_bought.astype(np.float32), others, penalty=500)
        _, by_recent_baskets = self._predict_from_others(self.lately, np.sqrt(own["medium"]), others, penalty=300)
        alike = self._name_similarity(sets) * others
        share = (own["medium"] + _PRIOR_VISITS * rates["medium"]) / (visits["medium"] + _PRIOR_VISITS)
        chance = history.p_purchase[:, None] * -np.expm1(-history.visits_of_buyers[:, None] * share)
        features = [
            *(column[:, None] for column in self._customer_features),
            np.log1p(times),
            *(np.log(own[name] + 0.02) for name in HALF_LIVES),
            np.log(share),
            np.log((spend / usual_spend + 1) / (times + 1)),  # whether they buy much of it at a time
            np.log((own["long"] + 0.02) / (visits["long"] + 0.5)),
            *((matrix @ sets).clip(0, 1) for matrix in (self._last_visit, *self._freshness)),
            self._overdue @ sets / (self.ever @ sets).clip(1),
            np.log(rates["medium"]),
            np.log(rates["short"] / rates["long"]),  # the trend
            np.log((times.sum(axis=0) + 1) / (has_bought.sum(axis=0) + 1)),  # whether it is bought again
            np.log(has_bought.mean(axis=0) + 1e-4),
            by_baskets,
            by_recent_baskets,
            np.log(self.faded["medium"] @ alike + 0.01),
            np.log((self.faded["long"] @ alike + 0.01) / (self._totals["long"][:, None] + 5)),
        ]
        best_customers = (history.p_purchase * history.spend_of_buyers)[:, None]
        rules = {
            "its recent buyers": own["medium"] + 1e-4 * best_customers / best_customers.max(),
            "best customers": np.broadcast_to(best_customers, times.shape),
            "buyers of related items": by_baskets,
        }
        log_odds = logit(chance.clip(1e-7, 0.99)) + 0.5 * by_baskets * ~has_bought
        return Signals(features, has_bought, log_odds, rules, related)

    @cached_property
    def _totals(self) -> dict[str, np.ndarray]:
        return {name: matrix.sum(axis=1) for name, matrix in self.faded.items()}

    @cached_property
    def _customer_features(self) -> list[np.ndarray]:
        history, lines, distinct = self.history, self.counts.sum(axis=1), np.diff(self.ever.indptr)
        return [
            logit(history.p_purchase),
            np.log(history.visits_of_buyers),
            np.log1p(4 * history["idle"] / history.horizon),
            np.exp(-history["age"] / history.horizon / 2),
            np.log(history["visits"]),
            np.log((lines + 1) / history["visits"]),
            np.log1p(distinct),
            (distinct + 1) / (lines + 2),
            np.log1p(self._novelty),
            np.log1p(history.spend("medium_spend")),
            *(np.log(self._totals[name] + 0.1) for name in HALF_LIVES),
            *(np.log(history[f"{name}_visits"] + 0.05) for name in HALF_LIVES),
        ]

    def _predict_from_others(
        self, matrix: sp.csr_array, y: np.ndarray, others: np.ndarray, penalty: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """EASE (Steck, 2019) for a set of items: each item's weight, and each customer's score against the mean."""
        rows = fitting_rows(len(y))
        weights = fit_ridge(matrix[rows], y[rows], others, penalty * max(1, len(y[rows]) / 15_000))
        return weights, np.arcsinh(matrix @ weights / (y.mean(axis=0) + 1e-6))

    def _name_similarity(self, sets: np.ndarray) -> np.ndarray:
        """Cubed, so that only close names count."""
        centres = self._name_vectors.T @ sets
        return (self._name_vectors @ (centres / (np.linalg.norm(centres, axis=0) + 1e-9))) ** 3

    @cached_property
    def _name_vectors(self) -> sp.csr_array:
        words, is_sold = self.catalogue.words, self.ever.sum(axis=0) > 0
        weighted = words * np.log((is_sold.sum() + 1) / (words.T @ is_sold + 1)).astype(np.float32)
        return sp.csr_array(weighted / (np.sqrt(weighted.power(2).sum(axis=1))[:, None] + 1e-9))
