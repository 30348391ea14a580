"""Users whose history must not decide which ad they see. They are scored as the model scores someone new."""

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
        if not barred.any():
            return rows
        return rows.set_column(rows.schema.get_field_index(USER), USER, pc.if_else(barred, STRANGER, rows[USER]))
