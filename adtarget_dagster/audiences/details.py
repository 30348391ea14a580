"""Hashing whole columns of contact details: addresses, numbers and handles.

SQL does the work. Python only tidies the cells that are not written plainly, and parses each phone prefix once.
"""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.phones import find_numbers, parse_prefix
from adtarget_dagster.inputs.emails import GMAIL_DOMAINS, MAX_CELL, find_addresses, tidy
from adtarget_dagster.warehouse.engine import DuckDBEngine, stage_rows
from adtarget_dagster.warehouse.sql import query

DetailKind = Literal["email", "phone", "handle"]

_HANDLE = re.compile(r"'?(?:@|(?:https?://)?(?:www\.)?(?:x|twitter)\.com/)?(\w{1,15})/?", re.ASCII)
_TIDIED = {"kind": "VARCHAR", "cell": "VARCHAR", "position": "INTEGER", "text": "VARCHAR"}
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
    return [found[1]] if (found := _HANDLE.fullmatch(tidy(cell))) else []


_FINDERS: dict[str, Callable[[str], list[str]]] = {
    "email": find_addresses,
    "phone": find_numbers,
    "handle": _find_handles,
}


def hash_details(
    db: DuckDBPyConnection, rows: str, columns: Sequence[DetailColumn], *, into: str, seeking: bool
) -> None:
    """Hash the details in the table `rows`, which has these columns, `line` and `region`.

    sql/audiences/details/details.sql describes the table that results. Only `seeking` gives it the column `sought`.
    """
    engine = DuckDBEngine(db)
    cells = query("audiences/details/cells", rows=rows, columns=columns, max_cell=MAX_CELL)
    engine.stage("detail_cells", cells)
    untidy = db.execute("select distinct kind, cell from detail_cells where text is null").fetchall()
    tidied = [(kind, cell, *found) for kind, cell in untidy for found in enumerate(_FINDERS[kind](cell))]
    stage_rows(db, "tidied_cells", tidied, _TIDIED)
    db.execute(f"create or replace temp view detail_texts as {query('audiences/details/texts').text}")

    distinct = "select distinct prefix, rest, region from detail_texts where kind = 'phone'"
    parsed = [(*each, *number) for each in db.execute(distinct).fetchall() if (number := parse_prefix(*each))]
    stage_rows(db, "phone_prefixes", parsed, _PREFIXES)
    engine.stage(into, query("audiences/details/details", gmail=GMAIL_DOMAINS, seeking=seeking))
    engine.drop("detail_cells")
