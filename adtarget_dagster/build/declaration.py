"""A table is declared once. Its asset, its view, its staleness and its docs all come from the declaration."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Unpack

from typing_extensions import TypeVarTuple

from adtarget_dagster.build.context import Build
from adtarget_dagster.project import Project
from adtarget_dagster.settings import Settings
from adtarget_dagster.warehouse.engine import Schema
from adtarget_dagster.warehouse.manifest import Check

if TYPE_CHECKING:
    from adtarget_dagster.charts import Plot

CALENDAR = "log_files"
"""The table whose outcome says which days the project has."""


class Column(NamedTuple):
    name: str
    type: str
    description: str = ""


class Window(NamedTuple):
    """The days of a daily input that a table reads, both ends included.

    They count from the day being built or, for a table that is not daily, from the last day of the logs.
    """

    table: str
    first: int
    last: int


@dataclass(frozen=True)
class Daily:
    """Marks a table that is stored day by day. `days` picks its days from those of the logs."""

    days: Callable[[Settings, list[date]], Iterable[date]] = lambda settings, log_days: log_days
    side_by_side: bool = False  # small days may be built together: it is safe in threads, and its SQL objects temporary


@dataclass(frozen=True)
class Outcome:
    """What a build found. Dagster keeps this for good, so it holds no user's rows or ids."""

    summary: str = ""
    figures: Mapping[str, Any] = field(default_factory=dict)
    checks: Sequence[Check] = ()
    plots: Mapping[str, "Plot"] = field(default_factory=dict)
    files: Sequence[Path] = ()  # written into the project folder; the table is stale while one is missing
    days: Mapping[date, str] = field(default_factory=dict)  # the calendar's: each day, and its content's digest


Columns = Sequence[Column] | Callable[[Settings], Sequence[Column]]
Used = TypeVarTuple("Used", default=Unpack[tuple[()]])


@dataclass(frozen=True, kw_only=True)
class Declaration(Generic[*Used]):
    """As a decorator, declares the table that the function builds, named after it.

    The function gets a `Build` and then the values that `settings` picks. It has no other way to the settings, so
    the table goes stale exactly when one that it reads changes.
    """

    group: str = ""  # by default the feature's folder
    columns: Columns
    when: Callable[[Settings], object]  # is it configured?
    inputs: Sequence[str | Window] = ()  # those that are not configured are skipped
    settings: Callable[[Settings], tuple[*Used]] | None = None  # a Path among them counts by its content
    state: Callable[[Project], object] | None = None  # what it reads of the project's records, as a JSON value
    daily: Daily | None = None
    checks: Mapping[str, str] = field(default_factory=dict)  # name: what holds when it passes
    blocking: Sequence[str] = ()  # the checks that prove the data wrong when they fail, and so stop the build
    stored_columns: Columns | None = None  # where `view` derives the public columns from more compact ones
    view: str | None = None  # its file in sql/: a SELECT over `stored` and `view_inputs`
    view_parameters: Callable[[Settings], Mapping[str, object]] = lambda settings: {}
    view_inputs: Sequence[str] = ()
    internal: bool = False  # kept out of warehouse.duckdb
    headline: bool = False  # its summary is one of a run's findings
    distributed: bool = False  # runs on Spark where that is configured
    delete_when_stale: bool = False  # its files are deleted when any run ends with them out of date
    reads_outcomes: bool = False  # depends on its inputs' summaries, figures and plots too

    def __call__(self, build: Callable[[Build, *Used], Outcome]) -> "Table":
        return Table(build=build, **vars(replace(self, group=self.group or build.__module__.split(".")[1])))


table = Declaration


@dataclass(frozen=True, kw_only=True)
class Table(Declaration[*tuple[Any, ...]]):
    """A declaration with its build function."""

    build: Callable[..., Outcome]

    @property
    def name(self) -> str:
        return self.build.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.build) or ""

    @property
    def input_names(self) -> list[str]:
        return [each if isinstance(each, str) else each.table for each in self.inputs]

    def used_settings(self, settings: Settings) -> tuple[Any, ...]:
        return self.settings(settings) if self.settings else ()

    def public_columns(self, settings: Settings) -> Sequence[Column]:
        return _resolve(self.columns, settings)

    def stored_schema(self, settings: Settings) -> Schema:
        return {column.name: column.type for column in _resolve(self.stored_columns or self.columns, settings)}


def declared_in(*modules: str) -> list[Table]:
    """The tables that these modules declare, in order."""
    return [each for module in modules for each in vars(sys.modules[module]).values() if isinstance(each, Table)]


def _resolve(columns: Columns, settings: Settings) -> Sequence[Column]:
    return columns(settings) if callable(columns) else columns
