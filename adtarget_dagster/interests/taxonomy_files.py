"""The layouts that taxonomies come in: pairs, numbered rows as IAB's, tier columns, and `A > B > C` paths."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice, takewhile
from pathlib import Path
from typing import Any, Literal

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.cells import iter_cells, read_cells
from adtarget_dagster.inputs.fields import Field, ReadOptions, SetAside
from adtarget_dagster.inputs.files import format_of, read_text
from adtarget_dagster.inputs.headers import find_column, is_total, names_of, normalise
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.interests.taxonomy import SEPARATOR, Taxonomy, split_path
from adtarget_dagster.warehouse.engine import connect

Rows = list[list[str]]

CATEGORY = Field(
    "category",
    aliases=("child", "subcategory", "name", "path", "category path", "full path", "iab category", "category name"),
)
PARENT = Field("parent", blank_ok=True, aliases=("parent category", "parent name", "parent id"))
IDENTIFIER = Field("id", required=False, aliases=("unique id", "category id", "iab code"))
SENSITIVE = Field("sensitive", kind="flag", required=False)
HEADER_ROWS = 100
TIER = re.compile(r"(tier|level)\d+")
PATH_LINE = re.compile(
    r'(?:(?P<id>\d+|gid://\S+)(?:\s[-–]\s|\s+: |[,;\t](?!\d)))?(?:"(?P<quoted>.+)"|(?P<bare>.+?))[,;\t]*'
)


@dataclass
class _Entry:
    """A row of a grid."""

    id: str
    parent: str
    name: str
    steps: tuple[str, ...]
    sensitive: bool = False


def read_taxonomy(path: Path, options: ReadOptions, set_aside: list[SetAside]) -> Taxonomy:
    """Read a taxonomy in any of the layouts. Unreadable rows are added to `set_aside`."""
    taxonomy = Taxonomy()
    layout, header = find_layout(list(islice(iter_cells(path, options.encoding), HEADER_ROWS)), options.columns)

    def read(fields: Sequence[Field]) -> list[tuple[Any, ...]]:
        with connect() as db:
            set_aside.extend(read_table(db, path, fields, into="entries", options=options).set_aside)
            return db.execute("select * exclude (line) from entries").fetchall()

    if layout == "grid":
        _add_grid(taxonomy, path, _entries(read_cells(path, options.encoding), header, options.columns))
    elif layout == "bare tiers":
        for identifier, steps in _bare_tiers(read_cells(path, options.encoding)):
            taxonomy.add_path(steps, identifier)
    elif layout != "paths":  # for an unknown layout, the reader names the columns that are missing
        taxonomy.add_pairs(read([CATEGORY, PARENT, SENSITIVE]))
    elif header or format_of(path) != "delimited":
        for category, identifier, flag in read([CATEGORY, IDENTIFIER, SENSITIVE]):
            taxonomy.add_path(split_path(category), identifier or "", bool(flag))
    else:
        _add_lines(taxonomy, read_text(path, options.encoding))
    return taxonomy


def find_layout(
    head: Rows, columns: Mapping[str, str]
) -> tuple[Literal["grid", "pairs", "paths", "bare tiers"] | None, list[str]]:
    """The layout and the header, from a file's first rows."""

    def has(row: list[str], field: Field) -> bool:
        return find_column(row, names_of(field, columns)) is not None

    above_paths = list(takewhile(lambda row: not any(">" in cell for cell in row), head))
    headers = (row for row in above_paths if has(row, CATEGORY) or has(row, PARENT) or len(_tiers(row)) > 1)
    header = max(headers, key=lambda row: has(row, PARENT), default=[])
    if len(_tiers(header)) > 1 or (has(header, PARENT) and has(header, IDENTIFIER)):
        return "grid", header
    if has(header, PARENT):
        return "pairs", header
    if sum(any(len(split_path(cell)) > 1 for cell in row) for row in head) > len(above_paths) / 10:
        return "paths", header
    if has(header, IDENTIFIER) and sum(bool(_tiers(row)) for row in head) > len(head) / 2:
        return "grid", header
    paths = {steps for _, steps in _bare_tiers(head)}
    return ("bare tiers" if sum(steps[:-1] in paths for steps in paths) > len(paths) / 2 else None), header


def _tiers(row: list[str]) -> list[int]:
    return [place for place, cell in enumerate(row) if TIER.fullmatch(normalise(cell))]


def _bare_tiers(rows: Rows) -> list[tuple[str, tuple[str, ...]]]:
    """Google's spreadsheet: no header, perhaps an id, and then a cell for each step."""
    filled = [tuple(filter(None, row)) for row in rows if any(row) and not row[0].startswith("#")]
    return [(row[0], row[1:]) if row[0].isdecimal() and row[1:] else ("", row) for row in filled]


def _add_lines(taxonomy: Taxonomy, text: str) -> None:
    """Google's layout: no header, and a path on each line, perhaps after `123 - `, with commas left unquoted."""
    for line in map(str.strip, text.split("\n")):
        if line.strip(",;\t") and not line.startswith("#") and (parts := PATH_LINE.fullmatch(line)):
            entry = parts["quoted"].replace('""', '"').strip() if parts["quoted"] else parts["bare"]
            taxonomy.add_path(split_path(entry), parts["id"] or "")


def _entries(grid: Rows, header: list[str], columns: Mapping[str, str]) -> list[_Entry]:
    """IAB marks a sensitive category with SCD, in a column that has no header."""
    places = [find_column(header, names_of(field, columns)) for field in (IDENTIFIER, PARENT, CATEGORY, SENSITIVE)]
    tiers, entries = _tiers(header), []
    latest: dict[int, str] = {}
    cells = set(chain.from_iterable(grid))
    for row in dropwhile(lambda row: row[: len(header)] != header, grid):
        if not any(row) or is_total(row) or row[: len(header)] == header:
            continue
        identifier, parent, name, flag = ("" if place is None else row[place] for place in places)
        if places[1] is None and not tiers and (marks := _tiers(row)):  # an outline: IAB1-1, Tier 2, Tea
            depth = int(re.sub(r"\D", "", row[marks[0]]))
            latest[depth], stem = identifier, identifier.rpartition("-")[0]
            parent = stem if stem in cells else latest.get(depth - 1, "")
        marked = any("SCD" in cell.split() for place, cell in enumerate(row) if place not in {*places, *tiers})
        sensitive = marked or flag.lower() not in ("", "0", "n", "no", "false")
        entries.append(_Entry(identifier, parent, name, tuple(row[place] for place in tiers if row[place]), sensitive))
    return entries


def _add_grid(taxonomy: Taxonomy, path: Path, entries: list[_Entry]) -> None:
    """Rows with a parent's id, tiers or both. Where the two disagree the tiers win, as IAB's ids have slips."""
    if not any(entry.parent for entry in entries):
        for entry in entries:
            if entry.steps or entry.name:
                taxonomy.add_path(entry.steps or [entry.name], entry.id, entry.sensitive)
        return
    by_id = {entry.id: entry for entry in reversed(entries) if entry.id}
    # Some of IAB's rows only repeat their parent's tiers.
    by_tiers = {each.steps: each for each in reversed(entries)}
    by_tiers |= {each.steps: each for each in reversed(entries) if each.steps[-1:] == (each.name,)}
    for entry in entries:  # it grows by the ancestors that have no row
        above, parent = entry.steps[:-1], by_id.get(entry.parent)
        if above and above not in by_tiers and not (parent and len(parent.steps) == len(above)):  # else a typo
            entries.append(by_tiers.setdefault(above, _Entry("", "", above[-1], above)))
        if not entry.steps and (not entry.id or by_id[entry.id].name != entry.name):
            raise UserError(f"{path}: '{entry.name}' has no id of its own. Give each category a different one.")
    uses = Counter(name for _, name in {(entry.id or entry.steps, entry.name) for entry in entries})

    def category(entry: _Entry) -> str:
        """Its name or, if others share that, its path."""
        if entry.name and uses[entry.name] == 1:
            return entry.name
        return SEPARATOR.join(entry.steps) or (f"{entry.name} ({entry.id})" if entry.name else entry.id)

    by_name = {category(entry): entry for entry in entries}
    for entry in entries:
        parent = stated = by_id.get(entry.parent) or by_name.get(entry.parent)
        if entry.steps and by_tiers[entry.steps] is entry and (stated is not entry or entry.steps[1:]):
            parent = by_tiers.get(entry.steps[:-1], stated) if entry.steps[1:] else None
        if entry.parent and not parent and not entry.steps:
            raise UserError(f"{path}: the parent of '{entry.name}' is '{entry.parent}', which has no row. Add it.")
        if stated and parent is not stated:
            taxonomy.overruled.add((category(stated), category(entry)))
        aliases = [entry.id, entry.name, SEPARATOR.join(entry.steps), *entry.steps[-1:]]
        taxonomy.add(category(entry), category(parent) if parent else None, aliases, entry.sensitive)
