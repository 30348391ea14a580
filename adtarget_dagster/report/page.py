"""Renders the report from what the tables hold and found. It names no user."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from adtarget_dagster.warehouse.manifest import Manifest
from adtarget_dagster.warehouse.sql import query

MAX_ROWS = 12
"""Of any table on the page. The warehouse has the rest."""
HALF_PAGE_PIXELS = 900

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Picture:
    title: str
    png: bytes

    @property
    def address(self) -> str:
        return "data:image/png;base64," + base64.b64encode(self.png).decode()

    @property
    def is_wide(self) -> bool:
        return int.from_bytes(self.png[16:20]) > HALF_PAGE_PIXELS  # the width, in the PNG's header


@dataclass(frozen=True)
class ReportData:
    """All that the page may show."""

    db: DuckDBPyConnection  # with a view for each table
    manifests: Mapping[str, Manifest]
    plots: Mapping[str, Mapping[str, Path]]  # table: title: picture
    problems: Sequence[str]
    groups: Mapping[str, str]  # table: group

    def has(self, *tables: str) -> bool:
        """Is any of these tables in the project?"""
        return any(table in self.manifests for table in tables)

    def summary(self, table: str) -> str:
        return self.manifests[table].summary if self.has(table) else ""

    def pictures(self, table: str) -> list[Picture]:
        return [Picture(title, path.read_bytes()) for title, path in self.plots.get(table, {}).items()]

    def rows(self, table: str) -> list[dict[str, Any]]:
        """The rows of sql/<group>/report/<table>.sql, or none if the project has no such table."""
        if not self.has(table):
            return []
        result = self.db.sql(query(f"{self.groups[table]}/report/{table}").text)
        return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]


def render(evidence: ReportData) -> str:
    templates = Environment(
        loader=FileSystemLoader([_HERE / "templates", _HERE.parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["shown"] = _shown
    templates.globals |= {"evidence": evidence, "MAX_ROWS": MAX_ROWS}
    return templates.get_template("report.html").render()


def _shown(value: Any, style: str = "") -> str:
    if value is None:
        return "–"
    return ", ".join(value) if isinstance(value, list) else format(value, style)
