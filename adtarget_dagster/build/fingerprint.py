"""A digest of everything that a table is made from."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from adtarget_dagster.build.code import code_versions
from adtarget_dagster.build.declaration import Table
from adtarget_dagster.project import Project
from adtarget_dagster.settings import Settings
from adtarget_dagster.warehouse.files import digest_of


def code_version(project: Project, table: Table) -> str:
    """Of the module that declares the table, and of all that it imports."""
    return code_versions(project.caches)(table.build.__module__)


def recipe_digest(project: Project, settings: Settings, table: Table) -> str:
    """Covers the table's code, settings and files: all but its input tables and its SQL."""
    # Names count too, since tables and messages cite them; relative ones, so that a project can move.
    used = _plain(table.used_settings(settings), lambda path: [project.name_of(path), project.digest(path)])
    return digest_of(
        [
            code_version(project, table),
            used,
            table.state(project) if table.state else None,
            # These may read any setting, so they count by their results.
            [table.stored_schema(settings), table.view_parameters(settings)],
            [settings.reading.model_dump(), settings.timezone] if input_files(settings, table) else None,
            None if table.daily else project.erased.digest,  # a day learns of an erasure through its rows
            _engine_version(bool(settings.compute.spark_master)) if table.distributed else None,
        ]
    )


def input_files(settings: Settings, table: Table) -> list[Path]:
    """The user's files that the table reads itself."""
    found: list[Path] = []
    _plain(table.used_settings(settings), found.append)
    return found


@cache
def _engine_version(on_spark: bool) -> str:
    """Stored keys may be an engine's own hashes, which mean nothing to another engine or version."""
    from importlib.metadata import version

    return "spark" if on_spark else f"duckdb {version('duckdb')}"


def _plain(value: Any, describe_file: Callable[[Path], object]) -> object:
    match value:
        case Path():
            return describe_file(value)
        case BaseModel() | Mapping():
            return [[str(key), _plain(each, describe_file)] for key, each in dict(value).items()]
        case set() | frozenset():
            return _plain(sorted(value), describe_file)
        case list() | tuple():
            return [_plain(each, describe_file) for each in value]
    return value
