"""A quick look at which days some logs cover, which stores nothing."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from adtarget_dagster.clicks.logs.outliers import MAX_SPAN_DAYS
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.files import format_of, is_gzip
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.settings.clicks import Clicks
from adtarget_dagster.warehouse.engine import connect
from adtarget_dagster.warehouse.sql import quote_name

MAX_BYTES = 200_000_000  # a few seconds' reading
_END_BYTES = 100_000


def peek_span(files: Sequence[Path], clicks: Clicks, timezone: str) -> list[date]:
    """The first and the last day, or none if there is too much for a quick look. Bad files are passed over.

    Of a plain text file only the two ends are read. They hold its first and last day if it is sorted or shuffled.
    """
    long_texts = set(filter(_is_long_text, files))
    if sum(2 * _END_BYTES if file in long_texts else file.stat().st_size for file in files) > MAX_BYTES:
        return []
    options = ReadOptions(clicks.columns, clicks.encoding, timezone, clicks.time_format)
    days: set[date] = set()
    with TemporaryDirectory() as folder, connect() as db:
        for file in files:
            with suppress(UserError):
                rows = _copy_ends(file, Path(folder, "ends")) if file in long_texts else file
                read_table(db, rows, [Field(clicks.time, "time")], into="times", options=options)
                found = db.execute(f"select distinct {quote_name(clicks.time)}::date from times").fetchall()
                days.update(day for (day,) in found)
    return [min(days), max(days)] if days and (max(days) - min(days)).days <= MAX_SPAN_DAYS else []


def _is_long_text(file: Path) -> bool:
    with suppress(UserError):
        is_text = format_of(file) in ("delimited", "json_lines") and not is_gzip(file)
        return is_text and file.stat().st_size > 2 * _END_BYTES
    return False


def _copy_ends(file: Path, copy: Path) -> Path:
    """Cutting both at the byte of a line feed joins whole lines in UTF-16 too."""
    with file.open("rb") as stream:
        head = stream.read(_END_BYTES).rpartition(b"\n")[0]
        stream.seek(-_END_BYTES, 2)
        copy.write_bytes(head + b"\n" + stream.read().partition(b"\n")[2])
    return copy
