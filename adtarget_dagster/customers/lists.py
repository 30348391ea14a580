"""Lists of people that a campaign names: its seed customers, and those to leave out."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.build import Build
from adtarget_dagster.customers.fields import LIST_FIELDS
from adtarget_dagster.inputs.emails import email_keys, guest_id
from adtarget_dagster.warehouse.sql import query


def people_in(build: Build, given: Sequence[str] | Path) -> tuple[set[str], int]:
    """The ids of the people in a list or file of ids and addresses, and how many entries it has.

    It follows those of contacts, order_lines and identities that the table has as inputs.
    """
    if isinstance(given, Path):
        # A row that is set aside would be a person who is not left out.
        entries = build.read(given, LIST_FIELDS, into="list_cells", header_optional=True, max_set_aside=0).kept
        rows = build.db.execute("select user_id, email from list_cells").fetchall()
        cells = {cell for row in rows for cell in row if cell}
    else:
        cells, entries = {cell.strip() for cell in given}, len(given)
    return people_named(build.db, build.has, cells), entries


def people_named(db: DuckDBPyConnection, has: Callable[[str], bool], cells: set[str]) -> set[str]:
    """The ids that these ids and addresses stand for. `has` says which tables `db` has."""
    keys = {key for cell in cells for key in email_keys(cell)}
    db.register("listed_ids", pa.table({"user_id": pa.array([*cells, *map(guest_id, keys)], pa.string())}))
    db.register("listed_keys", pa.table({"email_key": pa.array(keys, pa.int64())}))
    tables = [name for name in ("contacts", "order_lines") if keys and has(name)]
    found = db.execute(query("customers/listed_people", tables=tables, has=has).text).fetchall()
    return {user_id for (user_id,) in found}
