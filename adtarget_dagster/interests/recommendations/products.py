"""The few cells that are wanted of a product of sparse matrices, without ever holding the product."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.matrices import Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations import kernels


class Product(NamedTuple):
    """Stands for `left @ right`."""

    left: Sparse
    right: Sparse

    @classmethod
    def of(cls, matrix: Sparse, rows: Ints | None = None) -> "Product":
        """The matrix itself, or some of its rows."""
        chosen = (np.arange(matrix.shape[0]) if rows is None else rows)[:, None]
        return cls(m.spread(chosen, np.ones(chosen.shape), matrix.shape[0]), matrix)

    def best(self, count: int, without: Sparse | None = None) -> tuple[Ints, Floats]:
        """As `matrices.best`, passing over the cells that `without` holds."""
        height, width = self.left.shape[0], self.right.shape[1]
        unwanted = Sparse((height, width), dtype=np.float32) if without is None else without
        sums, top = np.zeros(width, np.float32), np.zeros((height, count), np.int64)
        kernels.highest(*map(_rows, (*self, unwanted)), sums, sums.view(np.int32), np.empty(width + 1, np.int64), top)
        return m.ranked(top)

    def at(self, columns: Ints) -> Floats:
        """Each row's cells in its own `columns`, and 0 for `NONE`."""
        sums, picked = np.zeros(self.right.shape[1] + 1, np.float32), np.empty(columns.shape, np.float32)
        kernels.gather(*map(_rows, self), _indices(columns), sums, picked)
        return picked


class Overlaps(NamedTuple):
    """What pairs of rows have in common."""

    dots: Floats
    counts: Ints  # of the columns that add to the dot product
    strongest: Ints  # the column that adds the most, or `NONE`


def overlaps(left: Sparse, right: Sparse, pairs: Ints) -> Overlaps:
    """Compare each row of `left` with the rows of `right` that its row of `pairs` names."""
    shape = pairs.shape
    found = Overlaps(np.empty(shape, np.float32), np.empty(shape, np.int32), np.empty(shape, np.int32))
    kernels.compare(_rows(left), _rows(right), _indices(pairs), np.zeros(left.shape[1], np.float32), *found)
    return found


def strongest_per_row(matrix: Sparse, count: int) -> Sparse:
    """The matrix with only the `count` largest entries of each row that has more, if they are positive."""
    is_long = m.row_sizes(matrix) > count
    if not is_long.any():
        return matrix
    cut = m.spread(*Product.of(matrix, np.flatnonzero(is_long)).best(count), matrix.shape[1])
    return sparse.vstack([matrix[~is_long], cut], format="csr")[np.argsort(np.argsort(is_long, kind="stable"))]


def _indices(indices: Ints) -> Ints:
    return np.require(indices, np.int32, ["C", "W"])


def _rows(matrix: Sparse) -> kernels.Rows:
    starts, columns = (_indices(each).view(np.uint32) for each in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data.astype(np.float32, copy=False)
