"""What speaks for each customer buying from a set of items."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from adtarget_dagster.customers import HALF_LIVES
from adtarget_dagster.customers.baskets import Baskets, Catalogue, Pairs, Purchases
from adtarget_dagster.customers.ridge import fit_ridge, fitting_rows

_PRIOR_VISITS = 1  # the shop's rate counts as this many visits of a customer's own


class _OfBuyers(NamedTuple):
    """A feature that only past buyers differ in: a row for each of them, and a last row for everyone else."""

    values: np.ndarray


class Signals(NamedTuple):
    """Arrays with a row for each customer and a column for each set of items, or that broadcast to that."""

    features: list[np.ndarray | _OfBuyers]
    buyer_rows: np.ndarray  # each customer's row in a feature of buyers
    has_bought: np.ndarray
    log_odds: np.ndarray  # by a plain rule, which the model corrects
    rules: dict[str, np.ndarray]  # what a shop would sort by instead
    related: np.ndarray  # a row for each item: how much buying it speaks for each set

    @property
    def of_prospects(self) -> list[np.ndarray]:
        """The features as they are wherever a customer has not bought from a set."""
        return [each.values[-1] if isinstance(each, _OfBuyers) else each for each in self.features]

    def at(self, users: np.ndarray, sets: np.ndarray) -> np.ndarray:
        rows, buyers = np.empty((len(users), len(self.features)), np.float32, order="F"), self.buyer_rows[users]
        for column, each in zip(rows.T, self.features, strict=True):
            values, places = (each.values, buyers) if isinstance(each, _OfBuyers) else (each, users)
            if values.ndim == 1:
                column[:] = values[sets]
            else:
                column[:] = values[:, 0].take(places) if values.shape[1] == 1 else values[places, sets]
        return rows


class Shop(NamedTuple):
    """The customers and items at a cutoff."""

    baskets: Baskets
    catalogue: Catalogue
    purchases: Purchases  # before the cutoff. Only those of the items that are asked about are needed
    horizon: int

    def signals(self, sets: np.ndarray, *, allow_sensitive: bool = False) -> Signals:
        """`sets` has a row for each item and a column for each set, with 1 where the item is in the set."""
        baskets, others = self.baskets, (1 - sets) * (allow_sensitive | ~self.catalogue.sensitive)[:, None]
        bought = self.purchases.where(sets.sum(axis=1)[self.purchases.item] > 0)
        buyers, buyer_rows = np.unique(bought.user), np.full(len(baskets.idle), -1, np.int32)
        buyer_rows[buyers] = np.arange(len(buyers))
        pairs = Pairs(bought._replace(user=buyer_rows[bought.user]), (len(buyers) + 1, len(sets)), self.horizon)

        def of_all(of_buyers: np.ndarray) -> np.ndarray:
            whole = np.zeros((len(buyer_rows), sets.shape[1]), of_buyers.dtype)
            whole[buyers] = of_buyers[:-1]
            return whole

        times, spend = pairs.matrix(pairs.counts) @ sets, pairs.total(bought.amount) @ sets
        own = {name: matrix @ sets for name, matrix in pairs.faded().items()}
        has_bought, own_medium = of_all(times > 0), of_all(own["medium"])
        alike = self._name_similarity(sets) * others
        pool = ThreadPoolExecutor(2)  # these go through every purchase, and SciPy frees the interpreter
        ever = pool.submit(
            lambda: self._by_other_items(np.ones_like(baskets.long), has_bought.astype("f"), others, 500)
        )
        lately = pool.submit(lambda: self._by_other_items(np.sqrt(baskets.medium), np.sqrt(own_medium), others, 300))
        pool.shutdown(wait=False)
        by_recent_names, by_names = (baskets.matrix(faded) @ alike for faded in (baskets.medium, baskets.long))
        visits = dict(zip(HALF_LIVES, baskets.visits[:, :, None], strict=True))
        rates = {name: (own[name].sum(axis=0) + 0.1) / (visits[name].sum() + 1) for name in HALF_LIVES}
        usual_spend, buyer_count = spend.sum(axis=0) / times.sum(axis=0).clip(1) + 1e-6, (times > 0).sum(axis=0)
        share = (own_medium + _PRIOR_VISITS * rates["medium"]) / (visits["medium"] + _PRIOR_VISITS)
        latest = [
            pairs.last == baskets.idle[buyers[pairs.user]],
            *(pairs.fading(pairs.last, half) for half in (0.15, 1)),
        ]
        overdue = np.log1p(pairs.last * (pairs.counts - 1) / (pairs.first - pairs.last).clip(1))
        (related, by_baskets), (_, by_recent_baskets) = ever.result(), lately.result()
        features = [
            *baskets.features[:, :, None],
            _OfBuyers(np.log1p(times)),
            *(_OfBuyers(np.log(own[name] + 0.02)) for name in HALF_LIVES),
            np.log(share),
            _OfBuyers(np.log((spend / usual_spend + 1) / (times + 1))),  # whether they buy much of it at a time
            np.log((of_all(own["long"]) + 0.02) / (visits["long"] + 0.5)),
            *(_OfBuyers((pairs.matrix(each) @ sets).clip(0, 1)) for each in latest),
            _OfBuyers(pairs.matrix(overdue) @ sets / (pairs.matrix(pairs.counts > 0) @ sets).clip(1)),
            np.log(rates["medium"]),
            np.log(rates["short"] / rates["long"]),  # the trend
            np.log((times.sum(axis=0) + 1) / (buyer_count + 1)),  # whether it is bought again
            np.log(buyer_count / len(has_bought) + 1e-4),
            by_baskets,
            by_recent_baskets,
            np.log(by_recent_names + 0.01),
            np.log((by_names + 0.01) / (baskets.long_total[:, None] + 5)),
        ]
        value = baskets.value[:, None]
        rules = {
            "its recent buyers": own_medium + 1e-4 / value.max() * value.astype(float),
            "best customers": np.broadcast_to(value, has_bought.shape),
            "buyers of related items": by_baskets,
        }
        chance = (baskets.p_purchase[:, None] * -np.expm1(-baskets.visits_of_buyers[:, None] * share)).clip(1e-7, 0.99)
        log_odds = np.log(chance / (1 - chance)) + 0.5 * by_baskets * ~has_bought
        return Signals(features, buyer_rows, has_bought, log_odds, rules, related)

    def _by_other_items(
        self, values: np.ndarray, y: np.ndarray, others: np.ndarray, penalty: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """EASE (Steck, 2019) for a set of items: each item's weight, and each customer's score against the mean."""
        matrix, rows = self.baskets.matrix(values), fitting_rows(len(y))
        weights = fit_ridge(matrix[rows], y[rows], others, penalty * max(1, len(y[rows]) / 15_000))
        return weights, np.arcsinh(matrix @ weights / (y.mean(axis=0) + 1e-6))

    def _name_similarity(self, sets: np.ndarray) -> np.ndarray:
        """Cubed, so that only close names count."""
        words, is_sold = self.catalogue.words, self.baskets.is_sold
        weighted = words * np.log((is_sold.sum() + 1) / (words.T @ is_sold + 1)).astype(np.float32)
        vectors = sp.csr_array(weighted / (np.sqrt(weighted.power(2).sum(axis=1))[:, None] + 1e-9))
        centres = vectors.T @ sets
        return (vectors @ (centres / (np.linalg.norm(centres, axis=0) + 1e-9))) ** 3
