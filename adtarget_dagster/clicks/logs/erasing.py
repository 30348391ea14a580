"""Taking erased users out of the stored shards, which may be the only copy of their days."""

from contextlib import suppress

import duckdb

from adtarget_dagster.clicks.logs.reading import is_erased
from adtarget_dagster.clicks.logs.shards import KEYS_PREFIX
from adtarget_dagster.clicks.logs.store import ShardStore
from adtarget_dagster.project import Project
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.engine import connect, duckdb_config
from adtarget_dagster.warehouse.files import write_atomically


def erase_from_shards(project: Project, compute: Compute | None = None) -> None:
    """Leave no erased user in the project's shards, and lose no archived day. Hold the lock of log_files.

    It needs neither the files nor the settings, does nothing if nobody was erased since, and is safe to kill.
    """
    store, erased = ShardStore(project), project.erased
    done = store.folder / "erasures"
    if not erased or (done.exists() and done.read_bytes() == erased.digest.encode()):
        return
    names = {path.name for path in store.shards.glob("[!.]*")}
    store.keep_only(shards=names, results=())  # these quote the rows that were set aside
    names = {name for name in names if not name.startswith(KEYS_PREFIX)}
    with connect(duckdb_config(compute or Compute())) as db:
        for name in filter(store.is_intact, sorted(names)):
            with suppress(duckdb.InvalidInputException):
                if db.execute(f"{store.select(name)} where {is_erased(erased)} limit 1").fetchall():
                    store.write(db, name, f"{store.select(name)} where not {is_erased(erased)}")
                names.remove(name)
    if not names:  # a damaged shard is tried again until it is restored or deleted
        write_atomically(done, erased.digest)
