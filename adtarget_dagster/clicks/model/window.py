"""The rows that a model learns from, and those that it is judged on, sampled where they are too many."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from datetime import date, timedelta
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS
from adtarget_dagster.clicks.model.encoding import take_rows
from adtarget_dagster.clicks.model.keys import combine
from adtarget_dagster.clicks.model.rows import ModelField, Rows
from adtarget_dagster.clicks.model.training import TrainingSample

_EPOCH = date(1970, 1, 1)


def read_window(
    days: Mapping[date, pa.Table], fields: Sequence[ModelField], *, max_rows: int, seed: int, pool: Executor
) -> TrainingSample:
    """Sample encoded days, without their abnormal users, in time order.

    The last week is always read, and earlier days for as long as all rows fit.
    """
    normal, clicked, impressions, clicks = {}, {}, 0, 0
    for day in sorted(days, reverse=True):
        is_normal = ~days[day]["abnormal"].to_numpy()
        shown = int(np.count_nonzero(is_normal))
        if (max(days) - day).days >= WINDOW_DAYS and impressions + shown > max_rows:
            break
        normal[day], clicked[day] = is_normal, days[day]["clicked"].to_numpy().astype(bool)
        impressions, clicks = impressions + shown, clicks + int(np.count_nonzero(clicked[day] & is_normal))
    click_share, other_share = shares_to_keep(clicks, impressions - clicks, max_rows)

    def draw(day: date) -> np.ndarray:
        keys = days[day]["impression_key"].to_numpy().view(np.uint64)
        # A lot from 0 to 1 that is the same in every run. Those of neighbouring keys lie far apart.
        salt = np.random.default_rng([seed, day.toordinal()]).integers(2**64, size=1, dtype=np.uint64)
        lots = combine(keys, salt) / 2**64
        is_drawn = clicked[day] & (lots <= click_share) | ~clicked[day] & (lots <= other_share)
        kept = np.flatnonzero(normal[day] & is_drawn)
        # Rows of the same moment are shuffled, since a file may list its clicks first.
        return kept[np.lexsort([pd.util.hash_array(keys[kept]), days[day]["shown_at"].to_numpy()[kept]])]

    def whole_day(number: int, columns: Sequence[str]) -> pa.Table:
        day = _EPOCH + timedelta(number)
        dropped = normal[day].copy()
        dropped[drawn[day]] = False
        return days[day].select(columns).take(np.r_[drawn[day], np.flatnonzero(dropped)])

    drawn = dict(zip(sorted(normal), pool.map(draw, sorted(normal)), strict=True))
    table = pa.concat_tables(pool.map(lambda day: take_rows(days[day], drawn[day]), drawn)).combine_chunks()
    return TrainingSample(Rows(table, fields), click_share, other_share, whole_day if impressions > max_rows else None)


def shares_to_keep(clicks: int, others: int, max_rows: int) -> tuple[float, float]:
    """Clicks say the most, so they are thinned only where they would fill over half the room."""
    kept_clicks = min(clicks, max(max_rows // 2, max_rows - others))
    kept_others = min(others, max_rows - kept_clicks)
    return kept_clicks / clicks if clicks else 1.0, kept_others / others if others else 1.0


def draw_judged(day: Rows, max_rows: int, seed: int) -> np.ndarray:
    """Whether each of a day's rows is judged. It depends on neither the labels nor the keys, which digest them."""
    if len(day) <= max_rows:
        return np.ones(len(day), bool)
    cells = (Rows(day.table, day.fields).cells(field.column) for field in day.fields)  # each is let go once used
    order = np.argsort(pd.util.hash_array(reduce(combine, cells, (day.times + seed).view(np.uint64))))
    judged = np.zeros(len(day), bool)
    judged[order[np.arange(max_rows) * len(day) // max_rows]] = True  # evenly, to thin a run of identical rows too
    return judged
