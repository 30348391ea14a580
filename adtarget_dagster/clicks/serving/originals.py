"""A user's rows as they were written, to be handed back with new columns."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import duckdb

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.files import format_of
from adtarget_dagster.inputs.sources import parquet_sql, sources
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect, duckdb_config
from adtarget_dagster.warehouse.files import replacing
from adtarget_dagster.warehouse.sql import query, quote_name, quote_value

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


def stage_original(
    db: duckdb.DuckDBPyConnection, path: Path, fields: Sequence[Field], options: ReadOptions, *, into: str
) -> list[str]:
    """Make the view `into`, with each row's `line` and its cells c0, c1... as they are, and return the header."""
    staged = f"{into}_cells"
    if format_of(path) == "parquet":
        header = db.sql(f"from {parquet_sql(path)}").columns
        renamed = ", ".join(f"{quote_name(name)} as c{number}" for number, name in enumerate(header))
        db.execute(f"create temp table {staged} as select {renamed} from {parquet_sql(path)}")
        db.execute(f"create temp view {into} as select *, row_number() over () as line from {staged}")
        return header
    with closing(sources(db, path, fields, options)) as ways:
        for source in ways:
            header = source.layout.header
            cells = [f"c{number}" for number in range(len(header))]
            rows = query("clicks/original_cells", cells=cells, line=source.line, span=source.span, rows=source.rows)
            with suppress(duckdb.InvalidInputException):  # the next way is more lenient
                DuckDBEngine(db).stage(staged, rows)
                if db.execute(f"select coalesce(sum(span), 0) from {staged}").fetchall() == [(source.expected,)]:
                    break
    line = f"coalesce(number, rowid - (select min(rowid) from {staged}) + {source.layout.first_line})"
    is_filled = f"concat({', '.join(cells)}) <> ''"
    db.execute(f"create temp view {into} as select *, {line} as line from {staged} where {is_filled}")
    return list(header)


def output_format(out: Path) -> str:
    """COPY's options for a file of this name."""
    for suffix, form in _FORMATS.items():
        if out.name.lower().endswith(suffix):
            return form
    raise UserError(f"{out} has no known ending. Give it one of {', '.join(_FORMATS)}.")


def write_rows(db: duckdb.DuckDBPyConnection, rows: str, header: Sequence[str], out: Path) -> None:
    """Write a query's rows, in its order, under these names."""
    form, cells = output_format(out), [f"c{number}" for number in range(len(header))]
    if form.startswith("format csv"):  # as a row of cells, a header may have blank and repeated names
        first = f"select {quote_value([name or None for name in header])} union all "
        columns = [f"cast({cell} as varchar)" for cell in cells]
    else:
        first = ""
        columns = [f"{cell} as {quote_name(name or cell)}" for cell, name in zip(cells, header, strict=True)]
    named = f"{first}select {', '.join(columns)} from ({rows}) as given ({', '.join(cells)})"
    with replacing(out) as draft:
        db.execute(f"copy ({named}) to {quote_value(draft)} ({form})")
