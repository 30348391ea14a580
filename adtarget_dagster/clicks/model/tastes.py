"""Latent factors: how well an ad suits a user, beyond how often either is clicked."""

from dataclasses import dataclass

import numpy as np

from adtarget_dagster.clicks.model.keys import Lookup
from adtarget_dagster.clicks.model.rows import USER, Rows


@dataclass(frozen=True)
class Tastes:
    """A vector for each user, and for each value of each ad column. An ad's vector is the sum of its values'."""

    users: Lookup
    ads: dict[str, Lookup]

    def log_odds(self, rows: Rows) -> np.ndarray:
        return (self.of_users(rows) * self.of_ads(rows)).sum(axis=0)

    def of_users(self, rows: Rows) -> np.ndarray:
        """A row for each factor. An unknown user has no taste."""
        return self._vectors(rows, {USER: self.users})

    def of_ads(self, rows: Rows) -> np.ndarray:
        return self._vectors(rows, self.ads)

    def _vectors(self, rows: Rows, lookups: dict[str, Lookup]) -> np.ndarray:
        vectors = np.zeros((len(self.users.numbers), len(rows)))
        for column, lookup in lookups.items():
            if rows.has(column):
                vectors += lookup[rows.keys(column)]
        return vectors
