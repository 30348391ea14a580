"""Who had bought what at a cutoff, as plain arrays that can be stored and mapped into memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from duckdb import DuckDBPyConnection

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers import HALF_LIVES
from adtarget_dagster.customers.history import History
from adtarget_dagster.customers.windows import read_windows

HABIT_BANDS = 5


class Purchases(NamedTuple):
    """Rows of the table `purchases`: by customer, then by item, the earliest first."""

    user: np.ndarray
    item: np.ndarray
    days_ago: np.ndarray
    amount: np.ndarray

    @classmethod
    def read(cls, db: DuckDBPyConnection, table: str = "purchases") -> Self:
        columns = "user_key, item_key, days_ago, cast(coalesce(amount, 0) as float)"
        return cls(
            *db.sql(f"select {columns} from {table} order by user_key, item_key, days_ago desc").fetchnumpy().values()
        )

    def before(self, days_back: int) -> "Purchases":
        """Those before an earlier cutoff, with their days counted from it."""
        earlier = self.where(self.days_ago > days_back)
        return earlier._replace(days_ago=earlier.days_ago - days_back)

    def where(self, mask: np.ndarray) -> "Purchases":
        return Purchases(*(column[mask] for column in self))


class Pairs:
    """Purchases grouped by customer and item, for matrices of customers by items."""

    def __init__(self, purchases: Purchases, shape: tuple[int, int], horizon: int) -> None:
        user, item, self._days, _ = purchases
        self._shape, self._horizon = shape, horizon
        self._starts = np.flatnonzero(np.diff(user, prepend=np.int32(-1)) | np.diff(item, prepend=np.int32(-1)))
        self.counts = np.diff(self._starts, append=len(user))
        self.first, self.last = self._days[self._starts], self._days[self._starts + self.counts - 1]
        self.user, self.item = user[self._starts], item[self._starts]
        self.row_starts = np.r_[0, np.bincount(self.user, minlength=shape[0]).cumsum()].astype(np.int32)

    def matrix(self, values: np.ndarray) -> sp.csr_array:
        return sp.csr_array((np.asarray(values, np.float32), self.item, self.row_starts), shape=self._shape)

    def total(self, of_purchases: np.ndarray) -> sp.csr_array:
        return self.matrix(np.add.reduceat(of_purchases, self._starts))

    def fading(self, days: np.ndarray, half_life: float) -> np.ndarray:
        return np.exp2(np.arange(days.max(initial=0) + 1, dtype=np.float32) / -(half_life * self._horizon))[days]

    def faded(self) -> dict[str, sp.csr_array]:
        """The purchases, of which old ones count for less, at each half-life."""
        return {name: self.total(self.fading(self._days, each)) for name, each in HALF_LIVES.items()}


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

    @property
    def words(self) -> sp.csr_array:
        """Which words each item's name has. Its category counts as one."""
        return _words(tuple(self.names), tuple(self.categories))


@lru_cache(maxsize=1)  # the app asks about one catalogue again and again
def _words(names: Sequence[str], categories: Sequence[str]) -> sp.csr_array:
    vocabulary: dict[str, int] = {}
    rows = [
        [vocabulary.setdefault(word, len(vocabulary)) for word in sorted({*name.casefold().split(), f" {category}"})]
        for name, category in zip(names, categories, strict=True)
    ]
    starts = np.cumsum([0, *map(len, rows)])
    return sp.csr_array((np.ones(starts[-1], np.float32), np.concatenate(rows), starts))


class Baskets(NamedTuple):
    """All that a ranking needs and that is the same for any campaign. Customers are along the last axis."""

    row_starts: np.ndarray  # these two lay out a sparse matrix of customers by items
    items: np.ndarray
    medium: np.ndarray  # and these fill it: the purchases, faded at two half-lives
    long: np.ndarray
    long_total: np.ndarray
    features: np.ndarray
    visits: np.ndarray  # faded at each half-life
    habits: np.ndarray  # their band by recency, age, visits and spend a visit
    idle: np.ndarray
    p_purchase: np.ndarray
    visits_of_buyers: np.ndarray
    value: np.ndarray  # the spend to expect of them
    item_sales: np.ndarray  # by item, lately
    is_sold: np.ndarray  # by item

    @classmethod
    def of(cls, history: History, purchases: Purchases, items: int) -> Self:
        """From the purchases before the history's cutoff."""
        pairs, visits = Pairs(purchases, (len(history), items), history.horizon), history["visits"]
        faded, distinct = pairs.faded(), np.diff(pairs.row_starts)
        totals = {name: matrix.sum(axis=1) for name, matrix in faded.items()}
        lines, is_new = np.bincount(purchases.user, minlength=len(history)), pairs.first < history["age"][pairs.user]
        faded_visits = np.array([history[f"{name}_visits"] for name in HALF_LIVES])
        features = [
            np.log(history.p_purchase / (1 - history.p_purchase)),
            np.log(history.visits_of_buyers),
            np.log1p(4 * history["idle"] / history.horizon),
            np.exp(-history["age"] / history.horizon / 2),
            np.log(visits),
            np.log((lines + 1) / visits),
            np.log1p(distinct),
            (distinct + 1) / (lines + 2),
            np.log1p(pairs.matrix(pairs.fading(pairs.first, 2) * is_new).sum(axis=1)),  # how much they try new things
            np.log1p(history.spend("medium_spend")),
            *(np.log(total + 0.1) for total in totals.values()),
            *np.log(faded_visits + 0.05),
        ]
        habits = [history["idle"], history["age"], visits, history["spend"] / visits]
        edges = np.arange(1, HABIT_BANDS) / HABIT_BANDS
        return cls(
            row_starts=pairs.row_starts,
            items=pairs.item,
            medium=faded["medium"].data,
            long=faded["long"].data,
            long_total=totals["long"],
            features=np.array(features, np.float32),
            visits=faded_visits,
            habits=np.array([np.searchsorted(np.quantile(each, edges), each) for each in habits], np.int8),
            idle=history["idle"],
            p_purchase=history.p_purchase.astype(np.float32),
            visits_of_buyers=history.visits_of_buyers.astype(np.float32),
            value=(history.p_purchase * history.spend_of_buyers).astype(np.float32),
            item_sales=faded["short"].sum(axis=0),
            is_sold=np.bincount(pairs.item, minlength=items) > 0,
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Nothing is read until it is used, and no process holds a copy that could outlive an erasure."""
        return cls(*(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in cls._fields))

    def save(self, folder: Path) -> None:
        for name, array in self._asdict().items():
            np.save(folder / f"{name}.npy", array)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.idle), len(self.is_sold)

    def matrix(self, values: np.ndarray) -> sp.csr_array:
        return sp.csr_array((values, self.items, self.row_starts), shape=self.shape)

    def weightiest_items(self, users: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Of the items that each of these customers bought, the one of the highest weight above 0, or else -1."""
        order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
        places = np.full(len(weights), len(order))
        places[order] = np.arange(len(order))
        theirs = self.matrix(self.long)[users]
        best = np.minimum.reduceat(np.r_[places[theirs.indices], len(order)], theirs.indptr[:-1])
        return np.where(np.diff(theirs.indptr) > 0, np.r_[order, -1][best], -1)


def store_baskets(build: Build, horizon: int) -> Outcome:
    [items], history = build.fetch_one("select count(*) from items"), History(read_windows(build.db, 0), 0, horizon)
    Baskets.of(history, Purchases.read(build.db), items).save(build.folder)
    build.store_rows([(len(history), items)])
    return Outcome(summary=f"{len(history):,} customers by {items:,} items.")
