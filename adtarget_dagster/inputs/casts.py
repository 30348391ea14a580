"""From a column of text to a typed field, and what can be wrong with a cell."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs import numbers, times
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.sources import Source, tidy
from adtarget_dagster.warehouse.sql import query, quote_value

YES = ("1", "true", "yes", "y", "t", "1.0", "1,0", "1.00", "1,00", "wahr", "vrai", "verdadero", "ja", "oui", "sí")
NO = ("0", "false", "no", "n", "f", "0.0", "0,0", "0.00", "0,00", "falsch", "faux", "falso", "nein", "non")

_MARKED = "[0-9][.,]|[.,][0-9]"
_LONGEST_NUMBER = 39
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
    db: DuckDBPyConnection, path: Path, source: Source, fields: Sequence[Field], options: ReadOptions, *, sure: bool
) -> list[Cast]:
    """A cast for each field. The value of the nth is called vn.

    Unless they must be `sure`, decimal marks are told from the first rows. A later cell that could change the
    answer is then a problem, so casts that meet no problem are the same as the sure ones.
    """
    casts = []
    for index, field in enumerate(fields):
        position = source.layout.positions.get(field.name)
        if position is None:
            casts.append(Cast(f"cast(null as {_TYPES[field.kind]})", []))
            continue
        header, cell = source.layout.header[position].strip() or field.name, f"c{position}"
        column = _Column(db, source, position, where=f"{path}, column '{header}',")
        problems = _problems(field, header, cell, f"v{index}")
        match field.kind:
            case "text":
                value = cell
            case "flag":
                value = f"""case when {cell} = '0' then false when {cell} = '1' then true
                    when lower({cell}) in ({quote_value(NO)}) then false
                    when lower({cell}) in ({quote_value(YES)}) then true end"""
            case "integer" | "number":
                whole = field.kind == "integer"
                if not (mark := column.decimal_mark(whole=whole, sure=sure)):
                    problems.append((_has_mark(cell), f"'{header}' has a decimal mark where none was seen"))
                value = numbers.number_sql(cell, mark or ".", whole=whole)
            case "time":
                if options.time_format:
                    _check_time_format(db, options.time_format)
                order = None if options.time_format else column.date_order()
                value = times.time_sql(cell, options.timezone, options.time_format, order)
        casts.append(Cast(value, problems))
    return casts


@dataclass(frozen=True)
class _Column:
    """How a column of a file is written."""

    db: DuckDBPyConnection
    source: Source
    position: int
    where: str  # for errors

    def decimal_mark(self, *, whole: bool, sure: bool) -> numbers.Mark | None:
        """None if no cell has a point or a comma beside a digit."""
        if not sure:
            examples = [cell for cell in self._sample() if re.search(_MARKED, cell) and len(cell) <= _LONGEST_NUMBER]
            with suppress(UserError):
                return numbers.decimal_mark(examples) if examples else None
        shapes = query("inputs/number_shapes", cells=self._cells(), has_mark=_has_mark("cell"))
        examples = [text for (text,) in self.db.execute(shapes.text).fetchall()]
        usual: numbers.Mark | None = None if self.source.delimiter == ";" else "."
        return numbers.decimal_mark(examples, where=self.where, whole=whole, usual=usual) if examples else None

    def date_order(self) -> str | None:
        """None unless the dates end in their year."""
        if not times.has_year_last(self._sample()):
            return None
        dates = self.db.execute(times.year_last_dates_sql("cell", self._cells())).fetchall()
        return times.date_order((date for (date,) in dates), self.where)

    def _sample(self) -> list[str]:
        rows = (row for row in self.source.layout.sample if not row.fault and self.position < len(row.cells))
        return [tidy(row.cells[self.position]) for row in rows]

    def _cells(self) -> str:
        return f"(select {self.source.cell(self.position)} as cell from {self.source.rows})"


def _has_mark(cell: str) -> str:
    """The plain searches spare whole numbers the pattern."""
    return f"""case when contains({cell}, '.') or contains({cell}, ',')
        then regexp_matches({cell}, '{_MARKED}') and length({cell}) <= {_LONGEST_NUMBER} end"""


def _problems(field: Field, header: str, cell: str, value: str) -> list[tuple[str, str]]:
    problems = [] if field.may_be_blank else [(f"{cell} is null", f"'{header}' is blank")]
    if field.kind != "text":
        blanks = numbers.BLANKS + (times.INFINITE if field.kind == "time" else ())
        excused = f" and lower({cell}) not in ({quote_value(blanks)})" if field.may_be_blank else ""
        problems.append((f"{value} is null{excused}", f"'{header}' is not {_EXPECTED[field.kind]}"))
    elif field.person:
        rounded = numbers.is_rounded_sql(cell)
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
