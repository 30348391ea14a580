"""Choosing among the candidate models by their log loss on held-out rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from adtarget_dagster.clicks.model.model import Kind

LogOdds = np.ndarray | float

_STANDARD_ERRORS = 2


@dataclass(frozen=True)
class ModelSelector:
    """The held-out rows' labels, how many rows each stands for, and the shift that undoes down-sampling."""

    clicked: np.ndarray
    weights: np.ndarray
    shift: float = 0.0

    def select(self, candidates: Mapping[Kind, LogOdds]) -> tuple[Kind, dict[Kind, float]]:
        """The winner, and each candidate's log loss.

        The lowest wins, but the regression must beat its trees by more than chance: on a small slice it often leads
        by a hair, and is behind the next day.
        """
        losses = {kind: float(self._losses(each).sum() / self.weights.sum()) for kind, each in candidates.items()}
        if losses["boosted"] < losses["mean"] and not self.clearly_beats(candidates["linear"], candidates["boosted"]):
            return "boosted", losses
        return min(losses, key=losses.__getitem__), losses

    def clearly_beats(self, one: LogOdds, other: LogOdds) -> bool:
        leads = self._losses(other) - self._losses(one)
        return bool(leads.mean() > _STANDARD_ERRORS * leads.std() / np.sqrt(len(leads)))

    def _losses(self, log_odds: LogOdds) -> np.ndarray:
        return self.weights * (np.logaddexp(0, log_odds + self.shift) - self.clicked * (log_odds + self.shift))
