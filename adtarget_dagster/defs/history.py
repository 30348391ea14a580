"""Making Dagster's SQLite history quick to write. As it comes, it costs a short run more than all of its tables do."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache
from typing import Any

import dagster as dg
import sqlalchemy
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from dagster._core.storage.runs.sqlite import sqlite_run_storage
from dagster._core.storage.schedules.sqlite import sqlite_schedule_storage


def tune_sqlite() -> None:
    """Dagster makes an engine for each event, and so compiles each statement anew. No setting changes that."""
    for storage in (sqlite_event_log, sqlite_run_storage, sqlite_schedule_storage):
        storage.create_engine = _shared_engine  # type: ignore[attr-defined]


@contextmanager
def event_log_held(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Dagster connects anew for each event, and SQLite rewrites its file whenever the last connection closes."""
    with ExitStack() as held:
        if isinstance(storage := instance.event_log_storage, sqlite_event_log.SqliteEventLogStorage):
            instance.get_records_for_run(run_id, limit=1)  # creates the run's file
            for shard in (sqlite_event_log.INDEX_SHARD_NAME, run_id):
                with suppress(sqlite3.Error):  # Dagster will meet it too, and say so
                    idle = held.enter_context(closing(sqlite3.connect(storage.path_for_shard(shard))))
                    idle.execute("pragma schema_version").fetchall()
        yield


def _shared_engine(url: str, **_: Any) -> sqlalchemy.Engine:
    return _engine(url)


@lru_cache(maxsize=16)
def _engine(url: str) -> sqlalchemy.Engine:
    patience = {"timeout": sqlite_event_log.SQLITE_BUSY_TIMEOUT_SECONDS}
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=patience)
    sqlalchemy.event.listen(engine, "connect", _flush_less)
    return engine


def _flush_less(connection: sqlite3.Connection, _: object) -> None:
    """An empty file has nothing to lose. Later it has a write-ahead log, with which `normal` cannot damage it."""
    [pages] = connection.execute("pragma page_count").fetchone()
    connection.execute(f"pragma synchronous = {'normal' if pages else 'off'}")
