"""Every log file's shards, kept so that a file is read once however often the logs change around it."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import duckdb
from duckdb import DuckDBPyConnection
from pydantic import TypeAdapter

from adtarget_dagster.build import Build
from adtarget_dagster.build.fingerprint import digest_of
from adtarget_dagster.clicks.logs.hive import partitioned_fields
from adtarget_dagster.clicks.logs.index import IndexEntry
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.outliers import OUTLIER_GAP_DAYS, outlier_days, span_problem
from adtarget_dagster.clicks.logs.reading import read_labelled, read_stored
from adtarget_dagster.clicks.logs.shards import Shard, days_of, write_shards
from adtarget_dagster.clicks.logs.store import ShardStore
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions, ReadReport, SetAside
from adtarget_dagster.inputs.flagged import allowance
from adtarget_dagster.inputs.times import is_instant
from adtarget_dagster.warehouse.engine import create_view
from adtarget_dagster.warehouse.files import content_digest, write_atomically
from adtarget_dagster.warehouse.sql import SQL_FOLDER, quote_value

T = TypeVar("T")

_SQL = SQL_FOLDER / "clicks/logs"
_ROWS = "log_rows"
EMPTY_FILE = hashlib.sha256().hexdigest()  # what some exporters write for a day without data
_FILES_AT_ONCE = 2  # a day's file is often too small to keep every core busy


@dataclass(frozen=True)
class LogFile:
    """Where a file's rows went. `absent` names the stored columns that it has no header for.

    `timezone` is the one that its times were converted to, unless they had none and stand as written.
    """

    digest: str
    shards: list[Shard] = field(default_factory=list)
    rows_in: int = 0
    skipped: int = 0
    erased: int = 0
    set_aside: list[SetAside] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    timezone: str | None = None


class IngestCache:
    """Makes shards as today's settings, code and erasures call for, and remembers each result."""

    def __init__(self, build: Build, layout: LogLayout, options: ReadOptions) -> None:
        self.db, self.store, self.layout, self.options = build.db, ShardStore(build.project), layout, options
        self._progress, self.file_digest = build.progress, build.project.digest
        recipe = [
            [build.code_version, duckdb.__version__, list(map(content_digest, sorted(_SQL.iterdir())))],
            [layout, options.erased.digest if options.erased else None],
            [options.columns, options.encoding, options.timezone, options.time_format, options.max_set_aside],
        ]
        self._recipe = digest_of(recipe)
        self.results_in_use: set[str] = set()
        self.shards_in_use: set[str] = set()

    def remember(
        self, key: object, kind: Any, compute: Callable[[], T], *, is_valid: Callable[[], bool] = lambda: True
    ) -> T:
        """The result for this key, computed again if it, or a shard that it names, is missing or damaged."""
        path, adapter = self.store.results / f"{digest_of([self._recipe, key])}.json", _adapter(kind)
        self.results_in_use.add(path.name)
        with suppress(FileNotFoundError, ValueError):
            known: T = adapter.validate_json(path.read_bytes())
            if all(map(self.store.is_intact, names := _shard_names(known))):
                self.shards_in_use.update(names)
                return known
        result = compute()
        self.shards_in_use.update(_shard_names(result))
        if is_valid():
            write_atomically(path, adapter.dump_json(result).decode())
        return result

    def read(self, paths: Sequence[Path]) -> list[LogFile]:
        """Each file's shards. A file is read only if none with the same content has been."""
        pool = ThreadPoolExecutor(_FILES_AT_ONCE)
        try:
            return list(pool.map(self._read_once, paths))
        finally:
            pool.shutdown(cancel_futures=True)

    def reread(self, entry: IndexEntry) -> list[Shard]:
        """An entry's rows as today's settings make them. In another time zone they may fall on two days."""
        key = [entry.stored_files, entry.columns, entry.timezone]
        return self.remember(key, list[Shard], lambda: self.write(self.open(entry)))

    def open(self, entry: IndexEntry) -> str:
        """Make an entry's rows a view like that of `read_labelled`, and return its name."""
        read_stored(self.db, entry, self.store.shards, self.layout, self.options, into=_ROWS)
        return _ROWS

    def open_shard(self, shard: Shard) -> str:
        """The same for a shard that today's settings made."""
        rows = f"select * rename impression_key as line from ({self.store.select(shard.name)})"
        create_view(self.db, _ROWS, rows)
        return _ROWS

    def write(self, view: str) -> list[Shard]:
        return write_shards(self.db, self.layout, view, days_of(self.db, view), self.store)

    def rows_of_days(self, path: Path, file: LogFile, days: list[date], why: str) -> list[SetAside]:
        """A file's rows of these days, with the reason to set them aside. Shards keep no line numbers."""

        def read_again() -> list[SetAside]:
            read_labelled(self.db, path, self.layout, self.options, into=_ROWS)
            return self._set_aside(self.db, days, why)

        return self.remember([file.digest, days], list[SetAside], read_again)

    def _read_once(self, path: Path) -> LogFile:
        digest = self.file_digest(path)
        if digest == EMPTY_FILE:
            return LogFile(digest)
        # Files with the same content differ if their folders give a field different values.
        in_folders = partitioned_fields(path, self.layout, self.options)
        identity = digest_of([digest, in_folders]) if in_folders else digest
        # If the file is written to meanwhile, what was read belongs to neither digest.
        return self.remember(
            identity, LogFile, lambda: self._read(path, identity), is_valid=lambda: self.file_digest(path) == digest
        )

    def _read(self, path: Path, digest: str) -> LogFile:
        self._progress(f"reading {path.name}")
        with self.db.cursor() as db:  # with temporary tables of its own
            report = read_labelled(db, path, self.layout, self.options, into=_ROWS)
            days = days_of(db, _ROWS)
            allowed = allowance(report.rows_in, self.options.max_set_aside) - len(report.set_aside)
            outliers = outlier_days({each.day: each.impressions for each in days}, allowed)
            days = [each for each in days if each.day not in outliers]
            if problem := span_problem({each.day: path.name for each in days}):
                raise UserError(problem)
            why = f"is more than {OUTLIER_GAP_DAYS} days from the rest of the file"
            return LogFile(
                digest,
                shards=write_shards(db, self.layout, _ROWS, days, self.store),
                rows_in=report.rows_in,
                skipped=report.skipped,
                erased=report.erased,
                set_aside=sorted([*report.set_aside, *self._set_aside(db, outliers, why)]),
                absent=[each.column for each in self.layout.texts if each.header not in report.found],
                timezone=self.options.timezone if self._has_instants(report) else None,
            )

    def _has_instants(self, report: ReadReport) -> bool:
        place = report.positions[self.layout.time.header]
        return any(is_instant(row[place], self.options.time_format) for row in report.first_rows if place < len(row))

    def _set_aside(self, db: DuckDBPyConnection, days: list[date], why: str) -> list[SetAside]:
        if not days:
            return []
        cells = ", ".join(["shown_at", "clicked", *(each.column for each in self.layout.texts)])
        rows = db.execute(f"select line, concat_ws(',', {cells}) from {_ROWS} where day in ({quote_value(days)})")
        return [SetAside(line, f"'{self.layout.time.header}' {why}", text) for line, text in rows.fetchall()]


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _shard_names(result: object) -> list[str]:
    """The stored files that a result refers to."""
    parts = result.shards if isinstance(result, LogFile) else result if isinstance(result, list) else [result]
    return [name for part in parts if (name := getattr(part, "name", None))]
