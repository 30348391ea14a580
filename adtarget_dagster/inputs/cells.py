"""A file as a raw grid of text, for layouts that are not one header over rows."""

from collections.abc import Generator, Iterator
from itertools import chain, islice
from pathlib import Path

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs import files
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.inputs.layout import find_delimiter, sample_lines, split
from adtarget_dagster.inputs.rows import STRAY_BYTES, Row, json_columns, json_rows
from adtarget_dagster.inputs.sources import parquet_columns, parquet_sql
from adtarget_dagster.inputs.workbooks import read_sheets
from adtarget_dagster.warehouse.engine import connect

MAX_CELLS = 50_000_000

_PLAIN_SPACES = str.maketrans(dict.fromkeys(files.NO_BREAK_SPACES, " "))


def read_cells(path: Path, encoding: str | None = None) -> list[list[str]]:
    """Every row, blank ones too, trimmed and padded to one width. A workbook gives its first sheet."""
    rows, width = [], 0
    seen: dict[str, str] = {}  # answers repeat, so sharing their strings saves most of the memory
    for cells in iter_cells(path, encoding):
        rows.append(list(map(seen.setdefault, cells, cells)))
        width = max(width, len(cells))
        if len(rows) * width > MAX_CELLS:
            raise UserError(f"{path} has over {MAX_CELLS:,} cells. Export fewer rows or columns.")
    for row in rows:
        row += [""] * (width - len(row))
    return rows


def iter_cells(path: Path, encoding: str | None = None) -> Iterator[list[str]]:
    """The rows one at a time, trimmed but not padded. A few stray bytes become U+FFFD."""
    spoiled = 0
    for count, (line, cells, fault) in enumerate(iter_records(Path(path), encoding)):
        if fault == STRAY_BYTES:
            if (spoiled := spoiled + 1) > 10 + count / 100:
                raise files.wrong_encoding(path, encoding or "consistently encoded")
            cells = [files.UNDECODABLE.sub("\ufffd", cell) for cell in cells]
        elif fault:
            raise UserError(f"{path}, line {line}, cannot be read: {fault}. Mend or remove it.")
        text = "".join(cells)
        if not text.isascii() and any(space in text for space in files.NO_BREAK_SPACES):
            cells = [cell.translate(_PLAIN_SPACES) for cell in cells]
        yield list(map(str.strip, cells))


def iter_records(path: Path, encoding: str | None = None, key_lines: int | None = None) -> Generator[Row, None, None]:
    """The rows as they are, faults and all. Parquet's and JSON's names come first, as a header.

    `key_lines` limits how far JSON's keys are looked for.
    """
    kind = files.format_of(path)
    if kind == "workbook":
        yield from chain.from_iterable(rows for _, rows in islice(read_sheets(path), 1))
    elif kind == "parquet":
        yield from _parquet_rows(path)
    else:
        encoding = encoding or files.find_encoding(path)
        with files.open_text(path, encoding) as text:
            if kind == "json_lines":
                columns = json_columns(islice(files.read_lines(text, path), key_lines))
                text.seek(0)
                yield Row(0, list(columns))
                yield from json_rows(files.read_lines(text, path), columns)
            else:
                delimiter = find_delimiter(sample_lines(path, encoding), (), ReadOptions())
                yield from split(files.read_lines(text, path), delimiter)


def _parquet_rows(path: Path) -> Iterator[Row]:
    import duckdb

    try:
        with connect() as db:
            columns = parquet_columns(db, path)
            yield Row(0, list(columns))
            cells = ", ".join(f"coalesce({text}, '')" for text in columns.values())
            db.execute(f"select {cells} from {parquet_sql(path)}")
            for line, row in enumerate(chain.from_iterable(iter(lambda: db.fetchmany(2048), [])), 1):
                yield Row(line, list(row))
    except (duckdb.InvalidInputException, duckdb.IOException):
        raise UserError(f"{path} is a damaged or unfinished Parquet file. Copy it again.") from None
