"""Any input file as SQL that gives its cells as text.

DuckDB reads a regular UTF-8 file in place. Anything else is first copied, row by row, into one that is regular.
"""

import csv
import re
import tempfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs import files
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.headers import locate
from adtarget_dagster.inputs.layout import TableLayout, find_delimiter, find_layout, names_found, sample_lines, split
from adtarget_dagster.inputs.rows import KeyPath, Row, json_columns, json_rows
from adtarget_dagster.inputs.workbooks import read_sheets
from adtarget_dagster.warehouse.engine import sql_paths
from adtarget_dagster.warehouse.sql import quote_name, quote_value

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_COLUMNS = 5_000
_GUARDED = r"""^(?:="([^"]*)"|'([-+(\d][-+(). \d]*))$"""


@dataclass(frozen=True)
class Source:
    """One way to read a file."""

    layout: TableLayout
    rows: str
    """SQL for a table with a text column c0, c1... for each column of the file."""
    expected: int
    """How many lines the rows must cover, counted without DuckDB's parser."""
    skipped: int = 0
    delimiter: str = ","
    line: str | None = None
    """SQL for a row's line, unless the rows simply follow one another."""
    span: str = "1"
    """SQL for how many of the expected lines a row covers."""
    fault: str = "null"
    """SQL for why a row's cells cannot be trusted."""
    may_be_padded: bool = True
    may_have_points: bool = True

    def cell(self, position: int) -> str:
        """SQL for a cell, trimmed and with plain spaces for no-break ones, or NULL if it is blank."""
        cell = f"c{position}"
        if not self.may_be_padded:
            return cell
        # A tab at the end, ="00123" and '00123 are how exporters keep a spreadsheet from dropping an id's digits.
        untidy = [f"{cell} < '!'", f"suffix({cell}, ' ')", f"suffix({cell}, '\t')", f"suffix({cell}, chr(0))"]
        untidy += [f"prefix({cell}, {quote_value(guard)})" for guard in ('="', "'")]
        untidy += [f"contains({cell}, '{space}')" for space in files.NO_BREAK_SPACES]
        spaced = f"regexp_replace({cell}, '[{files.NO_BREAK_SPACES}]', ' ', 'g')"
        tidied = rf"regexp_replace(trim(trim({spaced}, ' ' || chr(9) || chr(0))), {quote_value(_GUARDED)}, '\1\2')"
        return f"case when {' or '.join(untidy)} then nullif({tidied}, '') else {cell} end"


def tidy(cell: str) -> str:
    """`Source.cell` for one text."""
    if not cell.isascii():
        cell = re.sub(f"[{files.NO_BREAK_SPACES}]", " ", cell)
    cell = cell.strip(" \t\0")
    return re.sub(_GUARDED, r"\1\2", cell, flags=re.ASCII) if cell.startswith(("=", "'")) else cell


def sources(
    db: "DuckDBPyConnection", path: Path, fields: Sequence[Field], options: ReadOptions
) -> Generator[Source, None, None]:
    """The ways to read a file, fastest first."""
    match files.format_of(path):
        case "parquet":
            yield _parquet(db, path, fields, options)
        case "workbook":
            records = sheet_with(path, fields, options)
            yield from _copied(records, find_layout(path, records, fields, options), options)
        case "json_lines":
            yield from _json_lines(path, fields, options)
        case "delimited":
            yield from _delimited(path, fields, options)


def parquet_sql(path: Path) -> str:
    return f"read_parquet({sql_paths([path])}, hive_partitioning = false)"


def parquet_columns(db: "DuckDBPyConnection", path: Path) -> dict[str, str]:
    """Each column's name, such as `user.id` inside a struct, and SQL for it as the text that a CSV file would hold."""
    table = db.sql(f"from {parquet_sql(path)}")
    return dict(_as_text(zip(table.columns, table.types, strict=True), "", ""))


def _as_text(columns: Iterable[tuple[str, Any]], name_above: str, sql_above: str) -> Iterator[tuple[str, str]]:
    for name, kind in columns:
        sql = f"struct_extract({sql_above}, {quote_value(name)})" if sql_above else quote_name(name)
        match kind.id:
            case "struct":
                yield from _as_text(kind.children, f"{name_above}{name}.", sql)
            case "double" | "float" | "decimal":  # pandas turns whole numbers into doubles as soon as one is missing
                yield name_above + name, rf"nullif(regexp_replace(cast({sql} as varchar), '\.0+$', ''), 'nan')"
            case "list":
                yield name_above + name, f"array_to_string({sql}, ',')"
            case _:
                yield name_above + name, f"cast({sql} as varchar)"


def _parquet(db: "DuckDBPyConnection", path: Path, fields: Sequence[Field], options: ReadOptions) -> Source:
    columns = parquet_columns(db, path)
    layout = TableLayout(list(columns), locate(path, list(columns), fields, options.columns), 0, 1, [])
    rows = _select_cells(parquet_sql(path), list(columns.values()), layout.used(options))
    sample = [Row(0, [cell or "" for cell in row]) for row in db.execute(f"from {rows} limit 500").fetchall()]
    [(expected,)] = db.execute(f"select num_rows from parquet_file_metadata({sql_paths([path])})").fetchall()
    return Source(replace(layout, sample=sample), rows, expected)


def sheet_with(path: Path, fields: Sequence[Field], options: ReadOptions) -> list[Row]:
    sheets = dict(read_sheets(path))
    found = {name: names_found(records, fields, options) for name, records in sheets.items()}
    best = [name for name in sheets if found[name] == max(found.values())]
    if len(best) > 1 and found[best[0]]:
        raise UserError(f"{path}: the sheets {', '.join(best)} all have the columns. Hide or remove all but one.")
    return sheets[best[0]] if best else []


def _json_lines(path: Path, fields: Sequence[Field], options: ReadOptions) -> Generator[Source, None, None]:
    scan = files.scan_file(path, options.encoding)
    lines = sample_lines(path, scan.encoding)
    columns = json_columns(lines)
    if options.keep_unused or names_found([Row(0, list(columns))], fields, options) < len(fields):
        with files.open_text(path, scan.encoding) as text:  # the others may appear further on
            columns = json_columns(files.read_lines(text, path))
    header = list(columns)
    _refuse_if_wide(path, header)
    layout = TableLayout(header, locate(path, header, fields, options.columns), 0, 1, list(json_rows(lines, columns)))
    if scan.is_utf8:
        rows, blank = _read_json(path, list(columns.values()), layout.used(options)), scan.trailing_blank_lines
        yield Source(layout, rows, scan.lines - blank, blank)
    with files.open_text(path, scan.encoding) as text:
        yield from _copied(json_rows(files.read_lines(text, path), columns), layout, options)


def _read_json(path: Path, columns: Sequence[KeyPath], used: Sequence[int]) -> str:
    kinds = {columns[position][0]: "json" if columns[position][1:] else "varchar" for position in used}
    types = ", ".join(f"{quote_value(key)}: '{kind}'" for key, kind in kinds.items())
    objects = f"read_json({_file(path)}, format = 'newline_delimited', columns = {{{types}}})"
    cells = []
    for key, *inner in columns:
        pointer = "".join("/" + each.replace("~", "~0").replace("/", "~1") for each in inner)
        cells.append(f"({quote_name(key)} ->> {quote_value(pointer)})" if inner else quote_name(key))
    return _select_cells(objects, cells, used)


def _select_cells(table: str, cells: Sequence[str], used: Sequence[int]) -> str:
    """Columns that no field uses are never read."""
    read = (f"{sql if number in used else 'cast(null as varchar)'} as c{number}" for number, sql in enumerate(cells))
    return f"(select {', '.join(read)} from {table})"


def _delimited(path: Path, fields: Sequence[Field], options: ReadOptions) -> Generator[Source, None, None]:
    scan = files.scan_file(path, options.encoding)
    lines = sample_lines(path, scan.encoding)
    delimiter = find_delimiter(lines, fields, options)
    layout = find_layout(path, list(split(lines, delimiter)), fields, options)
    _refuse_if_wide(path, layout.header)
    if scan.is_utf8 and layout.sample and not scan.ends_in_fence:
        yield _in_place(path, scan, layout, delimiter)
    with files.open_text(path, scan.encoding) as text:
        yield from _copied(split(files.read_lines(text, path), delimiter), layout, options, delimiter)


def _in_place(path: Path, scan: files.FileScan, layout: TableLayout, delimiter: str) -> Source:
    cells = [f"c{position}" for position in range(len(layout.header))]
    above = layout.first_line - 1
    rows = _read_csv(path, cells, delimiter, skip=above)
    expected = scan.lines - above - scan.trailing_blank_lines
    skipped = layout.titles + scan.trailing_blank_lines
    padded = scan.may_be_padded or (scan.has_tabs and (scan.has_quotes or delimiter != "\t"))
    source = Source(layout, rows, expected, skipped, delimiter, may_be_padded=padded, may_have_points=scan.has_points)
    if not any("\n" in cell for record in layout.sample for cell in record.cells):
        return source
    text = f"concat({', '.join(cells)})"
    span = f"1 + strlen({text}) - strlen(replace({text}, chr(10), ''))"
    line = f"{layout.first_line} + sum({span}) over (rows unbounded preceding) - ({span})"
    return replace(source, line=line, span=span)


def _copied(
    records: Iterable[Row], layout: TableLayout, options: ReadOptions, delimiter: str = ","
) -> Generator[Source, None, None]:
    width = len(layout.header)
    may_be_short = _drops_trailing_blanks(layout)
    if options.scratch:
        options.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="reading-", dir=options.scratch) as folder:
        copy, count = Path(folder, "rows.csv"), 0
        with copy.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            writer = csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n")
            stream.write("\n")  # DuckDB expects every row to end like the first line, even one inside a cell
            for line, cells, fault in records:
                if line < layout.first_line:
                    continue
                if len(cells) != width:
                    if any(map(str.strip, cells[width:])) or (len(cells) < width and not may_be_short):
                        fault = fault or f"it has {len(cells)} cells where the header has {width}"
                    last = delimiter.join(cells[width - 1 :]) if fault else "".join(cells[width - 1 : width])
                    cells = [*islice([*cells, *[""] * width], width - 1), last]
                writer.writerow((line, fault, *cells))
                count += 1
        rows = _read_csv(copy, ["line", "fault", *(f"c{position}" for position in range(width))], ",", skip=1)
        yield Source(layout, rows, count, layout.titles, delimiter, line="line", fault="fault")


def _drops_trailing_blanks(layout: TableLayout) -> bool:
    """Some writers end a row at its last value. From any other, a short row has been cut off."""
    rows = [record.cells for record in layout.sample if any(record.cells)]
    short = sum(len(cells) < len(layout.header) for cells in rows)
    return short > len(rows) / 10 and all(cells[-1] for cells in rows)


def _refuse_if_wide(path: Path, header: Sequence[str]) -> None:
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{path} has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}. Export fewer.")


def _read_csv(path: Path, columns: Sequence[str], delimiter: str, skip: int = 0) -> str:
    """Nothing is left for DuckDB to guess, since its guesses drop rows and digits."""
    types = ", ".join(f"{column}: 'varchar'" for column in columns)
    dialect = f"""delim = {quote_value(delimiter)}, quote = '"', escape = '"', max_line_size = {files.MAX_ROW_BYTES}"""
    layout = f"header = false, skip = {skip}, columns = {{{types}}}"
    return f"read_csv({_file(path)}, auto_detect = false, strict_mode = true, {dialect}, {layout})"


def _file(path: Path) -> str:
    compression = "gzip" if files.is_gzip(path) else "uncompressed"
    return f"{sql_paths([path])}, compression = '{compression}', hive_partitioning = false"
