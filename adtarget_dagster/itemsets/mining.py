"""The one entry to itemset mining."""

import math
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import comb

from adtarget_dagster.itemsets.bitsets import eclat
from adtarget_dagster.itemsets.found import Items, ItemsetLevel, Itemsets, TooManyItemsetsError

Miner = Literal["bitset", "apriori", "fpgrowth"]

MAX_ITEMSETS = 2_000_000
MAX_MLXTEND_CELLS = 2 * 10**9  # it takes a dense table, at a byte a cell


def mine(
    baskets: sparse.sparray | NDArray[np.bool_],
    min_count: int,
    *,
    max_length: int | None = None,
    max_itemsets: int = MAX_ITEMSETS,
    miner: Miner = "bitset",
) -> Itemsets:
    """Find every set of columns that at least `min_count` rows of `baskets` hold together.

    Any entry but zero counts as held. Every miner gives the same itemsets, and raises `TooManyItemsetsError`
    rather than return more than `max_itemsets`.
    """
    if min_count < 1 or (max_length is not None and max_length < 1):
        raise ValueError("min_count and max_length must be at least 1")
    held = sparse.csr_array(baskets, dtype=bool, copy=True)
    held.sum_duplicates()
    held.eliminate_zeros()
    counts = np.bincount(held.indices, minlength=held.shape[1])
    rarest_first = np.argsort(counts, kind="stable").astype(np.int32)
    frequent = rarest_first[counts[rarest_first] >= min_count]
    if len(frequent) == 0:
        return Itemsets((), held.shape[0])
    held = held.tocsc()[:, frequent].tocsr()
    longest = max_length or len(frequent)
    if miner == "bitset":
        levels = eclat(held, frequent, min_count, longest, max_itemsets)
    else:
        levels = _mlxtend(held, frequent, min_count, longest, max_itemsets, miner)
    for level in levels:
        level.items.sort(axis=1)
    return Itemsets(tuple(levels), held.shape[0])


def count_for(support: float, baskets: int) -> int:
    """The fewest baskets that make up a share of `support`."""
    return max(1, math.ceil(round(support * baskets, 9)))  # 0.07 * 100 is 7.000000000000001


def _mlxtend(
    baskets: sparse.csr_array, names: Items, min_count: int, max_length: int, max_itemsets: int, miner: Miner
) -> list[ItemsetLevel]:
    """mlxtend cannot be stopped at a limit, so it is asked for longer itemsets only while they cannot be too many."""
    import pandas as pd
    from mlxtend.frequent_patterns import apriori, fpgrowth

    rows, columns = baskets.shape
    if rows * columns > MAX_MLXTEND_CELLS:
        raise TooManyItemsetsError(min_count, f'a table too large for "{miner}", though not for "bitset"')
    search = partial(apriori, low_memory=True) if miner == "apriori" else fpgrowth
    table, sizes = pd.DataFrame(baskets.toarray()), np.diff(baskets.indptr)
    levels = [ItemsetLevel(names[:, None], np.bincount(baskets.indices))]
    for length in range(2, max_length + 1):
        # An itemset joins two shorter ones that start alike, and lies in `min_count` baskets.
        _, alike = np.unique(np.sort(levels[-1].items)[:, :-1], axis=0, return_counts=True)
        if len(levels) < length - 1 or not (most := min(comb(alike, 2).sum(), comb(sizes, length).sum() // min_count)):
            break
        if most > 2 * MAX_ITEMSETS:
            raise TooManyItemsetsError(min_count, f'too many candidates for "{miner}"')
        found = search(table, (min_count - 0.5) / rows, max_len=length)  # between two counts, where rounding is safe
        if len(found) > max_itemsets:
            raise TooManyItemsetsError(min_count, f"more than {max_itemsets:,} of them")
        levels = [
            ItemsetLevel(
                names[list(map(list, each["itemsets"]))], np.rint(each["support"].to_numpy() * rows).astype(int)
            )
            for _, each in found.groupby(found["itemsets"].map(len))
        ]
    return levels
