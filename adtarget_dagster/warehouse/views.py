"""warehouse.duckdb: views over the current files, rebuilt aside and swapped in, so that no reader blocks a writer."""

import hashlib
import shutil
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from adtarget_dagster.warehouse.engine import Schema, connect, select_files, sql_paths
from adtarget_dagster.warehouse.files import content_digest, replacing
from adtarget_dagster.warehouse.manifest import Manifest, Partition
from adtarget_dagster.warehouse.sql import quote_name, quote_value
from adtarget_dagster.warehouse.store import SET_ASIDE_FILE, Warehouse

SET_ASIDE_SCHEMA = {"asset": "VARCHAR", "file": "VARCHAR", "line": "BIGINT", "reason": "VARCHAR", "text": "VARCHAR"}


def publish(warehouse: Warehouse, database: Path, empty: Mapping[str, Schema]) -> None:
    """Bring the database in line with the stored tables. `empty` names tables that have no day to store."""
    # The manifests are read under the lock, or a slower process could publish older ones last.
    with FileLock(warehouse.state / "publish.lock"):
        views = {name: select_files([], schema) for name, schema in empty.items()} | _views(warehouse)
        script = "\n".join(f"create view {quote_name(name)} as {select};" for name, select in views.items())
        published = warehouse.state / "published"
        if not (database.exists() and published.exists() and published.read_bytes() == _signature(script, database)):
            _write_database(database, script)
            published.write_bytes(_signature(script, database))
        warehouse.remove_old_versions()


def _signature(script: str, database: Path) -> bytes:
    """The script holds absolute paths, so a moved project publishes again, and so does a damaged database."""
    return hashlib.sha256((script + content_digest(database)).encode()).digest()


def _write_database(database: Path, script: str) -> None:
    # DuckDB cannot write under a path with a question mark, which it takes for the start of a URL's query.
    with TemporaryDirectory() as folder, replacing(database) as draft:
        made = Path(folder, "draft.duckdb")
        with connect() as db:
            db.execute(f"attach {quote_value(made)} as draft; use draft; begin; {script} commit; checkpoint")
        shutil.copyfile(made, draft)


def _views(warehouse: Warehouse) -> dict[str, str]:
    manifests = warehouse.manifests()
    public = (partition for partition in manifests if manifests[partition].public)
    views = {
        table: _select(warehouse, {partition: manifests[partition] for partition in partitions})
        for table, partitions in groupby(public, lambda partition: partition.table)
    }
    files = [
        warehouse.folder(partition, manifest) / SET_ASIDE_FILE
        for partition, manifest in manifests.items()
        if manifest.set_aside
    ]
    columns = ", ".join(f"{quote_name(name)}: {quote_value(kind)}" for name, kind in SET_ASIDE_SCHEMA.items())
    set_aside = f"select * from read_json({sql_paths(files)}, columns = {{{columns}}}, hive_partitioning = false)"
    return views | {"set_aside": set_aside if files else select_files([], SET_ASIDE_SCHEMA)}


def _select(warehouse: Warehouse, manifests: dict[Partition, Manifest]) -> str:
    newest_partition, newest = max(manifests.items(), key=lambda each: each[1].built_at)
    # After a change of fields, days not yet redone have other columns, and are left out until they are.
    alike = [(partition, manifest) for partition, manifest in manifests.items() if manifest.schema == newest.schema]
    stored = select_files([file for each in alike for file in warehouse.parquet(*each)], newest.schema)
    if newest.view is None:
        return stored
    folder = warehouse.folder(newest_partition, newest)
    sources = {name: select_files([folder / file for file in files], {}) for name, files in newest.linked.items()}
    steps = (
        f"{quote_name(name)} as not materialized ({each})" for name, each in (sources | {"stored": stored}).items()
    )
    return f"with {', '.join(steps)} select * from (\n{newest.view}\n)"
