"""Taking erased users out of fetched files. Their rows are left blank, so that the others keep their line numbers."""

import csv
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.inputs import files, graphs
from adtarget_dagster.inputs.cells import iter_records
from adtarget_dagster.inputs.fields import Field, ReadOptions, line_column
from adtarget_dagster.inputs.sources import sheet_with
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.remote.people import fields_of
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.remote import RemoteInput
from adtarget_dagster.warehouse.engine import connect, duckdb_config, sql_paths
from adtarget_dagster.warehouse.files import replacing
from adtarget_dagster.warehouse.sql import query, quote_name, quote_value

_ROWS = "fetched_rows"


def erase_from_files(paths: Sequence[Path], remote: RemoteInput, settings: Settings, erased: ErasedUsers) -> None:
    """Rewrite those of an input's files that name an erased user. Raises UserError if one cannot be read."""
    if not (described := fields_of(remote.key, remote.path, settings)):
        return
    section, fields = described
    options = ReadOptions(section.columns, section.encoding, max_set_aside=1, erased=erased, keep_unused=True)
    options = replace(options, header_optional=remote.key == "edges")
    with connect(duckdb_config(settings.compute)) as db:
        db.execute(f"set temp_directory = {quote_value(paths[0].with_name('.spill'))}")
        for path in filter(lambda each: each.stat().st_size, paths):
            if graphs.is_graph_file(path):
                graphs.remove_nodes(path, erased.__contains__)
            elif lines := _erased_lines(db, path, fields, options, erased, remote.key):
                with replacing(path) as draft:
                    _write_without(db, path, set(lines), draft, fields, options)
                    draft.chmod(0o600)


def _erased_lines(
    db: DuckDBPyConnection,
    path: Path,
    fields: Sequence[Field],
    options: ReadOptions,
    erased: ErasedUsers,
    key: str,
) -> list[int]:
    if not fields:  # such as a survey, which may have asked for an address
        rows = iter_records(path, options.encoding)
        return [row.line for row in rows if any("@" in cell and cell.strip().lower() in erased for cell in row.cells)]
    as_text = [replace(field, kind="text", blank_ok=True, person=False) for field in fields]
    report = read_table(db, path, as_text, into=_ROWS, options=replace(options, scratch=path.parent))
    line = line_column(fields)
    ids = [quote_name(field.name) for field in fields if field.person]
    others = [name for name in map(quote_name, db.table(_ROWS).columns) if name not in (*ids, quote_name(line))]
    found = query("remote/erased_lines", rows=_ROWS, line=line, ids=ids, others=others, erased=erased, key=key)
    lines = [number for (number,) in db.execute(found.text).fetchall()]
    return lines if key == "suppress" else [*lines, *report.erased_lines]


def _write_without(
    db: DuckDBPyConnection,
    path: Path,
    lines: Collection[int],
    draft: Path,
    fields: Sequence[Field],
    options: ReadOptions,
) -> None:
    match files.format_of(path):
        case "parquet":
            rows = query("remote/blanked_rows", file=sql_paths([path]), lines=sorted(lines))
            db.execute(f"copy ({rows.text}) to {quote_value(draft)} (format parquet)")
        case "workbook":  # it becomes CSV: formats are told by content
            with draft.open("w", encoding=options.encoding or "utf-8", newline="") as stream:
                sheet = sheet_with(path, fields, options)
                csv.writer(stream).writerows([] if row.line in lines else row.cells for row in sheet)
        case _:
            _write_text_without(path, lines, draft, files.scan_file(path, options.encoding).encoding)


def _write_text_without(path: Path, lines: Collection[int], draft: Path, encoding: str) -> None:
    starts = (row.line for row in iter_records(path, encoding) if row.line)
    next_start, is_erased = next(starts, 0), False
    with (
        files.open_text(path, encoding) as text,
        draft.open("w", encoding=encoding, errors="surrogateescape", newline="") as stream,
    ):
        for number, line in enumerate(text, 1):
            if number == next_start:  # else a quoted cell goes on
                next_start, is_erased = next(starts, 0), number in lines
            stream.write(line[len(line.rstrip("\r\n")) :] if is_erased else line)
