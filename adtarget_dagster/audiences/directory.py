"""Who had which address and alias, kept so that `forget` still finds someone who was first deleted from the files."""

from contextlib import suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.hash_files import write_hashes
from adtarget_dagster.inputs.emails import ERASED_PREFIX
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.engine import DuckDBEngine, stage_rows
from adtarget_dagster.warehouse.files import checksum, digest_of, replacing, write_atomically
from adtarget_dagster.warehouse.sql import Query, query

_SCHEMAS = {
    "contacts": {"user_id": "VARCHAR", "email_key": "BIGINT", "phone_key": "BIGINT"},
    "identities": {"user_id": "VARCHAR", "alias": "VARCHAR"},
}


def stage_directory(project: Project, db: DuckDBPyConnection, table: str) -> None:
    """Make `known_contacts` or `known_identities`."""
    DuckDBEngine(db).stage(f"known_{table}", _known(project, db, table))


def update_directory(project: Project, db: DuckDBPyConnection, table: str) -> None:
    """Unless it is as this version of the table, and these erasures, left it."""
    file, source = _file(project, table), [project.warehouse.files_of(table), project.erased.digest]
    stamp = file.with_suffix(".stamp")
    with suppress(OSError):
        if stamp.read_bytes() == digest_of([source, checksum(file)]).encode():
            return
    with replacing(file) as draft:
        write_hashes(db, _known(project, db, table), _SCHEMAS[table], draft)
        written = digest_of([source, checksum(draft)])
    write_atomically(stamp, written)


def _file(project: Project, table: str) -> Path:
    return project.state / "directory" / f"{table}.parquet"


def _known(project: Project, db: DuckDBPyConnection, table: str) -> Query:
    """The stored table's rows, and those of people who have left it."""
    engine, schema = DuckDBEngine(db), _SCHEMAS[table]
    engine.attach("latest", project.warehouse.files_of(table), schema)
    stage_rows(db, "earlier", [], schema)
    with suppress(duckdb.Error):  # there is none yet, or it is damaged, which must not hold up an export or an erasure
        engine.attach("kept", [_file(project, table)], schema)
        engine.stage("earlier", Query("earlier", "from kept"))
    names = [name if kind == "VARCHAR" else f"'{ERASED_PREFIX}' || {name}" for name, kind in schema.items()]
    is_erased = " or ".join(map(project.erased.holds, names))
    return query("audiences/directory", columns=list(schema), is_erased=is_erased)
