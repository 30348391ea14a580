"""All that the report may show. It names no user."""

from collections.abc import Mapping
from datetime import date, datetime
from functools import cache, cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.build.findings import latest_manifests, problems
from adtarget_dagster.charts import Plot, load_plots, percent
from adtarget_dagster.project import Project
from adtarget_dagster.report.setup import Setup, deliveries
from adtarget_dagster.warehouse.engine import create_view
from adtarget_dagster.warehouse.manifest import Manifest, Partition
from adtarget_dagster.warehouse.sql import query

Row = dict[str, Any]

_UNDATED = {"survey_answers": "Survey", "profiles": "Profiles", "follows": "Interests"}


class Period(NamedTuple):
    """The days that a source covers, if it says."""

    source: str
    first: date | None = None
    last: date | None = None


class ReportData:
    def __init__(
        self,
        project: Project,
        db: DuckDBPyConnection,
        manifests: Mapping[Partition, Manifest],
        groups: Mapping[str, str],
        setup: Setup,
    ) -> None:
        self._warehouse, self._db, self._groups, self.setup = project.warehouse, db, groups, setup
        self._partitions = {partition.table: partition for partition in manifests}
        self.manifests, self.problems = latest_manifests(manifests), problems(manifests)
        self.removals, self.synced = deliveries(project)
        self.folder = project.folder
        self.version = ListFiles(project.folder).version
        self.made_at = datetime.now(ZoneInfo(setup.timezone))
        self.rows = cache(self._rows)

    def has(self, *tables: str) -> bool:
        """Is any of these tables in the project?"""
        return any(table in self.manifests for table in tables)

    def summary(self, table: str) -> str:
        return self.manifests[table].summary if self.has(table) else ""

    def plots(self, table: str) -> dict[str, Plot]:
        if not (manifest := self.manifests.get(table)):
            return {}
        return load_plots(self._warehouse.folder(self._partitions[table], manifest), manifest.plots)

    def local_time(self, seconds: float) -> str:
        return f"{datetime.fromtimestamp(seconds, self.made_at.tzinfo):%d %b %Y, %H:%M %Z}"

    def where(self, table: str, **values: object) -> list[Row]:
        return [row for row in self.rows(table) if values.items() <= row.items()]

    @cached_property
    def ads(self) -> list[Row]:
        """The rows of `variant_results`, each with its kind of result and its rate in words."""
        if not self.has("variant_results"):
            return []
        from adtarget_dagster.experiments.reports.goals import result_name  # it loads pandas

        return [
            row | {"kind": result_name(row["result_type"]), "results_note": _rate(row["rate"])}
            for row in self.rows("variant_results")
        ]

    @cached_property
    def currency(self) -> str | None:
        """Of the amounts that come without one: the setting, or else the only one that the project names."""
        named = {row["currency"] for row in self.rows("order_lines") + self.rows("variant_results")}
        named = (named | {self.setup.budget_currency}) - {None}
        return self.setup.currency or (named.pop() if len(named) == 1 else None)

    @property
    def orders_currency(self) -> str | None:
        return next((row["currency"] for row in self.rows("order_lines")), None) or self.currency

    @property
    def budget_currency(self) -> str | None:
        named = [row for row in self.rows("variant_results") if row["currency"]]
        most_spent = max(named, key=lambda row: row["currency_spend"])["currency"] if named else None
        return self.setup.budget_currency or most_spent or self.currency

    @property
    def periods(self) -> list[Period]:
        found = [
            Period(source, row["first_day"], row["last_day"])
            for source, table in (("Orders", "order_lines"), ("Click logs", "log_files"))
            for row in self.rows(table)
        ]
        if ads := self.manifests.get("variant_results"):
            days = [date.fromisoformat(ads.figures[end]) for end in ("first_day", "last_day") if end in ads.figures]
            found.append(Period("Ad report", *days))
        return found + [Period(source) for table, source in _UNDATED.items() if self.has(table)]

    def _rows(self, table: str) -> list[Row]:
        """The rows of sql/<group>/report/<table>.sql, or none if the project has no such table."""
        if not (manifest := self.manifests.get(table)):
            return []
        create_view(self._db, table, self._warehouse.select(self._partitions[table], manifest))
        result = self._db.sql(query(f"{self._groups[table]}/report/{table}", columns=list(manifest.schema)).text)
        return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]


def _rate(rate: float | None) -> str:
    return f"{percent(rate)} of impressions" if rate else ""
