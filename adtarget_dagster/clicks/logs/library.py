"""Every log file's pieces, kept so that a file is read once however often the logs change around it."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Self

import duckdb
from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.pieces import Piece, cut, days_of, piece_format
from adtarget_dagster.clicks.logs.reading import read_labelled, read_stored, typed_rows
from adtarget_dagster.clicks.logs.strays import STRAY_GAP_DAYS, span_problem, stray_days
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions, SetAside
from adtarget_dagster.inputs.suspects import allowance
from adtarget_dagster.warehouse.files import write_atomically
from adtarget_dagster.warehouse.sql import quote_value

_ROWS = "log_rows"
_EMPTY_FILE = hashlib.sha256().hexdigest()  # what some exporters write for a day without data
_FILES_AT_ONCE = 2  # a day's file is often too small to keep every core busy


@dataclass(frozen=True)
class LogFile:
    """Where a file's rows went. `absent` names the stored columns that it has no header for."""

    digest: str
    pieces: list[Piece] = field(default_factory=list)
    rows_in: int = 0
    skipped: int = 0
    erased: int = 0
    set_aside: list[SetAside] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps(asdict(self) | {"pieces": [piece.to_json() for piece in self.pieces]})

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields["pieces"] = [Piece.from_json(each) for each in fields["pieces"]]
        return cls(**fields | {"set_aside": [SetAside(*each) for each in fields["set_aside"]]})


@dataclass(frozen=True)
class Shelves:
    """Where a project keeps its pieces, and the account of each file that it has read."""

    folder: Path
    pieces: Path
    accounts: Path

    @classmethod
    def of(cls, state: Path) -> Self:
        return cls(state / "logs", state / "logs/pieces", state / "logs/files")

    def keep_only(self, *, pieces: Collection[str], accounts: Collection[str]) -> None:
        """Delete all others, dead runs' drafts among them."""
        for folder, wanted in ((self.pieces, pieces), (self.accounts, accounts)):
            for path in list(folder.glob("*")):
                if path.name not in wanted:
                    path.unlink()


class Library:
    """The pieces as today's settings, code and erasures would make them."""

    def __init__(
        self, db: DuckDBPyConnection, shelves: Shelves, layout: LogLayout, options: ReadOptions, code_version: str
    ) -> None:
        self.shelves, self.layout = shelves, layout
        self.recipe = _digest(
            [code_version, duckdb.__version__, typed_rows(self.layout, labelled=True).text, piece_format(self.layout)],
            [
                [each.separator for each in layout.fields],
                options.time_format,
                options.erased.digest if options.erased else None,
            ],
            [options.columns, options.encoding, options.timezone, options.max_set_aside],
        )
        self._db, self._options = db, options
        self.accounts_in_use: set[str] = set()

    def read(
        self, paths: Sequence[Path], digest_of: Callable[[Path], str], progress: Callable[[str], None]
    ) -> list[LogFile]:
        """Each file's pieces. A file is read only if none with the same content has been."""
        pool = ThreadPoolExecutor(_FILES_AT_ONCE)
        try:
            return list(pool.map(lambda path: self._recall_or_read(path, digest_of, progress), paths))
        finally:
            pool.shutdown(cancel_futures=True)

    def recut(self, stored: str, columns: Mapping[str, str]) -> list[Piece]:
        """A stored piece as today's recipe would make it: none, if no row is left."""
        read_stored(self._db, self.shelves.pieces / stored, columns, self.layout, into=_ROWS)
        return cut(self._db, self.layout, _ROWS, days_of(self._db, _ROWS), self.shelves.pieces)

    def _recall_or_read(self, path: Path, digest_of: Callable[[Path], str], progress: Callable[[str], None]) -> LogFile:
        digest = digest_of(path)
        account = self.shelves.accounts / f"{_digest(self.recipe, digest)}.json"
        self.accounts_in_use.add(account.name)
        if account.exists():
            known = LogFile.from_json(account.read_text(encoding="utf-8"))
            if all((self.shelves.pieces / piece.name).exists() for piece in known.pieces):
                return known
        progress(f"reading {path.name}")
        with self._db.cursor() as db:  # with temporary tables of its own
            log = LogFile(digest) if digest == _EMPTY_FILE else self._read(db, path, digest)
        if digest_of(path) == digest:  # else it was written to meanwhile, and what was read belongs to neither digest
            write_atomically(account, log.to_json())
        return log

    def _read(self, db: DuckDBPyConnection, path: Path, digest: str) -> LogFile:
        reading = read_labelled(db, path, self.layout, self._options, into=_ROWS)
        days = days_of(db, _ROWS)
        allowed = allowance(reading.rows_in, self._options.max_set_aside) - len(reading.set_aside)
        strays = stray_days({each.day: each.impressions for each in days}, allowed)
        days = [each for each in days if each.day not in strays]
        if problem := span_problem({each.day: path.name for each in days}):
            raise UserError(problem)
        return LogFile(
            digest,
            pieces=cut(db, self.layout, _ROWS, days, self.shelves.pieces),
            rows_in=reading.rows_in,
            skipped=reading.skipped,
            erased=reading.erased,
            set_aside=sorted([*reading.set_aside, *self._stray_rows(db, strays)]),
            absent=[each.column for each in self.layout.texts if each.header not in reading.found],
        )

    def _stray_rows(self, db: DuckDBPyConnection, days: list[date]) -> list[SetAside]:
        if not days:
            return []
        cells = ", ".join(["shown_at", "clicked", *(each.column for each in self.layout.texts)])
        rows = db.execute(f"select line, concat_ws(',', {cells}) from {_ROWS} where day in ({quote_value(days)})")
        reason = f"'{self.layout.time.header}' is more than {STRAY_GAP_DAYS} days from the rest of the file"
        return [SetAside(line, reason, text) for line, text in rows.fetchall()]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
