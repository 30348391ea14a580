"""A user's rows as they were written, to be handed back with new columns."""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.files import format_of
from adtarget_dagster.inputs.sources import parquet_sql, sources
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.engine import connect, duckdb_config
from adtarget_dagster.warehouse.files import replacing
from adtarget_dagster.warehouse.sql import query, quote_name, quote_value

CHUNK_ROWS = 60_000
"""Threads share out an Arrow table by its chunks."""

_FORMATS = {
    ".csv": "format csv, header false",
    ".tsv": "format csv, header false, delimiter '\t'",
    ".csv.gz": "format csv, header false, compression gzip",
    ".tsv.gz": "format csv, header false, delimiter '\t', compression gzip",
    ".parquet": "format parquet",
    ".jsonl": "format json",
}


@contextmanager
def scratch_database(compute: Compute) -> Iterator[duckdb.DuckDBPyConnection]:
    with tempfile.TemporaryDirectory() as spill, connect(duckdb_config(compute) | {"temp_directory": spill}) as db:
        yield db


def read_original(
    db: duckdb.DuckDBPyConnection, path: Path, fields: Sequence[Field], options: ReadOptions
) -> tuple[pa.Table, np.ndarray]:
    """The rows that are not empty, with their cells as they are and under the file's header, and each one's line."""
    db.execute("set arrow_lossless_conversion = true; set arrow_large_buffer_size = true")
    if format_of(path) == "parquet":
        rows = db.sql(f"from {parquet_sql(path)}").to_arrow_table(CHUNK_ROWS)
        return rows, np.arange(rows.num_rows) + 1
    with closing(sources(db, path, fields, options)) as ways:
        for source in ways:
            cells = [f"c{number}" for number in range(len(source.layout.header))]
            read = query("clicks/original_cells", cells=cells, line=source.line, span=source.span, rows=source.rows)
            with suppress(duckdb.InvalidInputException):  # the next way is more lenient
                rows = db.sql(read.text).to_arrow_table(CHUNK_ROWS)
                if rows["span"].to_numpy().sum() == source.expected:
                    break
    lines = rows["line"].to_numpy() if source.line else np.arange(rows.num_rows) + source.layout.first_line
    filled, rows = (
        rows["is_filled"].to_numpy().astype(bool),
        rows.select(cells).rename_columns(list(source.layout.header)),
    )
    return (rows, lines) if filled.all() else (rows.filter(filled), lines[filled])


def output_format(out: Path) -> str:
    """COPY's options for a file of this name."""
    for suffix, form in _FORMATS.items():
        if out.name.lower().endswith(suffix):
            return form
    raise UserError(f"{out} has no known ending. Give it one of {', '.join(_FORMATS)}.")


def write_rows(db: duckdb.DuckDBPyConnection, rows: pa.Table, out: Path, more: Iterable[pa.Table] = ()) -> None:
    """Write `rows`, then `more` as they come. The header keeps blank and repeated names, which DuckDB would change."""
    form, header = output_format(out), rows.schema.names
    cells = [f"c{number}" for number in range(len(header))]
    batches = (batch for table in chain([rows], more) for batch in table.rename_columns(cells).to_batches(CHUNK_ROWS))
    db.register("written", pa.RecordBatchReader.from_batches(rows.rename_columns(cells).schema, batches))
    columns = [f"{cell} as {quote_name(name or cell)}" for cell, name in zip(cells, header, strict=True)]
    if form.startswith("format csv"):
        csv.writer(line := io.StringIO(), delimiter="\t" if "\t" in form else ",", lineterminator="\n").writerow(header)
        prefix = line.getvalue() if rows.num_rows else line.getvalue()[:-1]  # the suffix ends the last line
        form += f", prefix {quote_value(prefix)}, suffix '\n'"
    with replacing(out) as draft:
        db.execute(f"copy (select {', '.join(columns)} from written) to {quote_value(draft)} ({form})")
