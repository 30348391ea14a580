"""Trees that learn from each value's click rate (target encoding) and the exposures, without the regression.

Alone they are the weaker model, but they err elsewhere, so on a short log a blend usually beats both.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adtarget_dagster.clicks.model.forest import Forest
from adtarget_dagster.clicks.model.keys import Lookup
from adtarget_dagster.clicks.model.linear import Numbers
from adtarget_dagster.clicks.model.rows import Rows

_SHARE = 0.25


@dataclass(frozen=True)
class TargetEncodedTrees:
    """`encodings` gives each column's values their lift over the mean click rate, and their impressions."""

    encodings: dict[str, Lookup]
    trees: str

    def blend(self, log_odds: np.ndarray, rows: Rows, numbers: Numbers) -> np.ndarray:
        """Move another model's log odds for the rows part of the way to those of these trees."""
        features = list(numbers.values())
        for column, encoding in self.encodings.items():
            features += encoding[rows.keys(column)]
        return log_odds + _SHARE * (self._forest.predict(features) - log_odds)

    @cached_property
    def _forest(self) -> Forest:
        return Forest(self.trees)
