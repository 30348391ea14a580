"""Field values as 64-bit hashes. A model then needs no vocabulary, and holds nobody's id."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.clicks.logs.cells import split_cells

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEW_CELLS = 64


@dataclass(frozen=True)
class Keys:
    """Each row's key or, with `starts`, its several keys and the share of the row that each has."""

    values: np.ndarray
    starts: np.ndarray | None = None
    shares: np.ndarray | None = None

    @classmethod
    def of(cls, cells: pa.ChunkedArray, separator: str | None = None) -> "Keys":
        """Hash text cells. A missing one is the same as an empty one. Unsigned numbers are keys already."""
        if cells.type == pa.uint64():
            return cls(cells.to_numpy())
        texts, codes = distinct(cells)
        return (cls(_hash(texts)) if separator is None else cls(*_hash_values(texts, separator))).take(codes)

    def cross(self, other: "Keys") -> "Keys":
        """Keys for the combinations of values. At most one of the two may have several keys a row."""
        several = other if self.starts is None else self
        first, second = (
            keys.values if several.starts is None or keys is several else keys.values.repeat(np.diff(several.starts))
            for keys in (self, other)
        )
        return Keys(combine(first, second), several.starts, several.shares)

    def take(self, rows: np.ndarray | slice) -> "Keys":
        if self.starts is None or self.shares is None:
            return Keys(self.values[rows])
        firsts = self.starts[:-1][rows]
        counts = self.starts[1:][rows] - firsts
        starts = np.concatenate([[0], counts.cumsum()])
        entries = np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(counts)
        return Keys(self.values[entries], starts, self.shares[entries])

    def per_row(self, of_keys: np.ndarray) -> np.ndarray:
        """Average a number given for each key over its row."""
        return of_keys if self.starts is None else np.add.reduceat(of_keys * self.shares, self.starts[:-1], axis=-1)

    def one_hot(self) -> tuple[np.ndarray, "csr_array"]:
        """The distinct keys, and a matrix with a column for each whose rows add up to 1."""
        from scipy.sparse import csr_array  # scoring has no use for its slow import

        codes, keys = pd.factorize(self.values)
        starts = np.arange(len(codes) + 1) if self.starts is None else self.starts
        shares = np.ones(len(codes), np.float32) if self.shares is None else self.shares.astype(np.float32)
        arrays = shares, codes.astype(np.int32), starts.astype(np.int32)
        return keys, csr_array(arrays, shape=(len(starts) - 1, len(keys)))


@dataclass(frozen=True)
class Lookup:
    """Numbers kept for keys: `numbers` has a row for each kind of number, and a column for each key."""

    keys: np.ndarray
    numbers: np.ndarray

    def __getitem__(self, keys: Keys) -> list[np.ndarray]:
        """Each kind of number for each row. An unknown key has zeros."""
        return list(keys.per_row(self._index.numbers.take(self._index.find(keys.values), axis=1)))

    @cached_property
    def _index(self) -> "_Index":
        return _Index(self.keys, self.numbers)


class _Index:
    """Sorted keys, and where those with the same leading bits begin. Hashes are spread so evenly that most are there.

    It is as fast as a pandas index for a million keys, and several times as fast for ten.
    """

    def __init__(self, keys: np.ndarray, numbers: np.ndarray) -> None:
        order, bits = np.argsort(keys), max(len(keys).bit_length() + 1, 12)
        self._keys = np.append(keys[order], np.uint64(2**64 - 1))
        self.numbers = np.pad(numbers.take(order, axis=1), ((0, 0), (0, 1)))  # an unknown key is found at -1
        self._shift = np.uint64(64 - bits)
        counts = np.bincount((self._keys >> self._shift).view(np.int64), minlength=2**bits)
        self._firsts = (counts.cumsum() - counts).astype(np.int32)

    def find(self, keys: np.ndarray) -> np.ndarray:
        if len(keys) <= _FEW_CELLS:  # fewer calls count for more than fewer steps
            return self._search(keys)
        places = self._firsts.take((keys >> self._shift).view(np.int64)).astype(np.intp)
        [missed] = (self._keys.take(places) != keys).nonzero()
        further = missed[self._keys[places[missed]] < keys[missed]]
        places[missed] = -1
        places[further] = self._search(keys[further])
        return places

    def _search(self, keys: np.ndarray) -> np.ndarray:
        places = self._keys.searchsorted(keys)
        places[self._keys.take(places) != keys] = -1
        return places


def distinct(cells: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray | slice]:
    """Texts, and which of them each cell holds, so that work on a repeated one is done once. Missing is empty."""
    column, codes = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks(), slice(None)
    if len(column) > _FEW_CELLS or isinstance(column, pa.DictionaryArray):
        encoded = column.dictionary_encode()
        column, indices = encoded.dictionary, encoded.indices
        if indices.null_count:
            indices = indices.cast(pa.int64()).fill_null(len(column))
            column = pa.concat_arrays([column, pa.nulls(1, column.type)])
        codes = indices.to_numpy()
        if len(column) > len(codes):  # a slice of a longer column
            codes, used = pd.factorize(codes)
            column = column.take(used)
    return column.cast(pa.large_string()).fill_null("") if column.null_count else column, codes


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first * np.uint64(0x9E3779B97F4A7C15) + second


def _hash_values(cells: pa.Array, separator: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct values of each cell, where each cell's begin, and their shares."""
    texts, cell = split_cells(cells, separator)
    keys = _hash(texts)
    kept = np.sort(np.unique(combine(cell.astype(np.uint64), keys), return_index=True)[1])
    counts = np.bincount(cell[kept])
    return keys[kept], np.concatenate([[0], counts.cumsum()]), (1 / counts).repeat(counts)


def _hash(texts: pa.Array) -> np.ndarray:
    # SipHash with pandas' fixed key: unlike Python's and DuckDB's hashes, it is the same in every process and version.
    return pd.util.hash_array(texts.to_numpy(zero_copy_only=False), categorize=False)


[EMPTY] = _hash(pa.array([""]))
