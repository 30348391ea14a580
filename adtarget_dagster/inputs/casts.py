"""From a column of text to a typed field, and what can be wrong with a cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs import numbers, times
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.sources import Source
from adtarget_dagster.warehouse.sql import query, quote_value

YES = ("1", "true", "yes", "y", "t", "1.0", "1,0", "1.00", "1,00", "wahr", "vrai", "verdadero", "ja", "oui", "sí")
NO = ("0", "false", "no", "n", "f", "0.0", "0,0", "0.00", "0,00", "falsch", "faux", "falso", "nein", "non")

_TYPES = {"text": "varchar", "integer": "bigint", "number": "double", "flag": "boolean", "time": "timestamp"}
_EXPECTED = {
    "integer": "a whole number",
    "number": "a number",
    "flag": "0/1, true/false or yes/no",
    "time": "a time (for forms other than ISO and epoch, check time_format in adtarget.toml)",
}


@dataclass(frozen=True)
class Cast:
    """SQL over a source's trimmed cells."""

    value: str
    problems: list[tuple[str, str]]
    """A condition, which may use the value by its given name, and the reason to set the row aside."""


def plan_casts(
    db: DuckDBPyConnection, path: Path, source: Source, fields: Sequence[Field], options: ReadOptions
) -> list[Cast]:
    """A cast for each field. The value of the nth is called vn."""
    casts = []
    for index, field in enumerate(fields):
        position = source.layout.positions.get(field.name)
        if position is None:
            casts.append(Cast(f"cast(null as {_TYPES[field.kind]})", []))
            continue
        header = source.layout.header[position].strip() or field.name
        value = _value(db, f"{path}, column '{header}',", source, field, position, options)
        casts.append(Cast(value, _problems(field, header, f"c{position}", f"v{index}")))
    return casts


def _value(
    db: DuckDBPyConnection, where: str, source: Source, field: Field, position: int, options: ReadOptions
) -> str:
    cell = f"c{position}"
    cells = f"(select {source.cell(position)} as cell from {source.rows})"
    match field.kind:
        case "text":
            return cell
        case "flag":
            return f"""case when {cell} = '0' then false when {cell} = '1' then true
                when lower({cell}) in ({quote_value(NO)}) then false
                when lower({cell}) in ({quote_value(YES)}) then true end"""
        case "integer" | "number":
            examples = [text for (text,) in db.execute(query("inputs/number_shapes", cells=cells).text).fetchall()]
            whole = field.kind == "integer"
            usual: numbers.Mark | None = None if source.delimiter == ";" else "."
            mark = numbers.decimal_mark(examples, where=where, whole=whole, usual=usual)
            return numbers.number_sql(cell, mark, whole=whole)
        case "time":
            order = None
            sample = (record.cells[position] for record in source.layout.sample if position < len(record.cells))
            if options.time_format:
                _check_time_format(db, options.time_format)
            elif times.has_year_last(sample):
                dates = db.execute(times.year_last_dates_sql("cell", cells)).fetchall()
                order = times.date_order((date for (date,) in dates), where)
            return times.time_sql(cell, options.timezone, options.time_format, order)


def _problems(field: Field, header: str, cell: str, value: str) -> list[tuple[str, str]]:
    problems = [] if field.may_be_blank else [(f"{cell} is null", f"'{header}' is blank")]
    if field.kind != "text":
        excused = f" and lower({cell}) not in ({quote_value(numbers.BLANKS)})" if field.may_be_blank else ""
        problems.append((f"{value} is null{excused}", f"'{header}' is not {_EXPECTED[field.kind]}"))
    elif field.person:
        rounded = rf"contains({cell}, '+') and regexp_full_match({cell}, '\d([.,]\d+)?[eE]\+\d\d')"
        problems.append((rounded, f"'{header}' is an id that a spreadsheet has rounded; export it as text"))
    return problems


def _check_time_format(db: DuckDBPyConnection, time_format: str) -> None:
    pattern = times.strptime_pattern(time_format)
    try:
        db.execute(f"select try_strptime('', {quote_value(pattern)})")
    except duckdb.Error:
        pattern = ""
    if "%y" not in pattern.lower():
        raise UserError(
            f"time_format '{time_format}' does not describe a date. "
            'Write it like "YYMMDDHH", "DD/MM/YYYY HH:MM:SS" or "%d/%m/%Y %H:%M".'
        )
