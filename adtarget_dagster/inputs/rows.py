"""Rows of text cells from delimited files and JSON Lines, with the line that each starts on."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from adtarget_dagster.inputs.files import FENCE, JSON_REMARK, MAX_ROW_BYTES, UNDECODABLE

STRAY_BYTES = "it has bytes that are not in the file's encoding"
_MAX_DEPTH = 10
_MAX_INNER_KEYS = 200  # an object with more is a map, whose keys are data, and stays one column

KeyPath = tuple[str, ...]

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


class Row(NamedTuple):
    line: int
    cells: list[str]
    fault: str | None = None
    """Why the cells cannot be trusted."""


def delimited_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """Split lines into cells. A stray quote spoils its own line, and never swallows the ones after it.

    DuckDB's `store_rejects` cannot stand in: it rejects every line up to the next quote, and stops at mixed line ends.
    """
    source = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                yield _row(number, cells, "".join(taken))
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield _split_literally(number, taken[0], delimiter)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def spaced_rows(lines: Iterable[str]) -> Iterator[Row]:
    return (_row(number, line.split(), line) for number, line in enumerate(lines, 1))


def json_columns(lines: Iterable[str]) -> dict[str, KeyPath]:
    """Every value's column, such as `user.id`, in order of appearance: writers leave out the keys of missing values."""
    tree: dict[str, Any] = {}
    for line in lines:
        _merge_keys(tree, _json_object(line) or {}, depth=0)
    return {".".join(keys): keys for keys in _leaves(tree, ())}


def json_rows(lines: Iterable[str], columns: Mapping[str, KeyPath]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if (row := _json_object(line)) is not None:
            cells = [_json_text(row, keys) for keys in columns.values()]
            yield Row(number, cells, _stray_bytes("".join(cells)))
        elif not line.strip() or re.match(JSON_REMARK, line):
            yield Row(number, [])
        else:
            yield Row(number, [line.strip()], "it is not a JSON object")


def _row(number: int, cells: list[str], text: str) -> Row:
    is_fence = len(cells) == 1 and re.fullmatch(FENCE, text.strip())
    return Row(number, [] if is_fence else cells, _stray_bytes(text))


def _split_literally(number: int, line: str, delimiter: str) -> Row:
    """A line such as `"Weird Al" Yankovic`, from a writer that does not escape quotes."""
    cells = [cell.strip() for cell in line.split(delimiter)]
    unclosed = delimiter != "\t" and any(cell.count('"') % 2 for cell in cells)
    cells = [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells]
    return Row(number, cells, "a quote is not closed" if unclosed else _stray_bytes(line))


def _stray_bytes(text: str) -> str | None:
    return STRAY_BYTES if not text.isascii() and UNDECODABLE.search(text) else None


def _json_object(line: str) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def _merge_keys(tree: dict[str, Any], row: dict[str, Any], depth: int) -> None:
    for key, value in row.items():
        branch = tree.setdefault(key, {})
        if type(value) is dict and depth < _MAX_DEPTH and len(branch) <= _MAX_INNER_KEYS:
            _merge_keys(branch, value, depth + 1)


def _leaves(tree: dict[str, Any], above: KeyPath) -> Iterator[KeyPath]:
    for key, branch in tree.items():
        yield from _leaves(branch, (*above, key)) if 0 < len(branch) <= _MAX_INNER_KEYS else [(*above, key)]


def _json_text(value: Any, keys: KeyPath) -> str:
    """As DuckDB writes it, so that a file reads the same whichever of the two parses it."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, str) or type(value) is int:
        return str(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
