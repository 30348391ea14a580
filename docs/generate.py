"""Writes docs/settings.md and docs/tables.md from the declarations, so that they cannot drift. Run by `make docs`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

import adtarget_dagster.sample
from adtarget_dagster.build import Column, Table
from adtarget_dagster.catalog import TABLES
from adtarget_dagster.settings import Settings, load_settings
from adtarget_dagster.settings.base import Section

SETTINGS_INTRO = """\
# Settings

A project is a folder with `adtarget.toml`. Paths are relative to that folder, or absolute. Every section is optional,
and an unknown key is an error. `make docs` writes this page from the code.
"""
TABLES_INTRO = """\
# Tables

Each table is a Dagster asset and a view in `warehouse.duckdb`, under one name. It exists when its settings do.
Ids are text and ranks start at 1. Columns that follow the log's fields are shown as in the sample project.
`make docs` writes this page from the code.

One more view, `set_aside`, holds every unreadable input row: its `asset`, `file`, `line`, `reason` and `text`.
"""


def settings_page() -> str:
    return "\n".join([SETTINGS_INTRO, *_section(Settings, "")])


def tables_page() -> str:
    sample, lines = load_settings(Path(adtarget_dagster.sample.__file__).parent), [TABLES_INTRO]
    for group in dict.fromkeys(table.group for table in TABLES):
        tables = [table for table in TABLES if table.group == group]
        lines.append(f"## {group.capitalize()}\n")
        lines += [line for table in tables if not table.internal for line in _table(table, sample)]
        if internal := [f"`{table.name}`" for table in tables if table.internal]:
            lines.append(f"Working assets, which have no view: {', '.join(internal)}.\n")
    return "\n".join(lines)


def _section(section: type[Section], path: str, repeated: bool = False) -> Iterator[str]:
    nested = {key: found for key, field in section.model_fields.items() if (found := _section_in(field.annotation))}
    if path:
        yield f"## `[[{path}]]`\n" if repeated else f"## `[{path}]`\n"
    yield "| Key | Default | Meaning |\n|---|---|---|"
    for key, field in section.model_fields.items():
        if key not in nested:
            yield _row(f"`{key}`", _default(field), f"{field.description} {_choices(field)}")
    yield ""
    for key, inner in nested.items():
        field = section.model_fields[key]
        yield from _section(inner, f"{path}.{field.alias or key}".lstrip("."), get_origin(field.annotation) is list)


def _section_in(annotation: Any) -> type[Section] | None:
    kinds = (each for each in (annotation, *get_args(annotation)) if isinstance(each, type))
    return next((kind for kind in kinds if issubclass(kind, Section)), None)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    return "" if default in (None, [], {}, ()) else f"`{json.dumps(default, ensure_ascii=False)}`"


def _choices(field: FieldInfo) -> str:
    if get_origin(field.annotation) is not Literal:
        return ""
    return "One of " + ", ".join(f"`{choice}`" for choice in get_args(field.annotation)) + "."


def _table(table: Table, settings: Settings) -> Iterator[str]:
    yield f"### `{table.name}`\n\n{table.description}{' Stored by day.' if table.daily else ''}\n"
    yield "| Column | Type | Meaning |\n|---|---|---|"
    columns: list[Column] = list(table.public_columns(settings))
    for column in columns:
        # Every pair of fields has the same three statistics, so one pair stands for all.
        pairs = [each.name for each in columns if "__" in each.name]
        if column.name not in pairs[3:]:
            yield _row(f"`{column.name}`", column.type, column.description)
    yield ""
    if table.checks:
        for name, text in table.checks.items():
            yield f"- {'Blocking check' if name in table.blocking else 'Check'} `{name}`: {text}"
        yield ""


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.strip().replace("|", "\\|") for cell in cells) + " |"


PAGES = {"settings.md": settings_page, "tables.md": tables_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
