"""Every log file's shards, kept so that a file is read once however often the logs change around it."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Self

import duckdb
from duckdb import DuckDBPyConnection
from pydantic import TypeAdapter

from adtarget_dagster.build.fingerprint import digest_of
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.outliers import OUTLIER_GAP_DAYS, outlier_days, span_problem
from adtarget_dagster.clicks.logs.reading import read_labelled, read_stored, typed_rows
from adtarget_dagster.clicks.logs.shards import Shard, days_of, shard_format, write_shards
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions, SetAside
from adtarget_dagster.inputs.flagged import allowance
from adtarget_dagster.warehouse.files import write_atomically
from adtarget_dagster.warehouse.sql import quote_value

_ROWS = "log_rows"
_EMPTY_FILE = hashlib.sha256().hexdigest()  # what some exporters write for a day without data
_FILES_AT_ONCE = 2  # a day's file is often too small to keep every core busy


@dataclass(frozen=True)
class LogFile:
    """Where a file's rows went. `absent` names the stored columns that it has no header for."""

    digest: str
    shards: list[Shard] = field(default_factory=list)
    rows_in: int = 0
    skipped: int = 0
    erased: int = 0
    set_aside: list[SetAside] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)


_LOG_FILE = TypeAdapter(LogFile)


@dataclass(frozen=True)
class ShardStore:
    """Where a project keeps its shards, and the account of each file that it has read."""

    folder: Path
    shards: Path
    accounts: Path

    @classmethod
    def of(cls, state: Path) -> Self:
        return cls(state / "logs", state / "logs/pieces", state / "logs/files")

    def keep_only(self, *, shards: Collection[str], accounts: Collection[str]) -> None:
        """Delete all others, dead runs' drafts among them."""
        for folder, wanted in ((self.shards, shards), (self.accounts, accounts)):
            for path in list(folder.glob("*")):
                if path.name not in wanted:
                    path.unlink()


class IngestCache:
    """The shards as today's settings, code and erasures would make them."""

    def __init__(
        self, db: DuckDBPyConnection, store: ShardStore, layout: LogLayout, options: ReadOptions, code_version: str
    ) -> None:
        self.store, self.layout = store, layout
        self.recipe = digest_of(
            [
                [
                    code_version,
                    duckdb.__version__,
                    typed_rows(self.layout, labelled=True).text,
                    shard_format(self.layout),
                ],
                [
                    [each.separator for each in layout.fields],
                    options.time_format,
                    options.erased.digest if options.erased else None,
                ],
                [options.columns, options.encoding, options.timezone, options.max_set_aside],
            ]
        )
        self._db, self._options = db, options
        self.accounts_in_use: set[str] = set()

    def read(
        self, paths: Sequence[Path], file_digest: Callable[[Path], str], progress: Callable[[str], None]
    ) -> list[LogFile]:
        """Each file's shards. A file is read only if none with the same content has been."""
        pool = ThreadPoolExecutor(_FILES_AT_ONCE)
        try:
            return list(pool.map(lambda path: self._recall_or_read(path, file_digest, progress), paths))
        finally:
            pool.shutdown(cancel_futures=True)

    def reread(self, stored: str, columns: Mapping[str, str]) -> list[Shard]:
        """A stored shard as today's recipe would make it: none, if no row is left."""
        read_stored(self._db, self.store.shards / stored, columns, self.layout, into=_ROWS)
        return write_shards(self._db, self.layout, _ROWS, days_of(self._db, _ROWS), self.store.shards)

    def _recall_or_read(
        self, path: Path, file_digest: Callable[[Path], str], progress: Callable[[str], None]
    ) -> LogFile:
        digest = file_digest(path)
        account = self.store.accounts / f"{digest_of([self.recipe, digest])}.json"
        self.accounts_in_use.add(account.name)
        if account.exists():
            known = _LOG_FILE.validate_json(account.read_bytes())
            if all((self.store.shards / shard.name).exists() for shard in known.shards):
                return known
        progress(f"reading {path.name}")
        with self._db.cursor() as db:  # with temporary tables of its own
            log = LogFile(digest) if digest == _EMPTY_FILE else self._read(db, path, digest)
        if file_digest(path) == digest:  # else it was written to meanwhile, and what was read belongs to neither digest
            write_atomically(account, _LOG_FILE.dump_json(log).decode())
        return log

    def _read(self, db: DuckDBPyConnection, path: Path, digest: str) -> LogFile:
        reading = read_labelled(db, path, self.layout, self._options, into=_ROWS)
        days = days_of(db, _ROWS)
        allowed = allowance(reading.rows_in, self._options.max_set_aside) - len(reading.set_aside)
        outliers = outlier_days({each.day: each.impressions for each in days}, allowed)
        days = [each for each in days if each.day not in outliers]
        if problem := span_problem({each.day: path.name for each in days}):
            raise UserError(problem)
        return LogFile(
            digest,
            shards=write_shards(db, self.layout, _ROWS, days, self.store.shards),
            rows_in=reading.rows_in,
            skipped=reading.skipped,
            erased=reading.erased,
            set_aside=sorted([*reading.set_aside, *self._outlier_rows(db, outliers)]),
            absent=[each.column for each in self.layout.texts if each.header not in reading.found],
        )

    def _outlier_rows(self, db: DuckDBPyConnection, days: list[date]) -> list[SetAside]:
        if not days:
            return []
        cells = ", ".join(["shown_at", "clicked", *(each.column for each in self.layout.texts)])
        rows = db.execute(f"select line, concat_ws(',', {cells}) from {_ROWS} where day in ({quote_value(days)})")
        reason = f"'{self.layout.time.header}' is more than {OUTLIER_GAP_DAYS} days from the rest of the file"
        return [SetAside(line, reason, text) for line, text in rows.fetchall()]
