"""What the trees that correct the regression are given: its contributions and the exposures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from adtarget_dagster.clicks.model.keys import Lookup
from adtarget_dagster.clicks.model.linear import Contributions, Numbers
from adtarget_dagster.clicks.model.rows import Rows

MAX_LEVELS = 40


@dataclass(frozen=True)
class TreeInputs:
    """Lays out the trees' features. `levels` orders the values of each small field by their click rate.

    A small field's effect would not do: it shifts from one refit to the next, and so would tell the trees the date.
    """

    levels: dict[str, Lookup]

    @classmethod
    def of(cls, rows: Rows, columns: Sequence[str], stop: int) -> Self:
        levels, lift = {}, rows.clicked[:stop] - rows.clicked[:stop].mean()
        for column in columns:
            keys, matrix = rows.keys(column).one_hot()
            if len(keys) <= MAX_LEVELS:
                known = matrix[:stop].T
                levels[column] = Lookup(keys, np.array([known @ lift / (known.sum(axis=1) + 20)]))
        return cls(levels)

    def matrix(self, rows: Rows, contributions: Contributions, numbers: Numbers) -> np.ndarray:
        return np.stack(self.columns(rows, contributions, numbers), axis=1, dtype=np.float32)

    def columns(self, rows: Rows, contributions: Contributions, numbers: Numbers) -> list[np.ndarray]:
        features = [contributions.log_odds, *numbers.values()]
        totals = {role: np.zeros(len(rows)) for role in ("user", "context", "ad", "cross")}
        for field in rows.fields:
            if field.column in self.levels:
                features += self.levels[field.column][rows.keys(field.column)]
            elif field.column in contributions.effects:
                features += [contributions.effects[field.column], contributions.evidence[field.column]]
            totals[field.role] += contributions.effects.get(field.column, 0)
        totals["cross"] += sum(effect for name, effect in contributions.effects.items() if "*" in name)
        return [*features, *totals.values()]
