"""Every opt-out that a project has seen, as salted hashes, so that a shorter file lets nobody back in."""

import secrets
from types import TracebackType
from typing import TYPE_CHECKING, Self

from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.durable import DurableFile, StateLost, secure
from adtarget_dagster.warehouse.engine import DuckDBEngine, fetch_value, select_files
from adtarget_dagster.warehouse.sql import query, quote_value

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SCHEMA = dict.fromkeys(("entry", "hint", "mark", "exact_mark", "id_shape"), "BIGINT") | {"source": "VARCHAR"}
# The sources of a refusal in the contacts. While its record is listed, the record itself bars.
_LISTED, _DELETED = "listed contact", "deleted contact"


def outside_changes(project: Project) -> int | None:
    """How often they have changed other than by a successful build of `opt_outs`. None if they are lost."""
    try:
        record = _record(project)
        if (stored := record.read()) and not record.path.with_name(stored["file"]).exists():
            return None
    except StateLost:
        return None
    return stored["outside_changes"] if stored else 0


def has_remembered(project: Project) -> bool:
    return _record(project).path.exists()


class RememberedOptOuts:
    """While entered it holds the lock, and the temporary table `remembered` is the working copy."""

    def __init__(self, project: Project, db: "DuckDBPyConnection") -> None:
        self._record, self._db = _record(project), db

    def __enter__(self) -> Self:
        self._record.lock.acquire()
        try:
            self._load()
        except BaseException:
            self._record.lock.release()
            raise
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._record.lock.release()

    @property
    def rows(self) -> str:
        """SQL for the table `opt_outs`."""
        return query("audiences/gate/opt_outs", salt=self.salt, listed=_LISTED).text

    def add(self, source: str) -> None:
        """Take in the table `opt_out_marks`, which came from a file with this digest."""
        DuckDBEngine(self._db).stage("remembered", query("audiences/gate/merged_opt_outs", source=source[:16]))

    def add_refusals(self) -> None:
        """Take in what the table `contacts` says."""
        merged = query("audiences/gate/merged_refusals", salt=self.salt, listed=_LISTED, deleted=_DELETED)
        DuckDBEngine(self._db).stage("remembered", merged)

    def save(self, *, outside_build: bool) -> None:
        """Write the working copy under a new name if it has changed, so that a kill leaves the old one whole."""
        if self._checksum() == self._checksum_loaded:
            return
        file = self._record.path.with_name(f"opt_outs-{secrets.token_hex(8)}.parquet")
        self._db.execute(f"copy remembered to {quote_value(file)} (format parquet)")
        changes = self._outside_changes + outside_build
        self._record.write({"salt": self.salt, "file": file.name, "digest": secure(file), "outside_changes": changes})
        for old in set(file.parent.glob("opt_outs-*.parquet")) - {file}:
            old.unlink()

    def _load(self) -> None:
        stored = self._record.read() or {}
        files = [self._record.path.with_name(stored["file"])] if stored else []
        for file in files:
            self._record.verify(file, stored["digest"])
        self.salt: str = stored.get("salt") or secrets.token_hex(16)
        self._outside_changes: int = stored.get("outside_changes", 0)
        self._db.execute(f"create or replace temp table remembered as {select_files(files, _SCHEMA)}")
        self._checksum_loaded = self._checksum()

    def _checksum(self) -> int | None:
        return fetch_value(self._db, "select sum(hash(entry, mark, source)) from remembered")


def _record(project: Project) -> DurableFile:
    return project.durable("opt_outs", holds="the remembered opt-outs")
