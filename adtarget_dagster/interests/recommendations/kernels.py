"""The three loops that take most of the time, compiled by Numba. `products` is the way in.

Compiling counts in a first run, so they are few, take one set of types, and allocate nothing. A sparse matrix is the
tuple (row starts, columns, values). Its indices are unsigned, which spares the check for a negative one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numba
import numpy as np

from adtarget_dagster.interests.matrices import LOW_HALF, NONE, Floats, Ints

Rows: TypeAlias = tuple[Ints, Ints, Floats]


def _compiled(function: Callable[..., None]) -> Any:
    jit = partial(numba.njit, function, nogil=True, no_cfunc_wrapper=True)
    try:
        return jit(cache=True)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return jit()


@_compiled
def highest(left: Rows, right: Rows, unwanted: Rows, sums: Floats, bits: Ints, keys: Ints, top: Ints) -> None:
    """Fill `top` with the keys of the highest positive cells of each row of `left @ right`, in no order.

    `sums` is a row of zeros, `bits` is its view as integers, and `keys` is one longer.
    """
    (starts, middles, weights), (right_starts, columns, values), count = left, right, top.shape[1]
    for row in range(top.shape[0]):
        for link in range(starts[row], starts[row + 1]):
            middle, weight = middles[link], weights[link]
            for cell in range(np.uint64(right_starts[middle]), np.uint64(right_starts[middle + 1])):
                sums[columns[cell]] += weight * values[cell]
        for cell in range(unwanted[0][row], unwanted[0][row + 1]):
            bits[unwanted[1][cell]] = 0
        found = 0
        for link in range(starts[row], starts[row + 1]):
            middle = middles[link]
            for cell in range(np.uint64(right_starts[middle]), np.uint64(right_starts[middle + 1])):
                column = columns[cell]
                value = np.int64(bits[column])
                keys[np.uint64(found)] = value << 32 | LOW_HALF - column
                found += int(value > 0)
                bits[column] = 0
        # Quickselect. It swaps whatever the comparison says, since a branch here would be mispredicted.
        low, high = 0, found
        while low < count < high:
            place = low + (count - low) // 2
            pivot, keys[place], above = keys[place], keys[high - 1], low
            for other in range(np.uint64(low), np.uint64(high - 1)):
                key = keys[other]
                keys[other], keys[np.uint64(above)] = keys[np.uint64(above)], key
                above += key > pivot
            keys[high - 1], keys[above] = keys[above], pivot
            if above < count:
                low = above + 1
            else:
                high = above
        for place in range(count if count < found else found):
            top[row, place] = keys[place]


@_compiled
def gather(left: Rows, right: Rows, wanted: Ints, sums: Floats, picked: Floats) -> None:
    """Fill `picked` with the `wanted` cells of each row of `left @ right`. `sums` is a row and one more for `NONE`."""
    (starts, middles, weights), (right_starts, columns, values) = left, right
    for row in range(wanted.shape[0]):
        for place in range(wanted.shape[1]):
            sums[wanted[row, place]] = 0  # the other cells are never read, so they need no clearing
        for link in range(starts[row], starts[row + 1]):
            middle, weight = middles[link], weights[link]
            for cell in range(np.uint64(right_starts[middle]), np.uint64(right_starts[middle + 1])):
                sums[columns[cell]] += weight * values[cell]
        for place in range(wanted.shape[1]):
            picked[row, place] = sums[wanted[row, place]]


@_compiled
def compare(left: Rows, right: Rows, pairs: Ints, own: Floats, dots: Floats, counts: Ints, strongest: Ints) -> None:
    """Compare each row of `left` with the rows of `right` that `pairs` names. `own` is a row of zeros."""
    (starts, held, weights), (right_starts, columns, values) = left, right
    for row in range(pairs.shape[0]):
        for link in range(starts[row], starts[row + 1]):
            own[held[link]] = weights[link]
        for place in range(pairs.shape[1]):
            other, dot, count, most, column = pairs[row, place], 0.0, 0, 0.0, NONE
            if other != NONE:
                for cell in range(np.uint64(right_starts[other]), np.uint64(right_starts[other + 1])):
                    term = own[columns[cell]] * values[cell]
                    dot += term
                    count += term > 0
                    if term > most:
                        most, column = term, columns[cell]
            dots[row, place], counts[row, place], strongest[row, place] = dot, count, column
        for link in range(starts[row], starts[row + 1]):
            own[held[link]] = 0
