"""Training the item model on many items at earlier cutoffs, and testing it against simple rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers.baskets import Baskets, Catalogue, Purchases
from adtarget_dagster.customers.history import History
from adtarget_dagster.customers.item_model import SERVING, TESTED, ItemModel
from adtarget_dagster.customers.metrics import MODEL, clearly_more
from adtarget_dagster.customers.regression import TrainingRows
from adtarget_dagster.customers.signals import Shop, Signals
from adtarget_dagster.customers.windows import read_cutoffs, read_windows
from adtarget_dagster.stats.ranking import top
from adtarget_dagster.warehouse.sql import query

_CUTOFFS = 6
_MAX_SETS, _MAX_CELLS = 150, 1_000_000  # at each cutoff; a cell is a customer and a set
_ROWS_OF_A_KIND = 25_000  # at each cutoff, of those who bought before or not, and bought then or not
_WEIGHT_HALF_LIFE = 3  # in horizons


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
