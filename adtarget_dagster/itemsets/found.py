"""The itemsets that a miner found, held as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from adtarget_dagster.errors import UserError

Items = NDArray[np.int32]
Counts = NDArray[np.int64]


class TooManyItemsetsError(UserError):
    """Mining stopped at a limit, before it could exhaust memory or run for hours."""

    def __init__(self, min_count: int, excess: str) -> None:
        super().__init__(
            f"Looking for combinations with a count of {min_count:,} or more gives {excess}. "
            "Raise the minimum support or lower the maximum length."
        )


@dataclass(frozen=True)
class ItemsetLevel:
    """The frequent itemsets of one length: a row of ascending item numbers and a count for each."""

    items: Items
    counts: Counts


@dataclass(frozen=True)
class Itemsets:
    """Frequent itemsets by length: `levels[0]` holds single items, `levels[1]` pairs, and so on."""

    levels: tuple[ItemsetLevel, ...]
    baskets: int

    def __len__(self) -> int:
        return sum(len(level.counts) for level in self.levels)

    def __iter__(self) -> Iterator[tuple[tuple[int, ...], int]]:
        """Each itemset with its count, so that `dict(itemsets)` works."""
        for level in self.levels:
            yield from zip(map(tuple, level.items.tolist()), level.counts.tolist(), strict=True)

    @cached_property
    def in_order(self) -> "Itemsets":
        """The same itemsets with each level in dictionary order, which is the same for every miner."""
        orders = (np.lexsort(level.items.T[::-1]) for level in self.levels)
        levels = (ItemsetLevel(level.items[o], level.counts[o]) for level, o in zip(self.levels, orders, strict=True))
        return Itemsets(tuple(levels), self.baskets)

    def count(self, items: Items) -> Counts:
        """The count of each row of ascending item numbers; 0 for a row that is not frequent."""
        length = items.shape[1]
        if length == 0:
            return np.full(len(items), self.baskets, dtype=np.int64)
        if length > len(self.levels):
            return np.zeros(len(items), dtype=np.int64)
        level = self.in_order.levels[length - 1]
        known, wanted = _keys(level.items), _keys(items)
        places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        return np.where(known[places] == wanted, level.counts[places], 0)

    def save(self, folder: Path) -> None:
        with (folder / "itemsets.npy").open("wb") as file:
            np.save(file, [self.baskets, len(self.levels)])
            for level in self.levels:
                np.save(file, level.items)
                np.save(file, level.counts)

    @classmethod
    def load(cls, folder: Path) -> "Itemsets":
        with (folder / "itemsets.npy").open("rb") as file:
            baskets, lengths = np.load(file).tolist()
            return cls(tuple(ItemsetLevel(np.load(file), np.load(file)) for _ in range(lengths)), baskets)


def _keys(items: Items) -> NDArray[np.bytes_]:
    """One value a row. Big-endian bytes sort in the rows' own order."""
    return np.ascontiguousarray(items, dtype=">u4").view(f"S{4 * items.shape[1]}").ravel()
