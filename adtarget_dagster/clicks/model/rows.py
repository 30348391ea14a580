"""Impressions as a model sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.clicks.logs.layout import LogLayout, Role
from adtarget_dagster.clicks.model.keys import Keys, distinct

HOUR, DAY = 3600, 86_400
USER = "user_id"
DAYPART = "daypart"
BATCH_ROWS = 50_000


@dataclass(frozen=True)
class ModelField:
    """A field's name in the logs, its stored column, what it describes, and the separator of its values."""

    name: str
    column: str
    role: Role
    separator: str | None = None


def fields_of(layout: LogLayout) -> list[ModelField]:
    """The user's id, if there is one, and the listed fields."""
    return [ModelField(field.header, field.column, field.role, field.separator) for field in layout.texts]


class Rows:
    """A table with the stored columns of `impressions`. Each column is hashed when it is first needed."""

    def __init__(self, table: pa.Table, fields: Sequence[ModelField]) -> None:
        self.table, self.fields = table, list(fields)
        self._separators = {field.column: field.separator for field in fields}
        self._columns = set(table.schema.names)
        self._hashed: dict[tuple[str, str | None], Keys] = {}

    def __len__(self) -> int:
        return self.table.num_rows

    def keys(self, column: str) -> Keys:
        if column == DAYPART:
            return Keys((self.times % DAY // (3 * HOUR)).astype(np.uint64))
        return self._hash(column, self._separators[column])

    def cells(self, column: str) -> np.ndarray:
        """One key a row, even where the cell has several values."""
        return self._hash(column, None).values

    def hash_together(self) -> None:
        """Hash all fields in one call, since for a few rows the call is the whole cost. They must be plain texts."""
        columns = [field.column for field in self.fields if not field.separator]
        cells = pa.chunked_array([chunk for column in columns for chunk in self.table[column].chunks], pa.string())
        for column, keys in zip(columns, Keys.of(cells).values.reshape(len(columns), len(self)), strict=True):
            self._hashed[column, None] = Keys(keys)

    def number(self, column: str) -> np.ndarray:
        """The column's values as numbers, and NaN where they are none."""
        texts, codes = distinct(self.table[column])
        values = pd.to_numeric(texts.to_numpy(zero_copy_only=False), errors="coerce").astype(float)
        return np.where(np.isfinite(values), values, np.nan)[codes]

    def has(self, column: str) -> bool:
        return ("shown_at" if column == DAYPART else column) in self._columns

    @property
    def has_users(self) -> bool:
        return any(field.column == USER for field in self.fields)

    def take(self, positions: np.ndarray) -> "Rows":
        return Rows(self.table.take(positions), self.fields)

    def between(self, start: int, stop: int) -> "Rows":
        rows = Rows(self.table[start:stop], self.fields)
        rows._hashed = {name: keys.take(slice(start, stop)) for name, keys in self._hashed.copy().items()}
        return rows

    def by_day(self) -> list[np.ndarray]:
        """The positions of each day's rows, earliest day first."""
        days = self.times // DAY
        order = np.argsort(days, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(days[order])) + 1) if len(self) else []

    @cached_property
    def times(self) -> np.ndarray:
        """Whole seconds on the project's wall clock."""
        return self.table["shown_at"].to_numpy().astype("datetime64[s]").astype(np.int64)

    @cached_property
    def clicked(self) -> np.ndarray:
        return self.table["clicked"].to_numpy().astype(np.float64)

    def _hash(self, column: str, separator: str | None) -> Keys:
        if (column, separator) not in self._hashed:
            self._hashed[column, separator] = Keys.of(self.table[column], separator)
        return self._hashed[column, separator]
