"""A trained click model. Evaluation and serving both go through `CtrModel.predict`."""

from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from adtarget_dagster.clicks.model.exposures import Exposures, clock
from adtarget_dagster.clicks.model.forest import Forest
from adtarget_dagster.clicks.model.linear import Linear, numbers_between
from adtarget_dagster.clicks.model.rows import BATCH_ROWS, ModelField, Rows
from adtarget_dagster.clicks.model.target_encoding import TargetEncodedTrees
from adtarget_dagster.clicks.model.tastes import Tastes
from adtarget_dagster.clicks.model.trees import TreeInputs

Kind = Literal["mean", "linear", "boosted"]


@dataclass(frozen=True)
class CtrModel:
    """A regression, which for the mean has no terms, and perhaps trees on top of it."""

    fields: list[ModelField]
    linear: Linear
    exposures: Exposures = field(default_factory=Exposures)
    tree_inputs: TreeInputs | None = None
    trees: str = ""
    shift: float = 0.0
    """Undoes down-sampling. Adding log w to the log odds is the same as q = p / (p + (1 - p) / w)."""
    encoded_trees: TargetEncodedTrees | None = None
    vocabulary: dict[str, np.ndarray] = field(default_factory=dict)
    """For each column, the keys of the values that it learned from."""
    tastes: Tastes | None = None

    @property
    def kind(self) -> Kind:
        return "boosted" if self.trees else "linear" if self.linear.terms else "mean"

    def predict(self, impressions: pa.Table, wanted: np.ndarray | None = None, threads: int = 1) -> np.ndarray:
        """Each impression's probability of a click, or only that of those where `wanted` is true.

        Each day of the table is taken as the one after the model's last, and its rows count as exposures.
        """
        wanted = np.ones(impressions.num_rows, bool) if wanted is None else wanted
        probabilities = np.empty(impressions.num_rows)
        with ThreadPoolExecutor(threads) as pool:
            names = [each.column for each in self.fields]
            coded = pool.map(lambda name: _coded(impressions[name]), names)
            rows = Rows(pa.table([impressions["shown_at"], *coded], ["shown_at", *names]), self.fields)
            for day in rows.by_day():
                asked = day[wanted[day]]
                ordered = rows if len(asked) == len(rows) else rows.take(np.r_[asked, day[~wanted[day]]])
                probabilities[asked] = self._predict_day(ordered, len(asked), pool)
        return probabilities[wanted]

    def predict_what_if(self, candidates: pa.Table) -> np.ndarray:
        """The probability of a click on each row by itself, at average exposure. Any column may be left out."""
        probabilities = np.empty(candidates.num_rows)
        for start in range(0, len(probabilities), BATCH_ROWS):
            rows = Rows(candidates.slice(start, BATCH_ROWS), self.fields)
            probabilities[start : start + len(rows)] = self.predict_alone(rows)
        return probabilities

    def predict_alone(self, rows: Rows) -> np.ndarray:
        """`predict_what_if` for one batch."""
        return self._probabilities(self.linear.contributions(rows, clock(rows, len(rows))).log_odds + self._taste(rows))

    def predict_pairs(self, users: Rows, ads: Rows) -> np.ndarray:
        """`predict_what_if` for each user (a row) with each ad (a column). No column may be on both sides."""
        log_odds = self.linear.of_pairs(users, clock(users, len(users)), ads)
        if self.tastes:
            log_odds += self.tastes.of_users(users).T @ self.tastes.of_ads(ads)
        return self._probabilities(log_odds)

    def for_what_if(self) -> "CtrModel":
        """Only what `predict_what_if` and `predict_pairs` need, with its lookups ready for a first request."""
        model = replace(self, exposures=Exposures(), tree_inputs=None, trees="", encoded_trees=None)
        blank = {"shown_at": np.zeros(1, "datetime64[s]")} | {each.column: [""] for each in self.fields}
        model.predict_what_if(pa.table(blank))
        model.unseen_shares(pa.table(blank))
        return model

    def unseen_shares(self, impressions: pa.Table) -> dict[str, float]:
        """For each field, the share of its values in these rows that the model never learned from."""
        every = max(1, impressions.num_rows // BATCH_ROWS)  # a sample is exact enough, and spares hashing all again
        rows = Rows(impressions.take(np.arange(0, impressions.num_rows, every)), self.fields)
        return self.unseen_in(rows, self.fields)

    def unseen_in(self, rows: Rows, fields: Iterable[ModelField]) -> dict[str, float]:
        """`unseen_shares` of some fields, in one batch."""
        shares = {}
        for each in fields:
            if len(rows) and rows.has(each.column) and len(self.vocabulary.get(each.column, ())):
                known, keys = self._sorted_vocabulary[each.column], rows.keys(each.column).values
                unseen = known.take(known.searchsorted(keys), mode="clip") != keys
                shares[each.name] = int(np.count_nonzero(unseen)) / len(keys)
        return shares

    def _predict_day(self, rows: Rows, count: int, pool: Executor) -> np.ndarray:
        numbers = self.exposures.of_day(rows, count, pool)

        def log_odds(start: int) -> np.ndarray:
            stop = min(start + BATCH_ROWS, count)
            batch, exposed = rows.between(start, stop), numbers_between(numbers, start, stop)
            contributions = self.linear.contributions(batch, exposed)
            found = contributions.log_odds
            if self.tree_inputs:
                found = found + self._forest.predict(self.tree_inputs.columns(batch, contributions, exposed))
            if self.encoded_trees:
                found = self.encoded_trees.blend(found, batch, exposed)
            return found + self._taste(batch)

        return self._probabilities(np.concatenate([np.zeros(0), *pool.map(log_odds, range(0, count, BATCH_ROWS))]))

    def _taste(self, rows: Rows) -> np.ndarray | float:
        return self.tastes.log_odds(rows) if self.tastes else 0.0

    def _probabilities(self, log_odds: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-self.shift - log_odds))

    @cached_property
    def _sorted_vocabulary(self) -> dict[str, np.ndarray]:
        return {column: np.sort(keys) for column, keys in self.vocabulary.items()}

    @cached_property
    def _forest(self) -> Forest:
        return Forest(self.trees)


def _coded(cells: pa.ChunkedArray) -> pa.Array:
    """Text as a dictionary, so that batches hash only its distinct values. Keys stay as they are."""
    return (cells if cells.type == pa.uint64() else cells.dictionary_encode()).combine_chunks()
