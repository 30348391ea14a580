"""One model of who will buy any item or category, learned from many of them at earlier cutoffs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from threadpoolctl import threadpool_limits

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers.baskets import Baskets, Catalogue, Purchases
from adtarget_dagster.customers.history import History
from adtarget_dagster.customers.metrics import MODEL, clearly_more
from adtarget_dagster.customers.regression import LOGISTIC, Correction, TrainingRows
from adtarget_dagster.customers.signals import Shop, Signals
from adtarget_dagster.customers.windows import read_cutoffs, read_windows
from adtarget_dagster.stats.ranking import top
from adtarget_dagster.warehouse.sql import query

SERVING, TESTED = "serving.json", "tested.json"
"""The model's files. The second saw nothing of the latest horizon."""

_CUTOFFS = 6
_MAX_SETS, _MAX_CELLS = 150, 1_000_000  # at each cutoff; a cell is a customer and a set
_ROWS_OF_A_KIND = 25_000  # at each cutoff, of those who bought before or not, and bought then or not
_MIN_BUYERS = 50
_WEIGHT_HALF_LIFE = 3  # in horizons


@dataclass(frozen=True)
class ItemModel:
    """A correction for those who never bought the items, and one for those who did. Each is None if data was thin."""

    corrections: Sequence[Correction | None]

    @classmethod
    @threadpool_limits.wrap(1, "blas")
    def fit(cls, cutoffs: Sequence[Sequence[TrainingRows]], seed: int) -> Self:
        corrections: list[Correction | None] = [None, None]
        for has_bought, parts in enumerate(zip(*cutoffs, strict=True)):
            examples = TrainingRows(*map(np.concatenate, zip(*parts, strict=True)))
            if min(examples.y.sum(), (1 - examples.y).sum()) >= _MIN_BUYERS:
                linear = Correction.fit(LOGISTIC, examples, penalty=150)
                corrections[has_bought] = linear.with_trees(examples, seed) if has_bought else linear
        return cls(corrections)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls([each and Correction(**each) for each in json.loads(path.read_text(encoding="utf-8"))])

    def save(self, path: Path) -> None:
        path.write_text(json.dumps([each and asdict(each) for each in self.corrections]), encoding="utf-8")

    def predict(self, signals: Signals) -> np.ndarray:
        """Each customer's chance of buying from each set within the horizon."""
        (of_prospects, of_buyers), cells = self.corrections, np.nonzero(signals.has_bought)
        log_odds = signals.log_odds.astype(float)
        if of_prospects:
            log_odds += of_prospects.linear(signals.of_prospects) + of_prospects.period_effects[0]
        log_odds[cells] = signals.log_odds[cells]
        if of_buyers:
            log_odds[cells] += of_buyers(signals.at(*cells)) + of_buyers.period_effects[0]
        return 1 / (1 + np.exp(-log_odds))


def store_item_model(build: Build, horizon: int, seed: int) -> Outcome:
    catalogue = Catalogue.read(build.db)
    cutoffs = read_cutoffs(build.db) if catalogue.names else []
    cutoffs = cutoffs[:: max(1, len(cutoffs) // 8)][:_CUTOFFS]
    examples, latest = {}, None
    for days_back in cutoffs:
        shop, afterwards = shop_at(build, days_back, horizon, catalogue)
        random = np.random.default_rng([seed, days_back])
        sets = _draw_sets(shop, random)
        signals, bought = shop.signals(sets), afterwards @ sets > 0
        weight = 0.5 ** ((days_back / horizon - 1) / _WEIGHT_HALF_LIFE)
        examples[days_back] = [_examples(signals, bought, kind, weight, random) for kind in (False, True)]
        latest = latest or (signals, bought)
    tested = ItemModel.fit([rows for days_back, rows in examples.items() if days_back >= 2 * horizon], seed)
    tested.save(build.folder / TESTED)
    ItemModel.fit(list(examples.values()), seed).save(build.folder / SERVING)
    rows = _compare(tested, *latest) if latest else []
    build.store_rows(rows)
    return Outcome(summary=_describe(rows) if catalogue.names else "The orders name no items.")


def shop_at(build: Build, days_back: int, horizon: int, catalogue: Catalogue) -> tuple[Shop, sp.csr_array]:
    """The sampled customers at an earlier cutoff, and what they bought in the horizon after it."""
    history = History(read_windows(build.db, days_back), days_back, horizon)
    theirs = Purchases.read(build.db, f"({query('customers/sampled_purchases', days_back=days_back).text})")
    baskets = Baskets.of(history, earlier := theirs.before(days_back), len(catalogue.names))
    user, item, *_ = theirs.where((theirs.days_ago <= days_back) & (theirs.days_ago > days_back - horizon))
    afterwards = sp.csr_array((np.ones(len(user), np.float32), (user, item)), shape=baskets.shape)
    return Shop(baskets, catalogue, earlier, horizon), afterwards


def _draw_sets(shop: Shop, random: np.random.Generator) -> np.ndarray:
    """Items that sold lately, the best sellers above all, and the whole categories of a few."""
    sales, categories = shop.baskets.item_sales.astype(float) ** 1.5, shop.catalogue.categories
    sold = np.flatnonzero(sales)
    count = min(len(sold), _MAX_SETS, _MAX_CELLS // shop.baskets.shape[0])
    drawn = random.choice(sold, count, replace=False, p=sales[sold] / sales.sum()) if count else sold
    sets = np.zeros((len(sales), count), np.float32)
    sets[drawn, np.arange(count)] = 1
    for column in range(4, count, 5):
        if category := categories[drawn[column]]:
            sets[:, column] = (categories == category) & (sales > 0)
    return sets


def _examples(
    signals: Signals, bought: np.ndarray, has_bought: bool, weight: float, random: np.random.Generator
) -> TrainingRows:
    """A sample of the cells, in which the rare purchases are all kept, with weights that undo the sampling."""
    wanted = signals.has_bought == has_bought
    shares = [min(1, _ROWS_OF_A_KIND / max(1, (wanted & (bought == kind)).sum())) for kind in (False, True)]
    kept_share = np.where(bought, shares[1], shares[0])
    cells = np.nonzero(wanted & (random.random(bought.shape) < kept_share))
    y, weights = bought[cells].astype(float), weight / kept_share[cells]
    return TrainingRows(signals.at(*cells), y, signals.log_odds[cells], weights, np.zeros(len(y), int))


def _compare(model: ItemModel, signals: Signals, bought: np.ndarray) -> list[dict[str, Any]]:
    """The buyers that each ranking's top tenth held in the latest horizon. The model serves unless clearly beaten."""
    rankings, count, rows = {MODEL: model.predict(signals)} | signals.rules, 1 + len(bought) // 10, []
    for prospects in (False, True):
        is_open = ~(signals.has_bought & prospects)
        found = pd.DataFrame(
            {
                name: [
                    (buyers & open_)[top(np.where(open_, column, -np.inf), count)].sum()
                    for column, buyers, open_ in zip(scores.T, bought.T, is_open.T, strict=True)
                ]
                for name, scores in rankings.items()
            },
            dtype=float,
        )
        best = found.sum().idxmax()
        # A model that had nothing to learn from says little about the one that has.
        beaten = all(model.corrections) and clearly_more(found[best].to_numpy(), found[MODEL].to_numpy())
        serving = best if beaten else MODEL
        rows += [
            {
                "prospects": prospects,
                "method": name,
                "sets": len(found),
                "buyers": int(total),
                "serves": name == serving,
            }
            for name, total in found.sum().items()
        ]
    return rows


def _describe(rows: Sequence[dict[str, Any]]) -> str:
    if not rows:
        return "The history is too short to learn who buys which item, so a plain rule serves."
    found = {row["method"]: row["buyers"] for row in rows if not row["prospects"]}
    rule = max(found.keys() - {MODEL}, key=lambda name: (found[name], name))
    summary = (
        f"For {rows[0]['sets']} items and categories in the latest period, the model's top tenth of customers held "
        f"{found[MODEL]:,} buyers, and that of the best simple rule ({rule}) {found[rule]:,}."
    )
    for row in rows:
        if row["serves"] and row["method"] != MODEL:
            whom = "prospects" if row["prospects"] else "all buyers"
            summary += f" For {whom}, the rule '{row['method']}' did clearly better, and serves."
    return summary
