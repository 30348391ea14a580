"""A log file, turned into rows of the stored schema."""

from collections.abc import Mapping
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions, ReadReport, line_column
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.warehouse.engine import select_files
from adtarget_dagster.warehouse.sql import Query, query, quote_name, quote_value

# Two multi-valued fields multiply, so one absurd cell could otherwise stall a day.
MAX_VALUES_IN_CELL = 1000

_RAW = "log_as_read"


def read_labelled(
    db: DuckDBPyConnection, path: Path, layout: LogLayout, options: ReadOptions, *, into: str
) -> ReadReport:
    """Make the view `into`, with `line` in place of impression_key. A field's column may be absent."""
    return _read(db, path, layout, options, into, labelled=True)


def read_unlabelled(
    db: DuckDBPyConnection, path: Path, layout: LogLayout, options: ReadOptions, *, into: str
) -> ReadReport:
    """Make the table `into`, in the stored schema without `clicked`. A row's impression_key is its line."""
    reading = _read(db, path, layout, options, "unlabelled_rows", labelled=False)
    db.execute(f"""
        create or replace temp table {quote_name(into)} as select * rename line as impression_key from unlabelled_rows;
        drop view unlabelled_rows; drop table {_RAW}
    """)
    return reading


def read_stored(
    db: DuckDBPyConnection, shard: Path, columns: Mapping[str, str], layout: LogLayout, *, into: str
) -> None:
    """As `read_labelled`, from a shard that other settings may have made. `columns` says where it keeps each field."""
    sources = {layout.time: "shown_at", layout.label: "clicked"}
    sources |= {field: columns.get(field.header, "cast(null as varchar)") for field in layout.fields}
    sources |= {layout.user: "user_id"} if layout.user else {}
    renamed = ", ".join(f"{source} as {quote_name(field.header)}" for field, source in sources.items())
    line = quote_name(line_column(_fields(layout, labelled=True)))
    db.execute(f"""
        create or replace temp table {_RAW} as
        select {renamed}, impression_key as {line} from ({select_files([shard], {})});
        create or replace temp view {quote_name(into)} as {typed_rows(layout, labelled=True).text}
    """)


def typed_rows(layout: LogLayout, *, labelled: bool) -> Query:
    line = line_column(_fields(layout, labelled))
    return query("clicks/logs/typed_rows", layout=layout, labelled=labelled, line=line, source=_RAW)


def _read(
    db: DuckDBPyConnection, path: Path, layout: LogLayout, options: ReadOptions, into: str, *, labelled: bool
) -> ReadReport:
    reading = read_table(db, path, _fields(layout, labelled), into=_RAW, options=options)
    db.execute(f"create or replace temp view {quote_name(into)} as {typed_rows(layout, labelled=labelled).text}")
    _refuse_huge_cells(db, path, layout, into)
    return reading


def _fields(layout: LogLayout, labelled: bool) -> list[Field]:
    label = [Field(layout.label.header, "flag")] if labelled else []
    # Older logs may lack a column that was added later; the checks tell that from one that vanished.
    texts = [
        Field(field.header, required=not labelled, blank_ok=True, person=field == layout.user) for field in layout.texts
    ]
    return [Field(layout.time.header, "time"), *label, *texts]


def _refuse_huge_cells(db: DuckDBPyConnection, path: Path, layout: LogLayout, rows: str) -> None:
    for field in filter(lambda each: each.separator, layout.fields):
        too_many = f"len(string_split({field.column}, {quote_value(field.separator)})) > {MAX_VALUES_IN_CELL}"
        [(line,)] = db.execute(f"select min(line) from {quote_name(rows)} where {too_many}").fetchall()
        if line is not None:
            raise UserError(
                f"{path}, line {line}: '{field.header}' holds more than {MAX_VALUES_IN_CELL:,} values. "
                "Shorten the cell, or take the field out of multi_valued."
            )
