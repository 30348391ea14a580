"""Each customer's chance of buying, orders and spend: BG/NBD, corrected by what followed earlier cutoffs."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from adtarget_dagster.customers.history import History
from adtarget_dagster.customers.regression import GAMMA, LOGISTIC, Correction, TrainingRows

MIN_BUYERS = 30
"""With fewer purchases to learn from, BG/NBD stands as it is."""

_WEIGHT_HALF_LIFE = 8  # in horizons
_SEASON_TRUST = 0.6  # one earlier year shows the season, and that year's accidents too
_LARGEST_RATIOS = 0.995  # a few huge orders must not set everyone's forecast


def by_bg_nbd(history: History) -> pd.DataFrame:
    return _forecast(history, history.p_purchase, history.orders_of_buyers, history.spend_of_buyers)


def can_learn(earlier: Sequence[History]) -> bool:
    return sum((each["next_orders"] > 0).sum() for each in earlier) >= MIN_BUYERS


def by_model(history: History, earlier: Sequence[History], seed: int) -> pd.DataFrame:
    """`earlier` are cutoffs whose horizons had ended by that of `history`, the latest first."""
    if not can_learn(earlier):
        return by_bg_nbd(history)
    past = _Past(history, earlier)
    purchases = past.examples(lambda each: each["next_orders"] > 0, lambda each: logit(each.p_purchase))
    chance = Correction.fit(LOGISTIC, purchases, penalty=50).with_trees(purchases, seed)
    p_purchase = expit(logit(history.p_purchase) + past.apply(chance))
    orders = past.correct_mean("next_orders", lambda each: each.orders_of_buyers)
    spend = past.correct_mean("next_spend", lambda each: each.spend_of_buyers) if history.has_amounts else orders
    return _forecast(history, p_purchase, orders.clip(1), spend)


def _forecast(history: History, p_purchase: np.ndarray, orders: np.ndarray, spend: np.ndarray) -> pd.DataFrame:
    expected_spend = p_purchase * spend if history.has_amounts else np.nan
    forecast = {"p_purchase": p_purchase, "expected_orders": p_purchase * orders, "expected_spend": expected_spend}
    return pd.DataFrame(forecast).round(6)


class _Past:
    """The earlier cutoffs, as seen from a later one."""

    def __init__(self, history: History, earlier: Sequence[History]) -> None:
        self._history, self._earlier, horizon = history, earlier, history.horizon
        self._days_back = np.array([each.days_back - history.days_back for each in earlier])
        self._sizes = np.array([len(each) for each in earlier])
        self._horizons_back = self._days_back / horizon - 1
        self._features = np.concatenate([each.features for each in earlier])
        # A cutoff counts for less if it is old, knew less history than today's, or shares its horizon with others.
        known = np.array([each["age"].max() for each in earlier])
        overlap = np.diff(self._days_back).min(initial=horizon) / horizon
        self._weights = 0.5 ** (self._horizons_back / _WEIGHT_HALF_LIFE) * overlap * known / known[0]
        # What held for a far shorter history than today's may no longer hold.
        self._trust = min(1, 1.15 * known[0] / history["age"].max())

    def examples(self, y: Callable[[History], np.ndarray], offset: Callable[[History], np.ndarray]) -> TrainingRows:
        periods = np.repeat(np.arange(len(self._earlier)), self._sizes)
        ys, offsets = (np.concatenate(list(map(column, self._earlier))).astype(float) for column in (y, offset))
        return TrainingRows(self._features, ys, offsets, self._weights[periods], periods)

    def apply(self, correction: Correction) -> np.ndarray:
        return self._trust * (correction(self._history.features) + self._level(correction.period_effects))

    def correct_mean(self, outcome: str, simple: Callable[[History], np.ndarray]) -> np.ndarray:
        """What those who buy will order or spend."""
        bought = np.concatenate([each["next_orders"] > 0 for each in self._earlier])
        buyers = self.examples(lambda each: each[outcome].clip(0), lambda each: np.log(simple(each))).where(bought)
        expected = np.exp(buyers.offset)
        capped = np.minimum(buyers.y, expected * np.quantile(buyers.y / expected, _LARGEST_RATIOS))
        size = np.sqrt(expected)  # large customers make up the total
        buyers = buyers._replace(y=capped, weights=buyers.weights * size / size.mean())
        return simple(self._history) * np.exp(self.apply(Correction.fit(GAMMA, buyers, penalty=400)))

    def _level(self, period_effects: Sequence[float]) -> float:
        """The latest periods' level, moved as it moved at this time last year."""
        effects = np.pad(period_effects, (0, len(self._earlier) - len(period_effects)))
        weights = 0.5**self._horizons_back * self._sizes
        level = np.average(effects, weights=weights)
        seen = self._days_back + 365 <= self._days_back[-1]
        if self._history.horizon <= 183 and seen.any():
            before = np.interp(self._days_back[seen] + 365, self._days_back, effects)
            season = np.interp(365, self._days_back, effects) - np.average(before, weights=weights[seen])
            level += _SEASON_TRUST * season
        return float(level)
