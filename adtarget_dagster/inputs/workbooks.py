"""Excel workbooks as rows of text."""

import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.rows import Row

MAX_UNPACKED_BYTES = 1_000_000_000


def read_sheets(path: Path) -> Iterator[tuple[str, list[Row]]]:
    """Each visible sheet that is not empty, by name. Lines are Excel's row numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _refuse_if_huge(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible != SheetVisibleEnum.Visible:
                    continue
                if rows := book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False):
                    yield sheet.name, [Row(line, list(map(_text, row))) for line, row in enumerate(rows, 1)]
    except (CalamineError, zipfile.BadZipFile):
        raise UserError(
            f"{path} is a zip archive, or a workbook that is damaged or has a password. Unpack it, or save it as CSV."
        ) from None


def _refuse_if_huge(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(f"{path} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV.")


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # Excel keeps 15 digits. Longer numbers are written as it shows them, so that they cannot pass for ids.
        return str(int(value)) if abs(value) < 1e15 else f"{value:.14E}"
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)
