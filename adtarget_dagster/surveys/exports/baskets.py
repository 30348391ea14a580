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
from adtarget_dagster.inputs.headers import find_column, locate, names_of
from adtarget_dagster.settings.surveys import SurveyLayout
from adtarget_dagster.surveys.exports.options import usual_spellings
from adtarget_dagster.surveys.responses import ColumnReading, Responses, SurveyItem

Erased = ErasedUsers | Container[str]

_OWNERS = ("user", "customer", "member", "respondent", "basket", "transaction", "order", "invoice")
_ID = Field("id", aliases=tuple(owner + ending for owner in _OWNERS for ending in ("_id", "", "_no", "_number")))
_ITEM = Field("item", aliases=("items", "item_name", "item_description", "product", "product_name", "item_id", "sku"))
_NUMBERED = re.compile(
    r"((items?|products?|articles?|artikel|sku|col|column|unnamed|[vx])\W*_?)?\d{1,3}", re.IGNORECASE
)
_SPACED_SUFFIXES = {".dat", ".basket"}


def table_rows(path: Path, encoding: str | None) -> Iterator[list[str]]:
    """The rows that are not blank, without a title: short lines that never recur, above a blank line."""
    rows = (row for row in iter_cells(path, encoding) if not "".join(row).startswith(("sep=", "# ")))
    head = list(islice(rows, 200))
    blank = max((place for place, row in enumerate(head[:8]) if not any(row)), default=0)
    above, below = set(filter(None, chain(*head[:blank]))), set(chain(*head[blank:]))
    short = all(sum(map(bool, row)) <= 2 < max(map(len, head)) or sum(map(bool, row)) <= 1 for row in head[:blank])
    return filter(any, chain(head[blank:] if short and any(below) and above.isdisjoint(below) else head, rows))


def find_layout(path: Path, rows: list[list[str]], columns: Mapping[str, str]) -> SurveyLayout:
    """From the file's first rows that are not blank."""
    if _SPACED_SUFFIXES & set(path.suffixes):
        return "baskets"
    if len(rows) < 2:
        return "survey"
    first, below = rows[0], rows[1:]
    owner, named = (find_column(first, names_of(field, columns)) for field in (_ID, _ITEM))
    if owner is not None and named is not None:
        repeats = len({row[owner] for row in below if len(row) > owner}) < 0.9 * len(below)
        if repeats or len(first) == 2 or "item" in columns:
            return "long"
    # A basket file has hardly a gap, and no questions: its first line's items recur like any other's.
    rows = _without_header(rows)
    if sum(any(cell and not before for before, cell in pairwise(row)) for row in rows) > len(rows) / 20:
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


def _without_header(rows: list[list[str]]) -> list[list[str]]:
    """Drop `Item 1, Item 2, ...` and what is above it, or else a title that is padded where no basket is."""
    for place, row in enumerate(rows[:3]):
        body = rows[place + 1 : 200]
        # Answers on one scale repeat within a row, which a basket's items seldom do.
        repeating = sum(len(set(cells := list(filter(None, each)))) < len(cells) for each in body)
        names = list(filter(None, row))
        if _is_numbered(names) and body and repeating <= len(body) / 4 and set(names).isdisjoint(chain(*body)):
            return rows[place + 1 :]
    title, *body = rows[:200] or [[""]]
    is_padded = len(title) > 1 and not any(title[1:]) and all(row[-1] for row in body)
    return rows[1:] if is_padded and len(set(map(len, body))) > 1 and title[0] not in chain(*body) else rows


def _is_numbered(row: list[str]) -> bool:
    numbers = [int(re.sub(r"\D", "", cell)) for cell in row if _NUMBERED.fullmatch(cell)]
    return len(row) > 1 and numbers in (list(range(len(row))), list(range(1, len(row) + 1)))


def read_baskets(path: Path, encoding: str | None) -> Responses:
    """Items are separated as in a CSV file or, in the FIMI benchmarks' .dat files, by spaces."""
    baskets = [list(filter(None, row)) for row in _without_header(list(table_rows(path, encoding)))]
    if all(len(basket) == 1 for basket in baskets):
        baskets = [basket[0].split() for basket in baskets]
    owners = np.arange(len(baskets)).repeat([len(basket) for basket in baskets])
    return _responses(owners, list(chain.from_iterable(baskets)), 1, "", "a basket a line")


def read_long(path: Path, encoding: str | None, columns: Mapping[str, str], erased: Erased) -> Responses:
    rows = table_rows(path, encoding)
    header = next(rows, [])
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
