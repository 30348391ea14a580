"""Taking erased users out of the stored shards, which may be the only copy of their days."""

import hashlib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.cache import ShardStore
from adtarget_dagster.clicks.logs.index import ShardIndex
from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.project import Project
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.engine import connect, duckdb_config, select_files
from adtarget_dagster.warehouse.files import replacing, write_atomically
from adtarget_dagster.warehouse.sql import quote_value


def erase_from_shards(project: Project, compute: Compute | None = None) -> None:
    """Leave no erased user in the project's shards, and lose no archived day. Hold the lock of log_files.

    It needs neither the files nor the settings, does nothing if nobody was erased since, and is safe to kill.
    """
    store, erased = ShardStore.of(project.state), project.erased
    done = store.folder / "erasures"
    if not erased or (done.exists() and done.read_text() == erased.digest):
        return
    index = ShardIndex.load(store)
    with connect(duckdb_config(compute or Compute())) as db:
        clean = lru_cache(None)(lambda name: _without_erased(db, store.shards / name, erased).name)
        entries = [replace(entry, original=clean(entry.original)) for entry in index.entries]
    ShardIndex(recipe="", entries=entries).save(store)  # with no recipe, each archived shard is derived anew
    store.keep_only(shards={entry.original for entry in entries}, accounts=())
    write_atomically(done, erased.digest)


def _without_erased(db: DuckDBPyConnection, shard: Path, erased: ErasedUsers) -> Path:
    rows, is_erased = select_files([shard], {}), erased.holds("user_id")
    if not shard.exists() or not db.execute(f"{rows} where {is_erased} limit 1").fetchall():
        return shard
    copy = shard.with_stem(f"erased-{hashlib.sha256((shard.name + erased.digest).encode()).hexdigest()[:32]}")
    with replacing(copy) as draft:
        db.execute(f"copy ({rows} where not {is_erased}) to {quote_value(draft)} (format parquet)")
    return copy
