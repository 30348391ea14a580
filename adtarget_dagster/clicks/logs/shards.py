"""A shard is one file's impressions of one day, stored once as Parquet under the digest of its content."""

import hashlib
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.store import ShardStore
from adtarget_dagster.warehouse.engine import DuckDBEngine, conform
from adtarget_dagster.warehouse.sql import query

KEYS_PREFIX = "clicks-"
"""Beside the shards lie files that hold only the keys of clicks."""


@dataclass(frozen=True)
class Shard:
    """`filled` counts, by stored column, the cells that are not blank."""

    day: date
    digest: str
    impressions: int
    clicks: int
    filled: dict[str, int]
    first_time: datetime = datetime.min
    last_time: datetime = datetime.max

    @property
    def name(self) -> str:
        return f"{self.day}-{self.digest}.parquet"

    def meets(self, other: "Shard") -> bool:
        return self.first_time <= other.last_time and other.first_time <= self.last_time


class DayLines(NamedTuple):
    """Where a day's rows lie in a file."""

    day: date
    impressions: int
    first_line: int
    last_line: int
    first_time: datetime
    last_time: datetime


def days_of(db: DuckDBPyConnection, rows: str) -> list[DayLines]:
    return [DayLines(*each) for each in db.execute(query("clicks/logs/file_days", source=rows).text).fetchall()]


def write_shards(
    db: DuckDBPyConnection, layout: LogLayout, rows: str, days: list[DayLines], store: ShardStore
) -> list[Shard]:
    """Store these days of the view `rows`, whose `line` orders them. Equal days give equal shards, keys included."""
    if any(each.last_line - each.first_line + 1 != each.impressions for each in days):
        wanted = {each.day for each in days}
        DuckDBEngine(db).stage("rows_by_day", query("clicks/logs/rows_by_day", source=rows))
        rows, days = "rows_by_day", [each for each in days_of(db, "rows_by_day") if each.day in wanted]
    shards = [_store(db, layout, rows, each, store) for each in days]
    db.execute("drop table if exists rows_by_day")
    return shards


def _store(db: DuckDBPyConnection, layout: LogLayout, rows: str, lines: DayLines, store: ShardStore) -> Shard:
    place = {"source": rows, "first_line": lines.first_line, "last_line": lines.last_line}
    columns = [field.column for field in layout.stored_texts]
    [(*filled, clicks, total)] = db.execute(
        query("clicks/logs/shard_contents", columns=columns, **place).text
    ).fetchall()
    digest = hashlib.sha256(f"{total} {list(layout.schema)}".encode()).hexdigest()[:24]
    by_column = dict(zip(columns, filled, strict=True))
    shard = Shard(lines.day, digest, lines.impressions, clicks, by_column, lines.first_time, lines.last_time)
    keyed = query("clicks/logs/shard", fields=layout.stored_fields, first_key=int(digest[:15], 16), **place)
    store.add(db, shard.name, conform(keyed, layout.schema).text)
    return shard
