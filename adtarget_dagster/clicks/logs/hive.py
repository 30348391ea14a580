"""Columns that a log keeps in its folders' names, as in dt=2026-03-01/os=ios/part-0.parquet."""

from pathlib import Path
from urllib.parse import unquote

from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.headers import find_column, names_of

_BLANK = "__HIVE_DEFAULT_PARTITION__"


def partition_values(path: Path) -> dict[str, str]:
    pairs = (folder.partition("=") for folder in path.parent.parts)
    return {unquote(name): "" if value == _BLANK else unquote(value) for name, equals, value in pairs if equals}


def partitioned_fields(path: Path, layout: LogLayout, options: ReadOptions) -> dict[str, str]:
    """The value of each listed field, and of the label and the time, that the file's folders give."""
    values = partition_values(path)
    found = {
        field.header: find_column(list(values), names_of(Field(field.header), options.columns))
        for field in (*layout.fields, layout.label, layout.time)
        if values
    }
    return {header: list(values.values())[place] for header, place in found.items() if place is not None}
