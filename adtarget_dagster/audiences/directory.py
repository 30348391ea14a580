"""Who had which address and alias, kept so that `forget` still finds someone who was first deleted from the files."""

from contextlib import suppress

import duckdb
from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.hash_files import write_hashes
from adtarget_dagster.inputs.emails import ERASED_PREFIX
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.engine import DuckDBEngine, stage_rows
from adtarget_dagster.warehouse.files import replacing
from adtarget_dagster.warehouse.sql import Query, query

_SCHEMAS = {
    "contacts": {"user_id": "VARCHAR", "email_key": "BIGINT", "phone_key": "BIGINT"},
    "identities": {"user_id": "VARCHAR", "alias": "VARCHAR"},
}


def stage_directory(project: Project, db: DuckDBPyConnection, table: str) -> None:
    """Make `known_contacts` or `known_identities`."""
    DuckDBEngine(db).stage(f"known_{table}", _known(project, db, table))


def update_directory(project: Project, db: DuckDBPyConnection, table: str) -> None:
    rows = _known(project, db, table)
    with replacing(project.state / "directory" / f"{table}.parquet") as draft:
        write_hashes(db, rows, _SCHEMAS[table], draft)


def _known(project: Project, db: DuckDBPyConnection, table: str) -> Query:
    """The stored table's rows, and those of people who have left it."""
    engine, schema = DuckDBEngine(db), _SCHEMAS[table]
    engine.attach("latest", project.warehouse.files_of(table), schema)
    stage_rows(db, "earlier", [], schema)
    with suppress(duckdb.Error):  # there is none yet, or it is damaged, which must not hold up an export or an erasure
        engine.attach("kept", [project.state / "directory" / f"{table}.parquet"], schema)
        engine.stage("earlier", Query("earlier", "from kept"))
    names = [name if kind == "VARCHAR" else f"'{ERASED_PREFIX}' || {name}" for name, kind in schema.items()]
    is_erased = " or ".join(map(project.erased.holds, names))
    return query("audiences/directory", columns=list(schema), is_erased=is_erased)
