"""A log file, turned into rows of the stored schema."""

import re
from dataclasses import replace
from datetime import date
from itertools import compress
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.hive import partitioned_fields
from adtarget_dagster.clicks.logs.index import IndexEntry
from adtarget_dagster.clicks.logs.layout import DECIMAL_ID, LogLayout
from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.casts import NO, YES
from adtarget_dagster.inputs.fields import Field, ReadOptions, ReadReport, line_column
from adtarget_dagster.inputs.sources import tidy
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.inputs.times import time_sql
from adtarget_dagster.warehouse.engine import create_view, sql_paths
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
    """Make the view `into`, in the stored schema without `clicked`. A row's impression_key is its line."""
    report = _read(db, path, layout, options, "unlabelled_rows", labelled=False)
    create_view(db, into, "select * rename line as impression_key from unlabelled_rows")
    return report


def read_stored(
    db: DuckDBPyConnection, entry: IndexEntry, folder: Path, layout: LogLayout, options: ReadOptions, *, into: str
) -> None:
    """As `read_labelled`, from a shard that other settings may have made, and the keys of its clicks if it has such."""
    given = {
        "file": sql_paths([folder / entry.original]),
        "clicks": entry.clicks and sql_paths([folder / entry.clicks]),
        "columns": entry.columns,
        "zones": entry.timezone not in (None, options.timezone) and (entry.timezone, options.timezone),
        "plain_id": plain_id,
        "is_erased": is_erased(options.erased),
    }
    rows = query("clicks/logs/stored_rows", layout=layout, **given)
    create_view(db, into, rows)


def read_clicks(
    db: DuckDBPyConnection, path: Path, layout: LogLayout, options: ReadOptions
) -> tuple[ReadReport, Query, tuple[date | None, date | None]]:
    """Read a file of clicks, which needs only the key. Gives the query for its keys, and its first and last day."""
    time, label = Field(layout.time.header, "time", required=False), Field(layout.label.header, "flag", required=False)
    user = [Field(layout.user.header, required=False, person=True)] if layout.user else []
    report = read_table(db, path, [time, label, *user, *_key_fields(layout)], into=_RAW, options=options)
    day = f"cast({quote_name(time.name)} as date)"
    [days] = db.execute(f"select min({day}), max({day}) from {_RAW}").fetchall()
    return report, query("clicks/logs/click_keys", source=_RAW, join_key=_join_key(layout), label=label.name), days


def stored_value(value: object) -> str:
    """A field's value as the logs' tables hold it."""
    text = tidy(str(value))
    return text.partition(".")[0] if "." in text and re.fullmatch(DECIMAL_ID, text, re.ASCII) else text


def plain_id(column: str) -> str:
    """`stored_value` in SQL."""
    return f"case when {_has_decimals(column)} then split_part({column}, '.', 1) else {column} end"


def is_erased(erased: ErasedUsers | None) -> str:
    """SQL for whether a shard's row is an erased user's. Format 1 stored ids with their decimals."""
    return f"({erased.holds('user_id')} or {erased.holds(plain_id('user_id'))})" if erased else "false"


def _has_decimals(column: str) -> str:
    return f"case when contains({column}, '.') then regexp_full_match({column}, '{DECIMAL_ID}') end"  # AND runs both


def _drop_decimals(db: DuckDBPyConnection, layout: LogLayout, options: ReadOptions) -> int:
    """Make each 11.0 an 11, and return how many rows that showed to be erased users'."""
    erased, columns = 0, [quote_name(field.header) for field in layout.texts]
    tests = ", ".join(f"bool_or({_has_decimals(column)})" for column in columns)
    for column in compress(columns, db.execute(f"select {tests} from {_RAW}").fetchall()[0] if columns else ()):
        db.execute(f"update {_RAW} set {column} = {plain_id(column)} where {_has_decimals(column)}")
        if layout.user and column == columns[0] and options.erased:
            [(erased,)] = db.execute(f"delete from {_RAW} where {options.erased.holds(column)}").fetchall()
    return erased


def _read(
    db: DuckDBPyConnection, path: Path, layout: LogLayout, options: ReadOptions, into: str, *, labelled: bool
) -> ReadReport:
    in_folders = partitioned_fields(path, layout, options)
    fields = [replace(each, required=False) if each.name in in_folders else each for each in _fields(layout, labelled)]
    report = read_table(db, path, fields, into=_RAW, options=options)
    for field in fields:
        if field.name in in_folders and field.name not in report.found:  # the file's own column comes first
            value = _folder_value(db, path, field, in_folders[field.name], options)
            db.execute(f"update {_RAW} set {quote_name(field.name)} = {quote_value(value)}")
            report = replace(report, positions={**report.positions, field.name: len(report.header)})
    erased = _drop_decimals(db, layout, options) if report.may_have_points or in_folders else 0
    given = {"labelled": labelled, "line": line_column(fields), "join_key": labelled and _join_key(layout)}
    rows = query("clicks/logs/typed_rows", layout=layout, source=_RAW, **given)
    create_view(db, into, rows)
    _refuse_huge_cells(db, path, layout, into)
    return replace(report, kept=report.kept - erased, erased=report.erased + erased)


def _fields(layout: LogLayout, labelled: bool) -> list[Field]:
    label = [Field(layout.label.header, "flag", required=not layout.has_click_files)] if labelled else []
    # Older logs may lack a column that was added later; the checks tell that from one that vanished.
    texts = [
        Field(field.header, required=not labelled, blank_ok=True, person=field == layout.user) for field in layout.texts
    ]
    return [Field(layout.time.header, "time"), *label, *texts, *(_key_fields(layout) if labelled else [])]


def _key_fields(layout: LogLayout) -> list[Field]:
    return [Field(name, "time" if name == layout.time.header else "text", blank_ok=True) for name in layout.key]


def _join_key(layout: LogLayout) -> str | None:
    """SQL for a hash of the key, since a key may hold a user's id. It is empty if any part is blank."""
    parts = " || chr(31) || ".join(plain_id(f"cast({quote_name(name)} as varchar)") for name in layout.key)
    return f"coalesce(left(md5({parts}), 20), '')" if layout.key else None


def _folder_value(db: DuckDBPyConnection, path: Path, field: Field, text: str, options: ReadOptions) -> object:
    if field.kind == "time":
        parsed = time_sql("cell", options.timezone, options.time_format)
        [(time,)] = db.execute(f"select {parsed} from (select {quote_value(text)} as cell)").fetchall()
        if time is None:
            raise UserError(
                f"{path}: its folder gives '{field.name}' no readable time. Set time_format under [clicks]."
            )
        return time
    if field.kind == "flag" and text.lower() not in (*YES, *NO):
        raise UserError(f"{path}: its folder gives '{field.name}' a value that is not 0/1, true/false or yes/no.")
    return text.lower() in YES if field.kind == "flag" else text.strip() or None


def _refuse_huge_cells(db: DuckDBPyConnection, path: Path, layout: LogLayout, rows: str) -> None:
    for field in filter(lambda each: each.separator, layout.fields):
        too_many = f"len(string_split({field.column}, {quote_value(field.separator)})) > {MAX_VALUES_IN_CELL}"
        [(line,)] = db.execute(f"select min(line) from {quote_name(rows)} where {too_many}").fetchall()
        if line is not None:
            raise UserError(
                f"{path}, line {line}: '{field.header}' holds more than {MAX_VALUES_IN_CELL:,} values. "
                "Shorten the cell, or take the field out of multi_valued."
            )
