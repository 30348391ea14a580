"""Rows that two files both hold, because the exports overlap.

Equal rows do not prove that, since two impressions can be alike in every listed column. But files that overlap have
nearly the same rows, equally often, throughout some period. Unrelated files match like that for at most 37% of their
rows, which is the highest probability that a Poisson distribution gives to any count above zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import product
from typing import Literal, NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.cache import IngestCache
from adtarget_dagster.clicks.logs.index import IndexEntry
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.shards import Shard
from adtarget_dagster.warehouse.engine import DuckDBEngine
from adtarget_dagster.warehouse.sql import query

READ, DUPLICATE, ARCHIVED = "read", "duplicate", "archived"

_MATCHED_SHARE = 2 / 3
_FEW_MATCHES, _MANY_MATCHES = 3, 10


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
    later_rows: int


class RowMatcher:
    """Compares one view of impressions after another with the rows kept so far."""

    LINES = "select line from later"
    """The lines that are left of the view last compared."""

    def __init__(
        self, db: DuckDBPyConnection, columns: Sequence[str], match_on: Literal["row_key", "shown_at"] = "row_key"
    ) -> None:
        self._db, self._engine, self._columns, self._match_on = db, DuckDBEngine(db), columns, match_on
        db.execute("create or replace temp table earlier (line bigint, shown_at timestamp, row_key ubigint)")

    def compare(self, view: str) -> None:
        self._engine.stage("later", query("clicks/logs/row_keys", source=view, columns=self._columns))

    def keep(self) -> None:
        self._db.execute("insert into earlier from later")

    def is_overlap(self, fewest_matches: int) -> bool:
        return self._match_throughout(self._evidence(), fewest_matches, ["later", "earlier"])

    def is_replaced(self) -> bool:
        """Whether the kept rows cover all of the view, or all of it in some period. Scattered late rows do not."""
        found = self._evidence()
        covers_all = found.matches == found.later_values and found.later_rows >= _FEW_MATCHES
        return covers_all or self._match_throughout(found, _MANY_MATCHES, ["later"])

    def remove_repeats(self) -> int:
        """Return how many lines are left."""
        repeats = query("clicks/logs/repeated_lines", match_on=self._match_on)
        self._db.execute(f"delete from later where line in ({repeats.text}\n)")
        return int(self._db.execute("select count(*) from later").fetchall()[0][0])

    def _evidence(self) -> _Evidence:
        return _Evidence(*self._engine.fetch_rows(query("clicks/logs/overlap_evidence", match_on=self._match_on))[0])

    def _match_throughout(self, found: _Evidence, fewest_matches: int, tables: Sequence[str]) -> bool:
        """Whether most of what one of the tables has in the shared period is matched."""
        periods = [(found.first_shared, found.last_shared)] if found.matches >= fewest_matches else []
        if found.matches >= _MANY_MATCHES:  # one late row stretches the period that both files seem to cover
            periods.append((found.first_match, found.last_match))
        counts = (
            query("clicks/logs/values_between", source=table, match_on=self._match_on, first=first, last=last)
            for (first, last), table in product(periods, tables)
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
    compared = [a for a in distinct.values() if any(a is not b and a.shard.meets(b.shard) for b in distinct.values())]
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


def _trim(cache: IngestCache, parts: Sequence[FileDay], columns: Sequence[str]) -> list[Shard | None]:
    matcher, left = RowMatcher(cache.db, columns), []
    for part in parts:
        shard: Shard | None = part.shard
        matcher.compare(view := cache.open_shard(part.shard))
        is_overlap = "join_key" in columns or matcher.is_overlap(1 if _follows_own_file(part, parts) else _FEW_MATCHES)
        if is_overlap and matcher.remove_repeats() < part.shard.impressions:
            cache.db.execute(f"create or replace temp view rest as from {view} where line in ({matcher.LINES})")
            shard = cache.write_day("rest")
        matcher.keep()
        left.append(shard)
    return left


def _follows_own_file(part: FileDay, parts: Sequence[FileDay]) -> bool:
    """Whether only other versions of its file come before it. Then one matching row is evidence enough."""
    return {each.entry.file for each in parts[: parts.index(part)]} == {part.entry.file}
