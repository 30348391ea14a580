"""The values of cells that hold several. The macro `cell_values` in keys.jinja says the same in SQL."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.clicks.logs.layout import VALUE_PADDING
from adtarget_dagster.warehouse.arrow import to_arrow, to_numpy


def split_cells(cells: pa.Array, separator: str) -> tuple[pa.Array, np.ndarray]:
    """The values without their padding, and the cell that each is in. A cell with none, such as `[]`, has a blank."""
    parts = pc.split_pattern(cells, separator)
    texts, cell = pc.utf8_trim(parts.values, VALUE_PADDING), to_numpy(parts.value_parent_indices())
    filled = to_numpy(pc.binary_length(texts)) > 0
    if filled.all():
        return texts, cell
    kept = np.flatnonzero(filled | (np.bincount(cell, filled) == 0)[cell])
    return texts.take(to_arrow(kept)), cell[kept]
