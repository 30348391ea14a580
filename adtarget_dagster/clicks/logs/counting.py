"""Counting pairs of values in memory. Each value is numbered, so most pairs are counted in a plain array."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, starmap
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.clicks.logs.columns import ParquetColumns, to_arrow, to_numpy
from adtarget_dagster.clicks.logs.layout import CLICK, VALUE_PADDING, LogField, Pair, fields_in

_ROWS_PER_THREAD = 1_000_000  # with fewer, threads mostly wait for one another
_MOSTLY = 0.9
_BLOCK = 2**16  # this many combinations at a time stay in the processor's cache
_CELLS_PER_ROW = 2  # an array with more cells than this for each row read costs more than a hash table

_Seen = Iterator[tuple[np.ndarray, np.ndarray]]
"""Blocks of the history: keys, and their packed counts."""


def count_pairs(
    rows: ParquetColumns | pa.Table, past: ParquetColumns, pairs: Sequence[Pair], threads: int
) -> dict[str, np.ndarray]:
    """By each pair's column, each row's packed count of the impressions in `past` that have the same two values."""
    fields = fields_in(pairs)
    if not (len(past) and len(rows)):
        return {pair.column: np.zeros(len(rows), np.int64) for pair in pairs}
    counts = to_numpy(past["clicked"].combine_chunks()) * np.int64(CLICK) + 1

    def number(field: LogField) -> _Field:
        return _Field.of(rows[field.column], past[field.column], field.separator)

    with ThreadPoolExecutor(min(threads, 1 + len(past) // _ROWS_PER_THREAD)) as pool:
        numbered = dict(zip(fields, pool.map(number, fields), strict=True))
        found = {}
        for field, own in groupby(pairs, lambda pair: pair.first):
            kept = numbered[field].history_that_recurs()
            count = partial(_count, numbered[field].keeping(kept), counts=counts[kept])
            found |= {pair.column: pool.submit(count, numbered[pair.second].keeping(kept)) for pair in own}
        return {column: future.result() for column, future in found.items()}


@dataclass(frozen=True)
class _Field:
    """The number of each cell of the rows and of the history. Values are numbered below `size`.

    A cell's number is its value's, unless cells hold several: then cell n has `values[starts[n]:starts[n + 1]]`.
    """

    rows: np.ndarray
    history: np.ndarray
    size: int
    starts: np.ndarray | None = None
    values: np.ndarray | None = None

    @classmethod
    def of(cls, rows: pa.ChunkedArray, history: pa.ChunkedArray, separator: str | None) -> Self:
        kind = _texts(history).type
        cells = pc.unique(_texts(rows).cast(kind))
        if separator is None:
            return cls(_places(rows, cells), _places(history, cells), len(cells) + 1)
        cells = pc.unique(pa.chunked_array([cells, *_texts(history).chunks]))
        return cls(_places(rows, cells), _places(history, cells), *_split(cells, separator))

    def history_that_recurs(self) -> np.ndarray | slice:
        """The part of the history that is worth counting. Much of it is of users whom the rows do not have."""
        if self.starts is None and (recurs := self.history < self.size - 1).mean() < _MOSTLY:
            return np.flatnonzero(recurs)
        return slice(None)

    def keeping(self, history: np.ndarray | slice) -> Self:
        return replace(self, history=self.history[history])

    def lengths(self, cells: np.ndarray) -> np.ndarray | int:
        return 1 if self.starts is None else self.starts[1:].take(cells) - self.starts.take(cells)

    def unnest(self, cells: np.ndarray, *beside: np.ndarray) -> Sequence[np.ndarray]:
        """The cells' values, and the columns beside them with a row for each value."""
        if self.starts is None or self.values is None:
            return cells, *beside
        lengths = self.lengths(cells)
        shifts = (self.starts[1:].take(cells) - np.cumsum(lengths)).repeat(lengths)
        return self.values.take(shifts + np.arange(len(shifts))), *(column.repeat(lengths) for column in beside)


def _count(first: _Field, second: _Field, counts: np.ndarray) -> np.ndarray:
    wanted, positions = _combine(first, second, first.rows, second.rows, np.arange(len(first.rows)))
    seen: _Seen = (
        _combine(first, second, first.history[block], second.history[block], counts[block])
        for block in _blocks(first, second)
    )
    size = first.size * second.size
    if size > _CELLS_PER_ROW * len(counts):
        size, (wanted, seen) = len(wanted) + 1, _renumber(wanted, seen)
    totals = np.zeros(size, np.int64)
    for keys, weights in seen:
        np.add.at(totals, keys, weights)
    if first.starts is None and second.starts is None:
        return totals.take(wanted)
    pooled = np.zeros(len(first.rows), np.int64)
    np.add.at(pooled, positions, totals.take(wanted))
    return pooled


def _renumber(wanted: np.ndarray, seen: _Seen) -> tuple[np.ndarray, _Seen]:
    """Number only the combinations that are wanted. Most of a user's never recur, and are dropped or become -1."""
    passing, find = _Filter(wanted).passing, _HashTable(wanted, np.arange(len(wanted), dtype=np.int32)).find

    def renumbered(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kept = passing(keys)
        return find(keys.take(kept)), weights.take(kept)

    return find(wanted), starmap(renumbered, seen)


def _combine(
    first: _Field, second: _Field, ones: np.ndarray, others: np.ndarray, beside: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A key for each combination of two cells' values, and what stands `beside` its cells."""
    ones, others, beside = first.unnest(ones, others, beside)
    others, ones, beside = second.unnest(others, ones, beside)
    keys = np.multiply(ones, second.size, dtype=np.int64)
    keys += others
    return keys, beside


def _blocks(first: _Field, second: _Field) -> Iterator[slice]:
    """Runs of the history with about `_BLOCK` combinations each."""
    ends = np.arange(_BLOCK, len(first.history), _BLOCK)
    if isinstance(lengths := first.lengths(first.history) * second.lengths(second.history), np.ndarray):
        ends = np.flatnonzero(np.diff(lengths.cumsum() // _BLOCK)) + 1
    return map(slice, [None, *ends], [*ends, None])


class _Filter:
    """Drops most of the keys that are not wanted, at a fraction of the cost of finding them."""

    def __init__(self, wanted: np.ndarray) -> None:
        self._bits = len(wanted).bit_length() + 3
        self._is_wanted = np.zeros(2**self._bits, bool)
        self._is_wanted[_slots(wanted, self._bits)] = True

    def passing(self, keys: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self._is_wanted.take(_slots(keys, self._bits)))


class _HashTable:
    """Gives equal keys one place, which is the position of one of them, and other keys -1."""

    def __init__(self, keys: np.ndarray, places: np.ndarray, depth: int = 2) -> None:
        self._keys, self._bits, self._depth = keys, len(places).bit_length() + 1, depth
        self._places = np.full(2**self._bits, -1, np.int32)
        slots = _slots(own := keys.take(places), self._bits, depth)
        self._places[slots] = places
        lost = places[keys.take(self._places.take(slots)) != own]  # to another key, so they get a table of their own
        self._next = _HashTable(keys, lost, depth + 1) if len(lost) else None

    def find(self, keys: np.ndarray) -> np.ndarray:
        places = self._places.take(_slots(keys, self._bits, self._depth))
        others = np.flatnonzero((self._keys.take(places) != keys) & (places >= 0))
        places[others] = self._next.find(keys.take(others)) if self._next and len(others) else -1
        return places


def _slots(keys: np.ndarray, bits: int, depth: int = 1) -> np.ndarray:
    """Multiplicative hashing, with another factor at each depth."""
    slots = keys.view(np.uint64) * np.uint64(pow(0x9E3779B97F4A7C15, depth, 2**64))
    slots >>= np.uint64(64 - bits)
    return slots.view(np.int64)


def _texts(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column or, if it is dictionary-encoded, its chunks' dictionaries."""
    if not pa.types.is_dictionary(column.type):
        return column
    return pa.chunked_array([chunk.dictionary for chunk in column.chunks])


def _places(column: pa.ChunkedArray, cells: pa.Array) -> np.ndarray:
    """Where each of the column's cells is among `cells`. Those that are not there all get the place after the last."""
    [absent] = to_arrow(np.array([len(cells)], np.int32))
    found = pc.coalesce(pc.index_in(_texts(column).cast(cells.type), value_set=cells), absent)
    places = to_numpy(found.combine_chunks()).astype(np.min_scalar_type(len(cells)))
    if not pa.types.is_dictionary(column.type):
        return places
    of_chunks = np.split(places, np.cumsum([len(chunk.dictionary) for chunk in column.chunks[:-1]], dtype=int))
    return np.concatenate(list(map(np.take, of_chunks, (to_numpy(chunk.indices) for chunk in column.chunks))))


def _split(cells: pa.Array, separator: str) -> tuple[int, np.ndarray, np.ndarray]:
    """How many values there are, where each cell's distinct ones start, and their numbers. Only a blank has a blank."""
    parts = pc.split_pattern(cells, separator)
    texts, cell = pc.utf8_trim(parts.values, VALUE_PADDING), to_numpy(parts.value_parent_indices())
    numbered = texts.dictionary_encode()
    size = len(numbered.dictionary)
    is_value = (to_numpy(pc.binary_length(texts)) > 0) | (to_numpy(pc.binary_length(cells)) == 0)[cell]
    entries = np.sort((cell * size + to_numpy(numbered.indices))[is_value])
    cell, values = np.divmod(entries[np.diff(entries, prepend=-1) > 0], size)
    return size, cell.searchsorted(np.arange(len(cells) + 1)), values
