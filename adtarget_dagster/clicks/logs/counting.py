"""Counting pairs of values in memory. Each value is numbered, so most pairs are counted in a plain array."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.clicks.logs.cells import split_cells
from adtarget_dagster.clicks.logs.columns import ParquetColumns
from adtarget_dagster.clicks.logs.key_table import KeyTable
from adtarget_dagster.clicks.logs.layout import CLICK, LogField, Pair, fields_in
from adtarget_dagster.warehouse.arrow import to_arrow, to_numpy

_ROWS_PER_THREAD = 1_000_000  # with fewer, threads mostly wait for one another
_BLOCK = 2**16  # this many combinations at a time stay in the processor's cache
_CELLS_PER_ROW = 2  # an array with more cells than this for each row of history costs more than a hash table
_WORTH_DROPPING = 0.1  # of the history, if its rows have values that are not asked for

_Part = np.ndarray | slice


def count_pairs(
    rows: ParquetColumns | pa.Table, past: ParquetColumns, pairs: Sequence[Pair], threads: int
) -> dict[str, np.ndarray]:
    """By each pair's column, each row's packed count of the impressions in `past` that have the same two values."""
    if not (len(past) and len(rows)):
        return {pair.column: np.zeros(len(rows), np.int64) for pair in pairs}
    fields, clicked = fields_in(pairs), to_numpy(past["clicked"].combine_chunks()) > 0

    def number(field: LogField) -> _Field:
        return _Field.of(rows[field.column], past[field.column], field.separator)

    with ThreadPoolExecutor(min(threads, 1 + len(past) // _ROWS_PER_THREAD)) as pool:
        numbered = dict(zip(fields, pool.map(number, fields), strict=True))
        found: dict[str, Future[np.ndarray]] = {}
        for first, own in groupby(pairs, lambda pair: pair.first):
            count = partial(_count, numbered[first], parts=numbered[first].parts_to_count(clicked))
            found |= {pair.column: pool.submit(count, numbered[pair.second]) for pair in own}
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
        cells = pc.unique(_texts(rows).cast(_texts(history).type))
        if separator is None:
            return cls(_places(rows, cells), _places(history, cells), len(cells) + 1)
        cells = pc.unique(pa.chunked_array([cells, *_texts(history).chunks]))
        return cls(_places(rows, cells), _places(history, cells), *_split(cells, separator))

    def parts_to_count(self, clicked: np.ndarray) -> dict[int, _Part]:
        """By what each of their rows adds, the history's impressions and its clicks. Most users do not come again."""
        if self.starts is None and (recurs := self.history < self.size - 1).mean() < 1 - _WORTH_DROPPING:
            return {1: np.flatnonzero(recurs), CLICK: np.flatnonzero(recurs & clicked)}
        return {1: slice(None), CLICK: np.flatnonzero(clicked)}

    def lengths(self, cells: np.ndarray) -> np.ndarray | int:
        return 1 if self.starts is None else self.starts[1:].take(cells) - self.starts.take(cells)

    def unnest(self, cells: np.ndarray, beside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cells' values, and the column beside them with a row for each value."""
        if self.starts is None or self.values is None:
            return cells, beside
        lengths = self.lengths(cells)
        shifts = (self.starts[1:].take(cells) - np.cumsum(lengths)).repeat(lengths)
        return self.values.take(shifts + np.arange(len(shifts))), beside.repeat(lengths)


def _count(first: _Field, second: _Field, parts: Mapping[int, _Part]) -> np.ndarray:
    wanted, size, table = _keys(first, second, first.rows, second.rows), first.size * second.size, None
    if size > _CELLS_PER_ROW * len(first.history):
        table = KeyTable(wanted)
        wanted, size = table.places, len(wanted)
    totals = np.zeros(size, np.int64)
    for amount, part in parts.items():
        for keys in _in_blocks(first, second, first.history[part], second.history[part]):
            np.add.at(totals, table.places_of_known(keys) if table else keys, amount)
    found, lengths = totals.take(wanted), first.lengths(first.rows) * second.lengths(second.rows)
    if isinstance(lengths, int):
        return found
    pooled = np.zeros(len(lengths), np.int64)
    np.add.at(pooled, np.arange(len(lengths)).repeat(lengths), found)
    return pooled


def _keys(first: _Field, second: _Field, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A number for each combination of the values of two cells, row after row."""
    ones, others = first.unnest(ones, others)
    others, ones = second.unnest(others, ones)
    keys = np.multiply(ones, second.size, dtype=np.int64)
    keys += others
    return keys


def _in_blocks(first: _Field, second: _Field, ones: np.ndarray, others: np.ndarray) -> Iterator[np.ndarray]:
    """`_keys`, about `_BLOCK` at a time."""
    if isinstance(lengths := first.lengths(ones) * second.lengths(others), int):
        ends = np.arange(_BLOCK, len(ones), _BLOCK)
    else:
        ends = np.flatnonzero(np.diff(lengths.cumsum() // _BLOCK)) + 1
    return map(partial(_keys, first, second), np.split(ones, ends), np.split(others, ends))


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
    """How many values there are, where each cell's distinct ones start, and their numbers."""
    texts, cell = split_cells(cells, separator)
    numbered = texts.dictionary_encode()
    size = len(numbered.dictionary)
    entries = np.sort(cell * size + to_numpy(numbered.indices))
    cell, values = np.divmod(entries[np.diff(entries, prepend=-1) > 0], size)
    return size, cell.searchsorted(np.arange(len(cells) + 1)), values
