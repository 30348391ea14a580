"""Where the table is in a file: its delimiter, its header, and the rows above it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.files import open_text, read_lines, wrong_encoding
from adtarget_dagster.inputs.headers import locate, loose, names_of
from adtarget_dagster.inputs.rows import Row, delimited_rows, spaced_rows

DELIMITERS = (",", ";", "\t", "|", "^")
SPACES = " "
COMMENT_MARKS = ("#", "%")
MAX_TITLE_ROWS = 100

_COMMENT = re.compile(r"[#%]([\s#%]|$)")  # not #coffee or %C3%A9, which are ids
_PERSONAL = re.compile(r"\S+@\S+|\+?\d{7,}")
_SAMPLE_LINES = 500
_SAMPLE_CHARACTERS = 500_000


@dataclass(frozen=True)
class TableLayout:
    header: list[str]
    """Blank names if the file has no header."""
    positions: dict[str, int]
    titles: int
    """The number of rows above the header."""
    first_line: int
    """The line that the data starts on."""
    sample: list[Row]
    """The first rows of data."""

    @property
    def unused(self) -> list[int]:
        return [position for position in range(len(self.header)) if position not in self.positions.values()]

    def used(self, options: ReadOptions) -> list[int]:
        """The positions of the columns that are read."""
        return sorted({*self.positions.values(), *(self.unused if options.keep_unused else ())})


def sample_lines(path: Path, encoding: str) -> list[str]:
    lines, size = [], 0
    with open_text(path, encoding) as text:
        for line in islice(read_lines(text, path), _SAMPLE_LINES):
            lines.append(line)
            if (size := size + len(line)) > _SAMPLE_CHARACTERS:
                break
    if lines and "\0" in lines[0]:
        raise wrong_encoding(path, encoding)
    return lines


def split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    return spaced_rows(lines) if delimiter == SPACES else delimited_rows(lines, delimiter)


def find_delimiter(lines: Sequence[str], fields: Sequence[Field], options: ReadOptions) -> str:
    """The delimiter that shows most of the fields' names, or failing that, that splits most rows evenly."""

    def merit(delimiter: str) -> tuple[int, float, int]:
        records = list(islice(split(lines, delimiter), MAX_TITLE_ROWS + 1))
        rows = [record for record in records if any(record.cells) and not is_comment(record.cells, options)]
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and not row.fault)
        width, count = widths.most_common(1)[0] if widths else (1, 0)
        if count and len(rows[0].cells) == 1 and count < 0.9 * sum(len(row.cells) > 1 for row in rows):
            width, count = 1, 0  # not a title over a table, but one column of lists
        weight = 0.6 if delimiter == SPACES else 1  # names have spaces in them
        return names_found(rows, fields, options), weight * count, width

    text = "".join(lines)
    absent = [each for each in DELIMITERS if each not in text]  # they all split alike, so the first stands for them
    candidates = [each for each in DELIMITERS if each not in absent[1:]]
    return max([*candidates, SPACES] if options.header_optional else candidates, key=merit)


def names_found(records: Sequence[Row], fields: Sequence[Field], options: ReadOptions) -> int:
    return max(_names_in_each(records, fields, options), default=0)


def find_layout(path: Path, records: Sequence[Row], fields: Sequence[Field], options: ReadOptions) -> TableLayout:
    """Take the first row with most of the fields' names for the header."""
    rows = [record for record in records if any(map(str.strip, record.cells)) and not is_comment(record.cells, options)]
    if not rows:
        raise UserError(f"{path} is empty. It needs at least a header row.")
    counts = _names_in_each(rows, fields, options)
    if options.header_optional and not counts[0] and max(counts) < 2:
        return _by_position(path, records, rows, fields)
    header = rows[counts.index(max(counts))] if any(counts) else likely_header(rows)
    index = records.index(header)
    if not options.max_set_aside:
        _refuse_data_above(path, header, records[:index])
    below = list(records[index + 1 : index + 1 + _SAMPLE_LINES])
    positions = locate(path, header.cells, fields, options.columns)
    return TableLayout(header.cells, positions, index, below[0].line if below else header.line + 1, below)


def likely_header(records: Sequence[Row]) -> Row:
    """With no names to go by: the first row that is about as full as the fullest."""
    filled = [sum(bool(cell.strip()) for cell in record.cells) for record in records[: MAX_TITLE_ROWS + 1]]
    usual = sorted(filled)[len(filled) * 3 // 4]
    return next(record for record, count in zip(records, filled, strict=False) if count >= usual)


def is_comment(cells: Sequence[str], options: ReadOptions) -> bool:
    return options.header_optional and bool(cells) and bool(_COMMENT.match(cells[0]))


def _refuse_data_above(path: Path, header: Row, titles: Sequence[Row]) -> None:
    """Sorting a file, or joining two, leaves rows above the header, where they would pass for titles."""
    for title in titles:
        if any(_PERSONAL.fullmatch(cell.strip()) for cell in title.cells):
            raise UserError(f"{path}: line {title.line} is data, above the header on line {header.line}. Move it down.")


def _names_in_each(records: Sequence[Row], fields: Sequence[Field], options: ReadOptions) -> list[int]:
    """How many of the fields each row names, up to the first row that names them all."""
    wanted = [set(map(loose, names_of(field, options.columns))) for field in fields]
    counts = []
    for record in records[: MAX_TITLE_ROWS + 1]:
        cells = {loose(cell) for cell in record.cells if len(cell) < 500}
        counts.append(sum(not names.isdisjoint(cells) for names in wanted))
        if counts[-1] == len(fields):
            break
    return counts


def _by_position(path: Path, records: Sequence[Row], rows: Sequence[Row], fields: Sequence[Field]) -> TableLayout:
    required = [field.name for field in fields if field.required]
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if width < len(required):
        raise UserError(f"{path} needs {len(required)} columns, {' and '.join(required)}, but has {width}.")
    first, *others = (row.cells[0].strip() for row in rows)
    has_header = bool(others) and (
        (not first.isdigit() and all(map(str.isdigit, others)))
        or (first.startswith("#") and not any(cell.startswith("#") for cell in others))
    )
    index = records.index(rows[has_header])
    positions = {name: position for position, name in enumerate(required)}
    sample = list(records[index : index + _SAMPLE_LINES])
    return TableLayout([""] * width, positions, index - has_header, records[index].line, sample)
