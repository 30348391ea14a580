"""A quick look at which days some logs cover, which stores nothing."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from adtarget_dagster.clicks.logs.outliers import MAX_SPAN_DAYS
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.settings.clicks import Clicks
from adtarget_dagster.warehouse.engine import connect
from adtarget_dagster.warehouse.sql import quote_name

MAX_BYTES = 200_000_000  # a few seconds' reading


def peek_span(files: Sequence[Path], clicks: Clicks, timezone: str) -> list[date]:
    """The first and the last day, or none if the files are too large for a quick look. Bad files are passed over."""
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        return []
    options = ReadOptions(clicks.columns, clicks.encoding, timezone, clicks.time_format)
    days: set[date] = set()
    for file in files:
        with suppress(UserError), connect() as db:
            read_table(db, file, [Field(clicks.time, "time")], into="times", options=options)
            days.update(
                day for (day,) in db.sql(f"select distinct {quote_name(clicks.time)}::date from times").fetchall()
            )
    return [min(days), max(days)] if days and (max(days) - min(days)).days <= MAX_SPAN_DAYS else []
