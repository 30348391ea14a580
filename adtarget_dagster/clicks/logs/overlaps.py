"""Rows that two files both hold, because the exports overlap.

Equal rows do not prove that, since two impressions can be alike in every listed column. But files that overlap have
nearly the same rows, equally often, throughout some period. Unrelated files match like that for at most 37% of their
rows, which is the highest probability that a Poisson distribution gives to any count above zero.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.cache import IngestCache
from adtarget_dagster.clicks.logs.index import IndexEntry
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.shards import Shard
from adtarget_dagster.warehouse.engine import DuckDBEngine, create_view, sql_paths
from adtarget_dagster.warehouse.sql import query

READ, DUPLICATE, ARCHIVED = "read", "duplicate", "archived"

_MATCHED_SHARE = 2 / 3
_FEW_MATCHES, _MANY_MATCHES = 3, 10
_MATCHES_OF_CLOSEST = 30  # the closest of many files matches more by chance
_PART_NUMBER = re.compile(r"\bpart-([rm]-)?\d{5}\b")  # as Spark and Hadoop write it

_Period = tuple[datetime, datetime]


@dataclass(frozen=True)
class FileDay:
    """A file's rows of one day. `repeated` more were left out, since another file has them."""

    entry: IndexEntry
    shard: Shard
    status: str = READ
    repeated: int = 0


class _Evidence(NamedTuple):
    """The row of overlap_evidence.sql."""

    matches: int
    first_match: datetime
    last_match: datetime
    first_shared: datetime
    last_shared: datetime
    later_values: int


class RowMatcher:
    """Compares one view of impressions after another with the rows kept so far, by a column of row_keys.sql."""

    LINES = "select line from later"
    """The lines that are left of the view last compared."""

    def __init__(self, db: DuckDBPyConnection, columns: Sequence[str]) -> None:
        self._db, self._engine, self._columns = db, DuckDBEngine(db), columns
        self._files = 0
        keys = "line bigint, shown_at timestamp, moment timestamp, row_key ubigint, event_key ubigint"
        db.execute(f"create or replace temp table kept (file integer, {keys})")

    def compare(self, view: str) -> None:
        self._engine.stage("later", query("clicks/logs/row_keys", source=view, columns=self._columns))
        create_view(self._db, "earlier", "from kept")

    def keep(self) -> None:
        self._db.execute(f"insert into kept select {self._files}, * from later")
        self._files += 1

    def narrow_to_closest(self) -> bool:
        """Compare with just the kept file that matches best, if any does. Another server's twins hide an overlap."""
        closest = query("clicks/logs/closest_file", fewest_matches=_MATCHES_OF_CLOSEST)
        if self._files < 2 or not (found := self._engine.fetch_rows(closest)):
            return False
        create_view(self._db, "earlier", f"from kept where file = {found[0][0]}")
        return True

    def overlap(self, fewest_matches: int) -> _Period | None:
        """The first and the last time of a match, if the view overlaps the kept rows."""
        found = self._evidence("row_key")
        overlaps = any(self._match_throughout(found, fewest_matches, each, "row_key") for each in ("later", "earlier"))
        return (found.first_match, found.last_match) if overlaps else None

    def is_replaced(self, match_on: str) -> bool:
        """Whether the kept rows cover all of the view, or all of it in some period. Scattered late rows do not."""
        found = self._evidence(match_on)
        covers_all = found.matches == found.later_values >= _FEW_MATCHES
        return covers_all or self._match_throughout(found, _MANY_MATCHES, "later", match_on)

    def remove_repeats(self, match_on: str, overlap: _Period | None = None) -> int:
        """Return how many lines are left. Inside an overlap, the same event is a repeat even if its fields changed."""
        after, before = overlap or (None, None)
        repeats = query("clicks/logs/repeated_lines", match_on=match_on, after=after, before=before)
        self._db.execute(f"delete from later where line in ({repeats.text}\n)")
        return int(self._db.execute("select count(*) from later").fetchall()[0][0])

    def _evidence(self, match_on: str) -> _Evidence:
        return _Evidence(*self._engine.fetch_rows(query("clicks/logs/overlap_evidence", match_on=match_on))[0])

    def _match_throughout(self, found: _Evidence, fewest_matches: int, table: str, match_on: str) -> bool:
        """Whether most of what the table has in the shared period is matched."""
        periods = [(found.first_shared, found.last_shared)] if found.matches >= fewest_matches else []
        if found.matches >= _MANY_MATCHES:  # one late row stretches the period that both files seem to cover
            periods.append((found.first_match, found.last_match))
        counts = (
            query("clicks/logs/values_between", source=table, match_on=match_on, first=first, last=last)
            for first, last in periods
        )
        return any(found.matches >= _MATCHED_SHARE * self._engine.fetch_rows(count)[0][0] for count in counts)


def shared_columns(layout: LogLayout, entries: Sequence[IndexEntry]) -> list[str]:
    """The stored columns that all these entries' files had."""
    return [field.column for field in layout.stored_texts if all(entry.has(field) for entry in entries)]


def without_overlaps(cache: IngestCache, parts: Sequence[FileDay]) -> list[FileDay]:
    """One day's files, each without the rows that a preferred one holds too."""
    # The export that reaches furthest was made last, and so knows of the most clicks.
    parts = sorted(parts, key=lambda each: (each.shard.last_time, each.shard.clicks, each.shard.digest), reverse=True)
    distinct: dict[str, FileDay] = {}
    copies = [part for part in parts if distinct.setdefault(part.shard.name, part) is not part]
    exports = [(part, _export_of(part, cache.layout)) for part in distinct.values()]
    compared = [a for a, own in exports if any(own != other and a.shard.meets(b.shard) for b, other in exports)]
    if compared:
        columns = shared_columns(cache.layout, [part.entry for part in compared])
        key = ["overlaps", columns, [(part.shard.name, _follows_own_file(part, compared)) for part in compared]]
        left = cache.remember(key, list[Shard | None], lambda: _trim(cache, compared, columns))
        for part, shard in zip(compared, left, strict=True):
            if shard:
                repeated = part.shard.impressions - shard.impressions
                distinct[part.shard.name] = replace(part, shard=shard, repeated=repeated)
            else:
                copies.append(distinct.pop(part.shard.name))
    return [*distinct.values(), *(replace(part, status=DUPLICATE, repeated=part.shard.impressions) for part in copies)]


def _export_of(part: FileDay, layout: LogLayout) -> str:
    """The parts of one export never overlap, but seem to without a key, since Spark deals equal rows out evenly."""
    name, is_part = _PART_NUMBER.subn("", part.entry.file)
    return name if is_part and part.status == READ and not layout.key else part.shard.name


def _trim(cache: IngestCache, parts: Sequence[FileDay], columns: Sequence[str]) -> list[Shard | None]:
    matcher = RowMatcher(cache.db, columns)
    left: list[Shard | None] = [part.shard for part in parts]
    for position in _sharing_rows(cache, parts, columns):
        part = parts[position]
        matcher.compare(view := cache.open_shard(part.shard))
        overlap = matcher.overlap(1 if _follows_own_file(part, parts) else _FEW_MATCHES)
        if not overlap and "join_key" not in columns and matcher.narrow_to_closest():
            overlap = matcher.overlap(_MATCHES_OF_CLOSEST)
        if (overlap or "join_key" in columns) and matcher.remove_repeats("row_key", overlap) < part.shard.impressions:
            create_view(cache.db, "rest", f"from {view} where line in ({matcher.LINES})")
            left[position] = next(iter(cache.write("rest")), None)
        matcher.keep()
    return left


def _sharing_rows(cache: IngestCache, parts: Sequence[FileDay], columns: Sequence[str]) -> list[int]:
    """The positions of the parts that have any row of another. Most have none, which one query shows."""
    files = sql_paths([cache.store.shards / part.shard.name for part in parts])
    rows = f"select *, file_index as line from read_parquet({files}, hive_partitioning = false)"
    create_view(cache.db, "parts", rows)
    sharing = query(
        "clicks/logs/sharing_files", keys=query("clicks/logs/row_keys", source="parts", columns=columns).text
    )
    return [position for (position,) in cache.db.execute(sharing.text).fetchall()]


def _follows_own_file(part: FileDay, parts: Sequence[FileDay]) -> bool:
    """Whether only other versions of its file come before it. Then one matching row is evidence enough."""
    return {each.entry.file for each in parts[: parts.index(part)]} == {part.entry.file}
