"""Numbers between NumPy and Arrow, without a copy. Arrow's usual conversions spend half a second importing pandas."""

import numpy as np
import pyarrow as pa


def to_numpy(numbers: pa.Array) -> np.ndarray:
    return np.from_dlpack(numbers)


def to_arrow(numbers: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [None, pa.py_buffer(numbers)])
