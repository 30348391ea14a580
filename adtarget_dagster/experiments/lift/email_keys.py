"""E-mail addresses as the keys by which the contacts and the orders know them."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.inputs.emails import email_keys


def register_email_keys(db: DuckDBPyConnection, rows: str, *, into: str) -> None:
    """From a query of a row's number and its `email`, make a table of that number and each `email_key` in the cell."""
    cells = db.sql(rows).filter("email is not null")
    found = [(number, key) for number, cell in cells.fetchall() for key in email_keys(cell)]
    numbers, keys = (pa.array([each[place] for each in found], pa.int64()) for place in (0, 1))
    db.register(into, pa.table({cells.columns[0]: numbers, "email_key": keys}))
