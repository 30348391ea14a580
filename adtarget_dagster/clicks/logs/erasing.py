"""Taking erased users out of the stored pieces, which may be the only copy of their days."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.ledger import Ledger
from adtarget_dagster.clicks.logs.library import Shelves
from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.project import Project
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.engine import connect, duckdb_config, select_files
from adtarget_dagster.warehouse.files import replacing, write_atomically
from adtarget_dagster.warehouse.sql import quote_value


def erase_from_library(project: Project, compute: Compute | None = None) -> None:
    """Leave no erased user in the project's pieces, and lose no archived day. Hold the lock of log_files.

    It needs neither the files nor the settings, does nothing if nobody was erased since, and is safe to kill.
    """
    shelves, erased = Shelves.of(project.state), project.erased
    done = shelves.folder / "erasures"
    if not erased or (done.exists() and done.read_text() == erased.digest):
        return
    ledger = Ledger.load(shelves)
    with connect(duckdb_config(compute or Compute())) as db:
        clean = cache(lambda name: _without_erased(db, shelves.pieces / name, erased).name)
        entries = [replace(entry, original=clean(entry.original)) for entry in ledger.entries]
    Ledger(recipe="", entries=entries).save(shelves)  # with no recipe, each archived piece is derived anew
    shelves.keep_only(pieces={entry.original for entry in entries}, accounts=())
    write_atomically(done, erased.digest)


def _without_erased(db: DuckDBPyConnection, piece: Path, erased: ErasedUsers) -> Path:
    rows, is_erased = select_files([piece], {}), erased.holds("user_id")
    if not piece.exists() or not db.execute(f"{rows} where {is_erased} limit 1").fetchall():
        return piece
    copy = piece.with_stem(f"erased-{hashlib.sha256((piece.name + erased.digest).encode()).hexdigest()[:32]}")
    with replacing(copy) as draft:
        db.execute(f"copy ({rows} where not {is_erased}) to {quote_value(draft)} (format parquet)")
    return copy
