"""Hashing whole columns of contact details: addresses, numbers and handles.

SQL does the work. Python only tidies the cells that are not written plainly, and parses each phone prefix once.
"""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.phones import find_numbers, parse_prefix
from adtarget_dagster.inputs.emails import GMAIL_DOMAINS, MAX_CELL, find_addresses, tidy_detail
from adtarget_dagster.warehouse.engine import DuckDBEngine, create_view, stage_rows
from adtarget_dagster.warehouse.sql import query

DetailKind = Literal["email", "phone", "handle"]

_HANDLE = re.compile(r"'?(?:@|(?:https?://)?(?:www\.)?(?:x|twitter)\.com/)?(\w{1,15})/?", re.ASCII)
_TIDIED = {"kind": "VARCHAR", "cell": "VARCHAR", "texts": "VARCHAR[]"}
_PREFIXES = {
    "prefix": "VARCHAR",
    "rest": "BIGINT",
    "region": "VARCHAR",
    "country": "VARCHAR",
    "national_prefix": "VARCHAR",
}


class DetailColumn(NamedTuple):
    name: str
    kind: DetailKind
    exported: bool = True  # a billing address or a delivery number is only matched


def _find_handles(cell: str) -> list[str]:
    return [found[1]] if (found := _HANDLE.fullmatch(tidy_detail(cell))) else []


_FINDERS: dict[str, Callable[[str], list[str]]] = {
    "email": find_addresses,
    "phone": find_numbers,
    "handle": _find_handles,
}


def hash_details(
    db: DuckDBPyConnection,
    rows: str,
    columns: Sequence[DetailColumn],
    *,
    into: str,
    seeking: bool,
    carried: Sequence[str] = (),
) -> None:
    """Hash the details in the table `rows`, which has these columns, `line`, `region` and any that are `carried` over.

    sql/audiences/details/details.sql describes the table that results. Only `seeking` gives it the column `sought`.
    """
    engine = DuckDBEngine(db)
    by_kind = ([each for each in columns if each.kind == kind] for kind in _FINDERS)
    places = [{each.kind: each for each in place if each} for place in zip_longest(*by_kind)] or [{}]
    cells = query("audiences/details/cells", rows=rows, places=places, carried=carried, max_cell=MAX_CELL)
    engine.stage("detail_cells", cells)
    tidied = [
        (kind, cell, find(cell))
        for kind, find in _FINDERS.items()
        for (cell,) in db.execute(f"select distinct {kind}_cell from detail_cells").fetchall()
        if cell
    ]
    stage_rows(db, "tidied_cells", tidied, _TIDIED)
    create_view(db, "detail_texts", query("audiences/details/texts", kinds=_FINDERS))

    distinct = "select distinct prefix, rest, phone_region from detail_texts"
    parsed = [(*each, *found) for each in db.execute(distinct).fetchall() if each[0] and (found := parse_prefix(*each))]
    stage_rows(db, "phone_prefixes", parsed, _PREFIXES)
    engine.stage(into, query("audiences/details/details", gmail=GMAIL_DOMAINS, seeking=seeking, carried=carried))
    engine.drop("detail_cells")
