"""How forecasts and rankings are scored against what customers then did."""

import numpy as np
from scipy.optimize import minimize_scalar

from adtarget_dagster.stats.ranking import top

MODEL, BG_NBD = "model", "BG/NBD"

_CLEAR_Z = 3
_CLEAR_SHARE = 0.01


def log_losses(bought: np.ndarray, p_purchase: np.ndarray, shift: float = 0.0) -> np.ndarray:
    chance = p_purchase.clip(1e-4, 1 - 1e-4)
    log_odds = np.log(chance / (1 - chance)) + shift
    return np.logaddexp(0, np.where(bought, -log_odds, log_odds))


def levelled_log_losses(bought: np.ndarray, p_purchase: np.ndarray) -> np.ndarray:
    """With the best overall level, since a method that is always low wins any quiet month by luck."""
    best = minimize_scalar(lambda shift: log_losses(bought, p_purchase, shift).sum(), bounds=(-3, 3))
    return log_losses(bought, p_purchase, best.x)


def captured(scores: np.ndarray, outcome: np.ndarray, count: int) -> np.ndarray:
    """Each customer's outcome if they are among the best `count`, else 0."""
    chosen, kept = top(scores, count), np.zeros(len(scores))
    kept[chosen] = outcome[chosen]
    return kept


def clearly_more(rival: np.ndarray, own: np.ndarray) -> bool:
    """Is the rival's total higher, by more than chance and by enough to matter? The arrays are paired."""
    lead = (rival - own).sum()
    return bool(lead > _CLEAR_Z * np.sqrt(((rival - own) ** 2).sum()) and lead > _CLEAR_SHARE * abs(own.sum()))
