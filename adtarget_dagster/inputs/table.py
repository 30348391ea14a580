"""The one reader: a user's file in, a typed DuckDB table and an account of every row out."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.casts import Cast, plan_casts
from adtarget_dagster.inputs.fields import Field, ReadOptions, ReadReport, line_column
from adtarget_dagster.inputs.flagged import FlaggedRow, is_closing_total, looks_unlike_data, triage
from adtarget_dagster.inputs.sources import Source, sources
from adtarget_dagster.warehouse.engine import fetch_value
from adtarget_dagster.warehouse.sql import query, quote_name

_DEFAULTS = ReadOptions()
_STAGED = "_adtarget_reading"
_BOOKKEEPING = ("_adtarget_span", "_adtarget_problem", "_adtarget_cells")


def read_table(
    db: DuckDBPyConnection, path: Path, fields: Sequence[Field], *, into: str, options: ReadOptions = _DEFAULTS
) -> ReadReport:
    """Create the temporary table `into`, with the fields and `line`, in the file's order.

    Text is trimmed, and blank cells are NULL. Times are the wall clock in `options.timezone`.
    """
    path, fields = Path(path), _distinct(fields)
    complaint = "The rows that were parsed do not add up to its lines."
    try:
        with closing(sources(db, path, fields, options)) as ways, _in_file_order(db):
            for source in ways:
                try:
                    if _stage(db, path, source, fields, options) == source.expected:
                        return _keep_data(db, path, source, fields, into, options)
                except duckdb.InvalidInputException as error:
                    complaint = str(error)
    except (duckdb.InvalidInputException, duckdb.IOException) as error:
        complaint = str(error)
    finally:
        db.execute(f"drop table if exists {_STAGED}")
    raise UserError(f"{path} is damaged, unfinished or not a table. Export or copy it again.", private=complaint)


def _distinct(fields: Sequence[Field]) -> list[Field]:
    """One field for each name, as strict as the strictest use of it."""
    merged: dict[str, Field] = {}
    for field in fields:
        first = merged.setdefault(field.name.lower(), field)
        if (first.name, first.kind) != (field.name, field.kind):
            raise UserError(f"The column '{field.name}' is given two different roles in adtarget.toml. Remove one.")
        merged[field.name.lower()] = replace(
            first,
            required=first.required or field.required,
            blank_ok=first.may_be_blank and field.may_be_blank,
            person=first.person or field.person,
        )
    return list(merged.values())


@contextmanager
def _in_file_order(db: DuckDBPyConnection) -> Iterator[None]:
    before = fetch_value(db, "select current_setting('preserve_insertion_order')")
    db.execute("set preserve_insertion_order = true")
    try:
        yield
    finally:
        db.execute(f"set preserve_insertion_order = {before}")


def _stage(db: DuckDBPyConnection, path: Path, source: Source, fields: Sequence[Field], options: ReadOptions) -> int:
    """Cast every row, keeping the cells of those that need a second look. Returns the lines covered."""
    layout, line = source.layout, line_column(fields)

    def scan(casts: Sequence[Cast]) -> None:
        rows = query(
            "inputs/typed_rows",
            source=source,
            width=len(layout.header),
            used=layout.used(options),
            kept_unused=layout.unused if options.keep_unused else (),
            fields=fields,
            casts=casts,
            line=line,
            looks_unlike_data=looks_unlike_data(source, options),
        )
        db.execute(f"drop table if exists {_STAGED}; create temp table {_STAGED} as {rows.text}")

    scan(likely := plan_casts(db, path, source, fields, options, sure=False))
    has_problems = fetch_value(db, f"select count(_adtarget_problem) from {_STAGED}")
    if has_problems and (sure := plan_casts(db, path, source, fields, options, sure=True)) != likely:
        scan(sure)
    if source.line is None:
        # Numbering the rows afterwards leaves the scan parallel, which row_number() would not.
        db.execute(f"create or replace temp sequence {_STAGED}_lines start {layout.first_line}")
        db.execute(f"alter table {_STAGED} alter {quote_name(line)} type bigint using nextval('{_STAGED}_lines')")
        db.execute(f"drop sequence {_STAGED}_lines")
    return fetch_value(db, f"select coalesce(sum(_adtarget_span), 0) from {_STAGED}")


def _keep_data(
    db: DuckDBPyConnection, path: Path, source: Source, fields: Sequence[Field], into: str, options: ReadOptions
) -> ReadReport:
    """Take out the rows that are not data, cannot be read or belong to erased users, and count them."""
    layout, line = source.layout, quote_name(line_column(fields))
    staged = fetch_value(db, f"select count(*) from {_STAGED}")
    skipped = fetch_value(db, rf"delete from {_STAGED} where regexp_full_match(_adtarget_cells, '[\s\x1f]*')")
    for last in list(_flagged_rows(db, line, f"{line} = (select max({line}) from {_STAGED})")):
        if is_closing_total(db, last, staged - skipped, source, options):
            skipped += fetch_value(db, f"delete from {_STAGED} where {line} = {last.line}")
    outcome = triage(path, _flagged_rows(db, line), staged - skipped, source, options)
    cleared = f"select unnest(cast('{outcome.kept_lines}' as bigint[]))"
    db.execute(f"delete from {_STAGED} where _adtarget_cells is not null and {line} not in ({cleared})")
    erased_lines = outcome.erased_lines + _delete_erased(db, source, fields, line, options)
    kept = fetch_value(db, f"select count(*) from {_STAGED}")
    for column in _BOOKKEEPING:
        db.execute(f"alter table {_STAGED} drop column {column}")
    db.execute(f"drop table if exists temp.{quote_name(into)}; alter table {_STAGED} rename to {quote_name(into)}")
    return ReadReport(
        path=path,
        rows_in=staged + source.skipped,
        kept=kept,
        skipped=source.skipped + skipped + outcome.skipped,
        erased=len(erased_lines),
        erased_lines=erased_lines,
        set_aside=outcome.set_aside,
        header=tuple(map(str.strip, layout.header)),
        positions=layout.positions,
        first_rows=[row.cells for row in layout.sample[:10]],
        may_have_points=source.may_have_points,
    )


def _flagged_rows(db: DuckDBPyConnection, line: str, condition: str = "true") -> Iterator[FlaggedRow]:
    columns = f"{line}, _adtarget_problem, _adtarget_cells"
    db.execute(f"select {columns} from {_STAGED} where _adtarget_cells is not null and {condition}")
    while batch := db.fetchmany(2048):
        yield from (FlaggedRow(number, problem, cells.split("\x1f")) for number, problem, cells in batch)


def _delete_erased(
    db: DuckDBPyConnection, source: Source, fields: Sequence[Field], line: str, options: ReadOptions
) -> list[int]:
    people = [f"cast({quote_name(field.name)} as varchar)" for field in fields if field.person]
    if not (options.erased and people):
        return []
    # An id may have been erased as a file shows it, with a spreadsheet's apostrophe in front.
    people += [f"chr(39) || {person}" for person in people if source.may_be_padded]
    tests = " or ".join(map(options.erased.holds, people))
    return [number for (number,) in db.execute(f"delete from {_STAGED} where {tests} returning {line}").fetchall()]
