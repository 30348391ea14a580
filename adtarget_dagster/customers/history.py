"""What the models know of each customer at a cutoff."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from adtarget_dagster.customers import HALF_LIVES, bg_bb
from adtarget_dagster.customers.bg_nbd import BgNbd

_PERIODS = np.arange(24)


@dataclass(frozen=True)
class History:
    """The rows of `customer_windows` at one cutoff, with BG/NBD fitted on them alone."""

    rows: pd.DataFrame
    days_back: int
    horizon: int

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.rows[column].to_numpy(np.float32, na_value=0)

    @cached_property
    def bg_nbd(self) -> BgNbd:
        return BgNbd.fit(self.rows)

    @cached_property
    def p_purchase(self) -> np.ndarray:
        """By BG/NBD, which is too sure of the extremes."""
        return self.bg_nbd.p_purchase(self.rows, self.horizon).clip(1e-3, 1 - 2e-3)

    @cached_property
    def visits_of_buyers(self) -> np.ndarray:
        return self.bg_nbd.visits_of_buyers(self.rows, self.horizon)

    @cached_property
    def orders_of_buyers(self) -> np.ndarray:
        usual = self["orders"].sum() / self["visits"].sum()
        return self.visits_of_buyers * (self["orders"] + usual) / (self["visits"] + 1)

    @property
    def spend_of_buyers(self) -> np.ndarray:
        return self.visits_of_buyers * self._visit_value * self._usual_spend

    @property
    def has_amounts(self) -> bool:
        return bool((self["spend"] > 0).any())

    def spend(self, column: str) -> np.ndarray:
        """In usual visits, so that no currency matters."""
        return self[column].clip(0) / self._usual_spend

    @cached_property
    def features(self) -> np.ndarray:
        visits, age, idle = self["visits"], self["age"] / self.horizon, self["idle"] / self.horizon
        rate = self.bg_nbd.daily_rate(self.rows)
        patterns, pattern_of = np.unique(self.rows.active_periods.to_numpy() % 2 ** len(_PERIODS), return_inverse=True)
        active = (patterns[:, None] >> _PERIODS) & 1
        periods = np.ceil(age).clip(1, len(_PERIODS))
        in_season = min(1, (self.horizon + 28) / 365) * (1 - 182 / self["age"].clip(182))
        columns = [
            logit(self.p_purchase),
            logit(self._by_bg_bb(active.sum(axis=1)[pattern_of])),
            self.bg_nbd.p_alive(self.rows),
            np.log(rate),
            np.log1p(self["idle"] * rate),  # how overdue they are
            np.log(visits),
            visits == 1,
            np.log(idle + 0.1),
            np.exp(-4 * idle),
            np.exp(-age),
            np.exp(-age / 4),
            np.log1p(age - idle),
            np.log(self._mean_value),
            np.log(self._visit_value),
            np.log1p(self.spend("largest_spend")) - np.log1p(self._mean_value),
            np.log(self["lines"] / visits),
            np.log(self["orders"] / visits),
            np.log1p(self["refund_days"]),
            (self["seasonal_visits"] - visits * in_season) / np.sqrt(1 + visits),
            self["seasonal_visits"].clip(0, 3) / (1 + self["age"] // 365),
            active[pattern_of, 0] * (age > 1),
            active[pattern_of, 1] * (age > 2),
        ]
        for name in HALF_LIVES:
            columns += [np.log1p(self[f"{name}_visits"]), np.log1p(self.spend(f"{name}_spend"))]
        # The share of past horizons in which they bought, without the one of their first order.
        for fading in (0.6, 0.9):
            weights = fading**_PERIODS
            bought = (active @ weights)[pattern_of] - fading ** (periods - 1) * (age <= len(_PERIODS))
            passed = (1 - fading ** (periods - 1)) / (1 - fading)
            columns.append(logit(((bought + self.p_purchase) / (passed + 1)).clip(1e-4, 1 - 1e-4)))
        return np.array(columns, np.float32).T

    def _by_bg_bb(self, active_periods: np.ndarray) -> np.ndarray:
        """The chance of buying by BG/BB, from which of the latest horizons they bought in."""
        first, last = ((self.rows[column].to_numpy(int) - 1) // self.horizon for column in ("age", "idle"))
        periods, bought = first.clip(max=len(_PERIODS)), active_periods - (first < len(_PERIODS))
        return bg_bb.fitted_probabilities(periods, bought, (periods - last).clip(0)).clip(1e-3, 1 - 2e-3)

    @cached_property
    def _usual_spend(self) -> float:
        paying = self["spend"] > 0
        return float(np.median(self["spend"][paying] / self["priced_visits"][paying].clip(1))) if paying.any() else 1.0

    @cached_property
    def _mean_value(self) -> np.ndarray:
        return (self.spend("spend") + 0.5) / (self["priced_visits"] + 0.5)

    @cached_property
    def _visit_value(self) -> np.ndarray:
        """What a visit of theirs is worth, leaning on the recent ones."""
        priced_share = self["priced_visits"] / self["visits"]
        return (self.spend("medium_spend") + self._mean_value) / (self["medium_visits"] * priced_share + 1)
