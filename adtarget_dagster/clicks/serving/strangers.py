"""Users whose history must not decide which ad they see. They are scored as the model scores someone new."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.clicks.model.keys import Keys, Lookup
from adtarget_dagster.clicks.model.rows import USER

STRANGER = "\0"  # no stored id, since cells are trimmed of it


@dataclass(frozen=True)
class BarredUsers:
    """The hashed ids of such users. Without `ids` it is not known who they are, and so everybody is one."""

    ids: Lookup | None = None
    problem: str = ""
    """Why it is not known."""
    source: str = ""
    """A digest of all that this was worked out from."""

    @classmethod
    def of(cls, ids: pa.ChunkedArray, source: str) -> Self:
        return cls(Lookup(Keys.of(ids).values, np.ones((1, len(ids)), bool)), source=source)

    def as_strangers(self, rows: pa.Table) -> pa.Table:
        if USER not in rows.schema.names:
            return rows
        [barred] = self.ids[Keys.of(rows[USER])] if self.ids else [np.ones(rows.num_rows, bool)]
        return _replace_users(rows, barred, STRANGER) if barred.any() else rows


def apply_gates(rows: pa.Table, barred_by: Mapping[str, np.ndarray]) -> tuple[pa.Table, list[str]]:
    """Make strangers of the rows that their own cells bar, and say so. `barred_by` has a mask for each header."""
    if not (headers := [header for header, barred in barred_by.items() if barred.any()]):
        return rows, []
    barred = np.logical_or.reduce(list(barred_by.values()))
    # In real traffic, rows that shared an id would count as each other's exposures.
    new_ids = pc.binary_join_element_wise(STRANGER, pa.array(np.arange(len(barred))).cast(pa.string()), "")
    note = f"Scored as strangers, because of {' and '.join(map(repr, headers))}: {barred.sum():,} of {len(barred):,}."
    return _replace_users(rows, barred, new_ids), [note]


def _replace_users(rows: pa.Table, barred: np.ndarray, ids: str | pa.Array) -> pa.Table:
    return rows.set_column(rows.schema.get_field_index(USER), USER, pc.if_else(barred, ids, rows[USER]))
