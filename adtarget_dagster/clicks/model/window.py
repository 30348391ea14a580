"""The rows that a model learns from, down-sampled in SQL where they are too many."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial

import pyarrow as pa

from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS
from adtarget_dagster.clicks.model.rows import ModelField, Rows
from adtarget_dagster.clicks.model.training import TrainingSample
from adtarget_dagster.warehouse.engine import Engine
from adtarget_dagster.warehouse.sql import query

_EPOCH = date(1970, 1, 1)


def read_window(
    engine: Engine, fields: Sequence[ModelField], last_day: date, *, max_rows: int, seed: int, pairs: Sequence[str] = ()
) -> TrainingSample:
    """Sample the view `cleaned_logs`, adding the columns `pairs` of the view `statistical_features`.

    The week up to `last_day` is always read, and the view's earlier days for as long as all rows fit.
    """
    first_day, impressions, clicks = last_day, 0, 0
    for day, shown, clicked in engine.fetch_rows(query("clicks/daily_counts")):
        if (last_day - day).days >= WINDOW_DAYS and impressions + shown > max_rows:
            break
        first_day, impressions, clicks = day, impressions + shown, clicks + clicked
    click_share, other_share = shares_to_keep(clicks, impressions - clicks, max_rows)
    drawn = partial(query, "clicks/sample", click_share=click_share, other_share=other_share, seed=seed)

    def left_out(number: int, columns: Sequence[str]) -> pa.Table:
        day = _EPOCH + timedelta(number)
        return engine.fetch(drawn(first_day=day, last_day=day, columns=columns, pairs=(), kept=False))

    columns = ["shown_at", "clicked", *(field.column for field in fields)]
    table = engine.fetch(drawn(first_day=first_day, last_day=last_day, columns=columns, pairs=pairs, kept=True))
    return TrainingSample(
        Rows(table.combine_chunks(), fields), click_share, other_share, left_out if impressions > max_rows else None
    )


def shares_to_keep(clicks: int, others: int, max_rows: int) -> tuple[float, float]:
    """Clicks say the most, so they are thinned only where they would fill over half the room."""
    kept_clicks = min(clicks, max(max_rows // 2, max_rows - others))
    kept_others = min(others, max_rows - kept_clicks)
    return kept_clicks / clicks if clicks else 1.0, kept_others / others if others else 1.0
