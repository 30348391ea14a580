"""Row-wise operations on matrices of follows and scores."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array

NONE = -1  # an index that points at nothing
LOW_HALF = 2**32 - 1
BATCH = 1024
SPARE_FACTORS, POWER_ITERATIONS = 8, 4


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """A matrix with ones at the given cells. Repeats count once, and `NONE` is skipped."""
    real = (rows != NONE) & (columns != NONE)
    cells = rows[real].astype(np.int32), columns[real].astype(np.int32)
    return binary(sparse.csr_array((np.ones(real.sum(), np.float32), cells), shape=shape))


def binary(matrix: Sparse) -> Sparse:
    return (matrix > 0).astype(np.float32)


def row_sizes(matrix: Sparse) -> Ints:
    return np.diff(matrix.indptr)


def column_sizes(matrix: Sparse) -> Ints:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def rescale(matrix: Sparse, rows: Floats | Flags | None = None, columns: Floats | Flags | None = None) -> Sparse:
    data = matrix.data
    if rows is not None:
        data = data * np.repeat(rows.astype(np.float32), row_sizes(matrix))
    if columns is not None:
        data = data * columns.astype(np.float32)[matrix.indices]
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def damping(sizes: Ints | Floats, power: float) -> Floats:
    """`1 / size ** power`, with an empty row or column left as it is."""
    return np.where(sizes > 0, sizes, 1).astype(np.float32) ** np.float32(-power)


def unit_rows(matrix: Sparse) -> Sparse:
    return rescale(matrix, rows=damping(matrix.power(2).sum(axis=1), 0.5))


def rarity(matrix: Sparse) -> Floats:
    """Each column's inverse document frequency."""
    return np.log1p(matrix.shape[0] * damping(column_sizes(matrix), 1))


def tfidf(matrix: Sparse) -> Sparse:
    """Rows of length one in which rare columns count for more."""
    return unit_rows(rescale(matrix, columns=rarity(matrix)))


def unit_vectors(vectors: Floats) -> Floats:
    """`unit_rows` for a dense matrix."""
    return np.asarray(vectors * damping(np.einsum("ij,ij->i", vectors, vectors), 0.5)[:, None])


def column_factors(matrix: Sparse, rank: int, seed: int) -> Floats:
    """A short vector for each column, from the randomised SVD (Halko, Martinsson and Tropp, 2011).

    It works on the columns' side alone, so it takes a fraction of the time of scikit-learn's where rows are many.
    """
    shape = matrix.shape[1], min(rank + SPARE_FACTORS, *matrix.shape)
    factors: Floats = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for _ in range(POWER_ITERATIONS):
        factors = (matrix.T @ (matrix @ factors)).astype(np.float64)
        squares, axes = (each[..., ::-1] for each in np.linalg.eigh(factors.T @ factors))
        real = squares > 1e-10 * squares[0]  # the rest is rounding error
        factors = (factors @ (axes * real / np.sqrt(np.where(real, squares, 1)))).astype(np.float32)
    return np.ascontiguousarray(factors[:, :rank])


def batches(count: int) -> list[Ints]:
    """The numbers below `count`, in runs whose working arrays stay in the processor's cache."""
    return np.split(np.arange(count), range(BATCH, count, BATCH))


def best(scores: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's `count` highest positive scores, best first, padded with `NONE` and 0.

    Ties go to the lowest column.
    """
    keys = scores.astype(np.float32, copy=False).view(np.int32).astype(np.int64, order="C")
    keys <<= 32
    keys |= LOW_HALF - np.arange(scores.shape[1])
    if keys.shape[1] > count:
        keys.partition(-count, axis=1)
    return ranked(np.pad(keys[:, -count:], ((0, 0), (0, max(count - keys.shape[1], 0)))))


def ranked(keys: Ints) -> tuple[Ints, Floats]:
    """Sort and unpack keys. A key is a score's bits above `LOW_HALF - column`: sorting is faster than arg-sorting.

    The bits of positive floats sort as the floats do, and those of negative ones make negative integers.
    """
    top = np.sort(keys * (keys > LOW_HALF), axis=1)[:, ::-1]
    return ~top.astype(np.int32), (top >> 32).astype(np.int32).view(np.float32)


def spread(columns: Ints, values: Floats, width: int) -> Sparse:
    """The sparse matrix that holds each row's `values` in its `columns`: the inverse of `best`."""
    real = columns != NONE
    starts = np.concatenate([[0], np.cumsum(real.sum(axis=1))]).astype(np.int32)
    cells = values[real].astype(np.float32, copy=False), columns[real].astype(np.int32, copy=False), starts
    return sparse.csr_array(cells, shape=(len(columns), width))


def transposed(matrix: Sparse) -> Sparse:
    return sparse.csr_array(matrix.T)
