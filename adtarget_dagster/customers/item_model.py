"""One model of who will buy any item or category."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from adtarget_dagster.customers.regression import LOGISTIC, Correction, TrainingRows
from adtarget_dagster.customers.signals import Signals

SERVING, TESTED = "serving.json", "tested.json"
"""The model's files. The second saw nothing of the latest horizon."""

_MIN_BUYERS = 50


@dataclass(frozen=True)
class ItemModel:
    """A correction for those who never bought the items, and one for those who did. Each is None if data was thin."""

    corrections: Sequence[Correction | None]

    @classmethod
    @threadpool_limits.wrap(1, "blas")
    def fit(cls, cutoffs: Sequence[Sequence[TrainingRows]], seed: int) -> Self:
        corrections: list[Correction | None] = [None, None]
        for has_bought, parts in enumerate(zip(*cutoffs, strict=True)):
            examples = TrainingRows(*map(np.concatenate, zip(*parts, strict=True)))
            if min(examples.y.sum(), (1 - examples.y).sum()) >= _MIN_BUYERS:
                linear = Correction.fit(LOGISTIC, examples, penalty=150)
                corrections[has_bought] = linear.with_trees(examples, seed) if has_bought else linear
        return cls(corrections)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls([each and Correction(**each) for each in json.loads(path.read_text(encoding="utf-8"))])

    def save(self, path: Path) -> None:
        path.write_text(json.dumps([each and asdict(each) for each in self.corrections]), encoding="utf-8")

    def predict(self, signals: Signals) -> np.ndarray:
        """Each customer's chance of buying from each set within the horizon."""
        (of_prospects, of_buyers), cells = self.corrections, np.nonzero(signals.has_bought)
        log_odds = signals.log_odds.astype(float)
        if of_prospects:
            log_odds += of_prospects.linear(signals.of_prospects) + of_prospects.period_effects[0]
        log_odds[cells] = signals.log_odds[cells]
        if of_buyers:
            log_odds[cells] += of_buyers(signals.at(*cells)) + of_buyers.period_effects[0]
        return 1 / (1 + np.exp(-log_odds))
