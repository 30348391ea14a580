"""Eclat on NumPy bitsets.

Items are taken rarest first, and each itemset is found under its rarest item. Its bitset then needs a bit only
for the baskets that hold that item, which are few, instead of one for every basket.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from adtarget_dagster.itemsets.found import Counts, Items, ItemsetLevel, TooManyItemsetsError

Bitsets = NDArray[np.uint64]  # a column for each itemset, so that counting adds whole rows
Positions = NDArray[np.intp]
Batches = defaultdict[int, list[ItemsetLevel]]  # by length

BATCH_WORDS = 1 << 17  # a batch stays in the processor's cache
MAX_WORDS = 10**10  # about half a minute of intersections


def eclat(
    baskets: sparse.csr_array, names: Items, min_count: int, max_length: int, max_itemsets: int
) -> list[ItemsetLevel]:
    """Mine a matrix with sorted indices whose columns are all frequent, and ordered rarest first.

    The itemsets hold the columns' `names`, in no particular order.
    """
    search = _DepthFirst(names, min_count, max_length, max_itemsets)
    sizes = np.diff(baskets.indptr)
    # Numbering the entries and transposing them gives the places at which each item occurs.
    numbered = sparse.csr_array((np.arange(baskets.nnz), baskets.indices, baskets.indptr), baskets.shape).tocsc()
    basket_ends = np.repeat(baskets.indptr[1:], sizes)
    found: Batches = defaultdict(list)
    for item in range(baskets.shape[1]):
        places = numbered.data[numbered.indptr[item] : numbered.indptr[item + 1]]
        later = basket_ends[places] - places - 1 if max_length > 1 else np.zeros_like(places)
        for length, batches in search.under(item, baskets.indices[_ranges(places + 1, later)], later).items():
            found[length] += batches
    return [_merge(found[length]) for length in sorted(found)]


class _DepthFirst:
    """A depth-first search that extends a batch of itemsets at each step."""

    def __init__(self, names: Items, min_count: int, max_length: int, max_itemsets: int) -> None:
        self.min_count, self.max_length, self.max_itemsets = min_count, max_length, max_itemsets
        self.names = names
        self.itemsets = self.words = 0
        self.found: Batches = defaultdict(list)

    def under(self, item: int, companions: Items, sizes: Positions) -> Batches:
        """The itemsets whose rarest item is `item`. Each of its baskets gives `sizes` of the `companions`."""
        self.found = defaultdict(list)
        self._record(self.names[item : item + 1, None], np.array([len(sizes)]))
        counts = np.bincount(companions)
        certain = counts == len(sizes)
        frequent = (counts >= self.min_count) & ~certain
        partners = frequent.nonzero()[0]
        pairs = np.empty((len(partners), 2), dtype=np.int32)
        pairs[:, 0], pairs[:, 1] = self.names[item], self.names[partners]
        self._record(pairs, counts[partners])
        if len(partners) > 1 and self.max_length > 2:
            self._extend(pairs, _pack(companions, sizes, frequent), np.arange(len(pairs))[::-1])
        for companion in certain.nonzero()[0]:
            self._add_to_all(self.names[companion])
        return self.found

    def _record(self, items: Items, counts: Counts) -> None:
        self.itemsets += len(items)
        if self.itemsets > self.max_itemsets:
            raise TooManyItemsetsError(self.min_count, f"more than {self.max_itemsets:,} of them")
        if len(items):
            self.found[items.shape[1]].append(ItemsetLevel(items, counts))

    def _add_to_all(self, companion: int) -> None:
        """An item that is in all of these baskets joins any itemset without changing its count."""
        for length in range(min(len(self.found), self.max_length - 1), 0, -1):
            level = _merge(self.found[length])
            self.found[length] = [level]
            added = np.full((len(level.items), 1), companion, dtype=np.int32)
            self._record(np.concatenate([level.items, added], axis=1), level.counts)

    def _extend(self, items: Items, bits: Bitsets, siblings: Positions) -> None:
        """Join each itemset with its `siblings`: that many rows after it, which differ only in their last item."""
        ends, batch = siblings.cumsum(), max(BATCH_WORDS // len(bits), 1)
        self.words += int(ends[-1]) * (len(bits) + 4)  # a candidate's bookkeeping costs about four words
        if self.words > MAX_WORDS:
            raise TooManyItemsetsError(self.min_count, "too many candidates to count")
        first = done = 0
        while done < ends[-1]:
            last = max(int(ends.searchsorted(done + batch, side="right")), first + 1)
            rows = np.arange(first, last)
            left, right = rows.repeat(siblings[first:last]), _ranges(rows + 1, siblings[first:last])
            self._join(items, bits, left, right)
            first, done = last, ends[last - 1]

    def _join(self, items: Items, bits: Bitsets, left: Positions, right: Positions) -> None:
        both = bits.take(left, axis=1, mode="clip")  # clipping spares the check of each index
        both &= bits.take(right, axis=1, mode="clip")
        counts = np.bitwise_count(both).sum(axis=0, dtype=np.uint32)
        kept = (counts >= self.min_count).nonzero()[0]
        parents = left[kept]
        longer = np.concatenate([items.take(parents, axis=0), items[right[kept], -1:]], axis=1)
        self._record(longer, counts[kept])
        if len(kept) > 1 and longer.shape[1] < self.max_length:
            siblings = parents.searchsorted(parents, side="right") - np.arange(1, len(kept) + 1)
            self._extend(longer, both.take(kept, axis=1, mode="clip"), siblings)


def _pack(companions: Items, sizes: Positions, wanted: NDArray[np.bool_]) -> Bitsets:
    """A bitset for each wanted companion, with a bit for each basket."""
    width = -(-len(sizes) // 64) * 64
    rows = wanted.cumsum()
    held = np.zeros((rows[-1] + 1, width), dtype=bool)  # row 0 takes the companions that are not wanted
    held.ravel()[(rows * wanted * width)[companions] + np.arange(len(sizes)).repeat(sizes)] = True
    return np.packbits(held[1:], axis=1).view(np.uint64).T.copy()


def _merge(batches: list[ItemsetLevel]) -> ItemsetLevel:
    items, counts = [batch.items for batch in batches], [batch.counts for batch in batches]
    return ItemsetLevel(np.concatenate(items), np.concatenate(counts, dtype=np.int64))


def _ranges(starts: Positions, lengths: Positions) -> Positions:
    """`range(start, start + length)` for each pair, end to end."""
    ends = lengths.cumsum()
    joined: Positions = (starts - ends + lengths).repeat(lengths)
    joined += np.arange(len(joined))
    return joined
