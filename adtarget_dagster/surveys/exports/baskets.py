"""Files without questions: a basket a line, or an id and an item a line."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.inputs.cells import iter_cells
from adtarget_dagster.inputs.fields import Field
from adtarget_dagster.inputs.headers import find_column, locate, names_of, normalise
from adtarget_dagster.language.demographics import ASKS_AGE, ASKS_GENDER
from adtarget_dagster.language.folding import fold
from adtarget_dagster.settings.surveys import SurveyLayout
from adtarget_dagster.surveys.exports.columns import read_column
from adtarget_dagster.surveys.exports.headers import Heading, Rows
from adtarget_dagster.surveys.exports.options import usual_spellings
from adtarget_dagster.surveys.responses import ColumnReading, Responses, SurveyItem

Erased = ErasedUsers | Container[str]

_OWNERS = ("user", "customer", "member", "respondent", "basket", "transaction", "order", "invoice")
_ID = Field("id", aliases=tuple(owner + ending for owner in _OWNERS for ending in ("_id", "", "_no", "_number")))
_ITEM = Field("item", aliases=("items", "item_name", "item_description", "product", "product_name", "item_id", "sku"))
_NUMBERED = re.compile(
    r"(?P<stem>(items?|products?|articles?|artikel|sku|col|column|unnamed|[vx])\W*_?|)(?P<number>\d{1,3})",
    re.IGNORECASE,
)
_SPACED_SUFFIXES = {".dat", ".basket"}
_TOP_ROWS = 3  # the header is among them
_SAMPLE = 200
_RARE = 0.05  # of the baskets may have a gap


def table_rows(path: Path, encoding: str | None) -> Iterator[list[str]]:
    """The rows that are not blank, without a title: short lines that never recur, above a blank line."""
    rows = (row for row in iter_cells(path, encoding) if not "".join(row).startswith(("sep=", "# ")))
    head = list(islice(rows, _SAMPLE))
    blank = max((place for place, row in enumerate(head[:8]) if not any(row)), default=0)
    above, below = set(filter(None, chain(*head[:blank]))), set(chain(*head[blank:]))
    short = all(sum(map(bool, row)) <= 2 < max(map(len, head)) or sum(map(bool, row)) <= 1 for row in head[:blank])
    return filter(any, chain(head[blank:] if short and any(below) and above.isdisjoint(below) else head, rows))


def detect_layout(path: Path, rows: Rows, columns: Mapping[str, str]) -> SurveyLayout:
    """From the file's first rows that are not blank."""
    if _SPACED_SUFFIXES & set(path.suffixes):
        return "baskets"
    if len(rows) < 2:
        return "survey"
    for place, header in enumerate(rows[:_TOP_ROWS], 1):
        if found := _id_and_item(header, columns):
            repeats = len({row[found[0]] for row in rows[place:] if len(row) > found[0]}) < 0.9 * len(rows[place:])
            if repeats or len(header) == 2 or "item" in columns:
                return "long"
    # A basket file has hardly a gap, and no questions: its first line's items recur like any other's.
    rows = _items_only(rows)
    if not rows or sum(bool(_after_gaps(row)) for row in rows) > _RARE * len(rows):
        return "survey"
    baskets = [[cell.casefold() for cell in row if cell] for row in rows]
    baskets[1:] = [basket for basket in baskets[1:] if basket != baskets[0] or len(basket) < 4]  # a repeated header
    uneven = len(set(map(len, baskets))) > 1
    places = defaultdict(set)  # where lines are equally long, only an item that moves among the columns counts
    for line, basket in enumerate(baskets):
        for item, column in {item: column for column, item in enumerate(basket)}.items():
            places[item].add(line if uneven else column)
    recurring = [sum(len(places[item]) > 1 for item in set(basket)) / len(basket) for basket in baskets]
    return "baskets" if recurring[0] > max(sum(recurring) / len(recurring) / 2, 0.3) else "survey"


def _id_and_item(header: list[str], columns: Mapping[str, str]) -> tuple[int, int] | None:
    owner, item = (find_column(header, names_of(field, columns)) for field in (_ID, _ITEM))
    return None if owner is None or item is None else (owner, item)


def _after_gaps(row: list[str]) -> list[int]:
    return [place for place, (before, cell) in enumerate(pairwise(row), 1) if cell and not before]


def _items_only(rows: Rows, erased: Erased = ()) -> Rows:
    """Without the header, the erased people's rows, and the columns that are blank or hold something else."""
    header, rows = _split_header(rows)
    others = _other_columns(header, rows[:_SAMPLE])
    for place in others if erased else ():
        if _labels_rows(rows, place) or find_column(header[place : place + 1], names_of(_ID, {})) is not None:
            rows = [row for row in rows if not any(c in erased or c.lower() in erased for c in row[place : place + 1])]
    filled = {place for row in rows[1:] or rows for place, cell in enumerate(row) if cell}
    kept = ([cell for n, cell in enumerate(row) if n not in others and (cell or n in filled)] for row in rows)
    return list(filter(any, kept))


def _split_header(rows: Rows) -> tuple[list[str], Rows]:
    """A header such as `Order, Item 1, Item 2` and the rows below it. Failing that, a padded title is dropped."""
    for place, row in enumerate(rows[:_TOP_ROWS], 1):
        if _heads_baskets(row, rows[place:_SAMPLE]):
            return row, rows[place:]
    title, *body = rows[:_SAMPLE] or [[""]]
    is_padded = len(title) > 1 and not any(title[1:]) and all(row[-1] for row in body)
    return [], rows[1:] if is_padded and len(set(map(len, body))) > 1 and title[0] not in chain(*body) else rows


def _heads_baskets(header: list[str], body: Rows) -> bool:
    if not (body and (items := _numbered(header))):
        return False
    baskets = [list(filter(None, row[items[0] : items[-1] + 1])) for row in body]
    # Answers on one scale repeat within a row, which a basket's items seldom do.
    repeating = sum(len(set(basket)) < len(basket) for basket in baskets)
    if repeating > len(body) / 4 or not {header[place] for place in items}.isdisjoint(chain(*baskets)):
        return False
    # Other columns make it a survey, unless they label the rows, or there is one beside baskets of all sizes.
    others = [name for n, name in enumerate(header) if name and n not in items and not _labels_rows(body, n)]
    are_uneven = len(items) > 2 and sum(len(basket) < len(items) for basket in baskets) > len(body) / 2
    return len(others) <= are_uneven and not any(map(_is_question, others))


def _is_question(header: str) -> bool:
    return bool({"?", "？"} & {*header} or ASKS_AGE.search(fold(header)) or ASKS_GENDER.search(fold(header)))


def _numbered(header: list[str]) -> list[int]:
    """The places of `Item 1, Item 2, ...`, if the header has such a series."""
    series: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for place, found in enumerate(map(_NUMBERED.fullmatch, header)):
        if found:
            series[normalise(found["stem"])][place] = int(found["number"])
    numbers = max(series.values(), key=len, default={})
    counts_up = any(list(numbers.values()) == list(range(first, first + len(numbers))) for first in (0, 1))
    return list(numbers) if len(numbers) > 1 and counts_up else []


def _labels_rows(rows: Rows, place: int) -> bool:
    """Does a column hold ids, times or e-mail addresses?"""
    cells = Counter(cell for row in rows[:_SAMPLE] for cell in row[place : place + 1] if cell)
    return read_column(Heading(""), cells, cells.total()).kind in ("id", "time", "email")


def _other_columns(header: list[str], rows: Rows) -> set[int]:
    """Those that hold no items. Where no header says so, their cells keep to their column, which items do not."""
    places = defaultdict(set)
    for row in rows:
        for place, cell in enumerate(row):
            places[cell].add(place)
    shared = {place for cell, own in places.items() if cell and len(own) > 1 for place in own}
    if header:
        return {place for place, name in enumerate(header) if name or place not in shared} - set(_numbered(header))
    gaps = Counter(chain(*map(_after_gaps, rows)))
    apart = {place for place, count in gaps.most_common(1) if count > _RARE * len(rows)}
    return (apart | ({0} if _labels_rows(rows, 0) else set())) - shared if shared else set()


def read_baskets(path: Path, encoding: str | None, erased: Erased = ()) -> Responses:
    """Items are separated as in a CSV file or, in the FIMI benchmarks' .dat files, by spaces."""
    baskets = [list(filter(None, row)) for row in _items_only(list(table_rows(path, encoding)), erased)]
    if all(len(basket) == 1 for basket in baskets):
        baskets = [basket[0].split() for basket in baskets]
    owners = np.arange(len(baskets)).repeat([len(basket) for basket in baskets])
    return _responses(owners, list(chain.from_iterable(baskets)), 1, "", "a basket a line")


def read_long(path: Path, encoding: str | None, columns: Mapping[str, str], erased: Erased) -> Responses:
    rows = table_rows(path, encoding)
    top = list(islice(rows, _TOP_ROWS)) or [[]]
    header = next((row for row in top if _id_and_item(row, columns)), top[0])
    rows = chain(top[top.index(header) + 1 :], rows)
    places = locate(path, header, [_ID, _ITEM], columns)
    owner, item = places["id"], places["item"]
    pairs = [(row[owner], row[item]) for row in rows if len(row) > max(owner, item) and row[owner] and row[item]]
    left_out = {each for each in {pair[0] for pair in pairs} if each in erased} if erased else set()
    pairs = [pair for pair in pairs if pair[0] not in left_out]
    owners, _ = pd.factorize(np.array([pair[0] for pair in pairs], dtype=object))
    return _responses(owners, [pair[1] for pair in pairs], item + 1, header[item], f"grouped by '{header[owner]}'")


def _responses(owners: np.ndarray, cells: list[str], position: int, header: str, reason: str) -> Responses:
    usual = usual_spellings(Counter(cells))
    codes, names = pd.factorize(np.array([usual[cell] for cell in cells], dtype=object))
    shape = (owners.max(initial=-1) + 1, len(names))
    chosen = sparse.csc_array((np.ones(len(codes), dtype=bool), (owners, codes)), shape)
    column = ColumnReading(position, header, "item", "items", reason, int(shape[0]), len(names))
    return Responses(np.arange(1, shape[0] + 1), [SurveyItem("", name, group=name) for name in names], chosen, [column])
