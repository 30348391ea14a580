"""Parquet files that hold mostly hashes."""

from pathlib import Path
from typing import TYPE_CHECKING

from adtarget_dagster.warehouse.engine import Schema, conform
from adtarget_dagster.warehouse.sql import Query, quote_value

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Hashes neither compress nor repeat, and trying costs as much as writing them. Small groups keep every core busy.
_OPTIONS = "format parquet, compression uncompressed, dictionary_size_limit 1000, row_group_size 30720"


def write_hashes(db: "DuckDBPyConnection", rows: Query, schema: Schema, file: Path) -> None:
    db.execute(f"copy ({conform(rows, schema).text}) to {quote_value(file)} ({_OPTIONS})")
