"""A piece is one file's impressions of one day, stored once as Parquet under the digest of its content."""

import hashlib
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Self

from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.warehouse.engine import conform
from adtarget_dagster.warehouse.files import replacing
from adtarget_dagster.warehouse.sql import query, quote_name, quote_value


@dataclass(frozen=True)
class Piece:
    """`filled` counts, by stored column, the cells that are not blank."""

    day: date
    digest: str
    impressions: int
    clicks: int
    filled: dict[str, int]

    @property
    def name(self) -> str:
        return f"{self.day}-{self.digest}.parquet"

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"day": self.day.isoformat()}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        typed: dict[str, Any] = fields | {"day": date.fromisoformat(fields["day"])}
        return cls(**typed)


class DayLines(NamedTuple):
    """Where a day's rows lie in a file."""

    day: date
    impressions: int
    first_line: int
    last_line: int


def days_of(db: DuckDBPyConnection, rows: str) -> list[DayLines]:
    return [DayLines(*each) for each in db.execute(query("clicks/logs/file_days", source=rows).text).fetchall()]


def cut(db: DuckDBPyConnection, layout: LogLayout, rows: str, days: list[DayLines], folder: Path) -> list[Piece]:
    """Store these days of the view `rows`, whose `line` orders them. Equal days give equal pieces, keys included."""
    if any(each.last_line - each.first_line + 1 != each.impressions for each in days):
        wanted = {each.day for each in days}
        db.execute(f"""
            create or replace temp table rows_by_day as
            select * replace (row_number() over () as line) from (from {quote_name(rows)} order by day, line)
        """)
        rows, days = "rows_by_day", [each for each in days_of(db, "rows_by_day") if each.day in wanted]
    pieces = [_store(db, layout, rows, each, folder) for each in days]
    db.execute("drop table if exists rows_by_day")
    return pieces


def piece_format(layout: LogLayout) -> str:
    """The SQL that shapes a piece: pieces made by other SQL are other pieces."""
    anywhere = {"source": "rows", "first_line": 0, "last_line": 0}
    keyed = conform(query("clicks/logs/piece", fields=layout.fields, first_key=0, **anywhere), layout.schema)
    return keyed.text + query("clicks/logs/piece_contents", columns=[], **anywhere).text


def _store(db: DuckDBPyConnection, layout: LogLayout, rows: str, lines: DayLines, folder: Path) -> Piece:
    place = {"source": rows, "first_line": lines.first_line, "last_line": lines.last_line}
    columns = [field.column for field in layout.texts]
    [(*filled, clicks, total)] = db.execute(
        query("clicks/logs/piece_contents", columns=columns, **place).text
    ).fetchall()
    digest = hashlib.sha256(f"{total} {piece_format(layout)}".encode()).hexdigest()[:24]
    piece = Piece(lines.day, digest, lines.impressions, clicks, dict(zip(columns, filled, strict=True)))
    if not (folder / piece.name).exists():
        keyed = conform(
            query("clicks/logs/piece", fields=layout.fields, first_key=int(digest[:15], 16), **place), layout.schema
        )
        with replacing(folder / piece.name) as draft:
            db.execute(f"copy ({keyed.text}) to {quote_value(draft)} (format parquet)")
    return piece
