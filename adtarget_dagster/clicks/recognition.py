"""How `adtarget init` tells an impression log and its files of clicks."""

import glob
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from adtarget_dagster.clicks.logs.hive import partition_values
from adtarget_dagster.clicks.roles import (
    assign_roles,
    key_columns,
    time_and_label,
    time_column,
)
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match, Setting

_SAMPLE_ROWS = 30_000


def _log_columns(head: FileHead) -> tuple[str, str] | None:
    """Its time and label. The label is empty for impressions whose clicks come in files of their own."""
    if found := time_and_label(head):
        return found
    return (time, "") if (time := time_column(head)) and _counterpart(head.path, "impression", "click") else None


def _logs(head: FileHead) -> Match | None:
    found = _log_columns(_sample(head.path, head.max_rows) if partition_values(head.path) else head)
    return Match(Evidence.HEADER_AND_NAME, {"time": found[0], "label": found[1]}) if found else None


def _counterpart(path: Path, word: str, other: str) -> Path | None:
    """The file whose path has the other word, and the same digits if possible: clicks/1.csv for impressions/1.csv."""
    own = f"{path.parent.name}/{path.name}"
    for spelling in (str.lower, str.title, str.upper):
        if spelling(word) in own:
            name = glob.escape(own.replace(spelling(word), spelling(other)))
            for pattern in (name, re.sub(r"\d+", "*", name)):
                if found := sorted(path.parent.parent.glob(pattern)):
                    return found[0]
    return None


def _impressions_of(clicks: Path) -> FileHead | None:
    path = _counterpart(clicks, "click", "impression")
    return head if path and not time_and_label(head := FileHead(path, _SAMPLE_ROWS)) else None


def _click_logs(head: FileHead) -> Match | None:
    shown = _impressions_of(head.path)
    return Match(Evidence.CERTAIN) if shown and time_column(shown) and key_columns(head, shown) else None


def _key_setting(paths: Sequence[Path]) -> Iterator[Setting]:
    shown = _impressions_of(paths[0])
    key = key_columns(FileHead(paths[0]), shown) if shown else []
    yield Setting("key", key[0] if len(key) == 1 else key, "joins each click to its impression")


def _sample(path: Path, max_rows: int = _SAMPLE_ROWS) -> FileHead:
    """The start of a log, with the columns that its folders give."""
    head = FileHead(path, max_rows)
    rows = max(map(len, head.columns.values()), default=0)
    for name, value in partition_values(path).items():
        head.columns.setdefault(name, [value] * rows)
    return head


def _log_settings(paths: Sequence[Path]) -> Iterator[Setting]:
    samples: list[FileHead] = []
    for candidates in (paths, paths[:0:-1]):  # the first readable file and the last, which may still be arriving
        for path in candidates:
            with suppress(UserError):
                if _log_columns(sample := _sample(path)):
                    samples.append(sample)
                    break
    if not samples or not (found := _log_columns(samples[0])):
        return
    time, label = found
    clicks = None if label else _counterpart(samples[0].path, "impression", "click")
    roles = assign_roles([each for each in samples if _log_columns(each) == found], time, label, clicks)
    yield Setting("time", roles.time)
    is_choice = len(roles.time_formats) > 1
    if is_choice:
        yield Setting(comment="The logs' dates can be read in more than one way. Choose a time_format before you run.")
    yield from (Setting("time_format", each, commented_out=is_choice) for each in roles.time_formats)
    if roles.label:
        yield Setting("label", roles.label)
    if roles.user:
        yield Setting("user", roles.user)
    yield from (
        Setting(role, names, "only what is known before the impression") for role, names in roles.fields.items()
    )
    if roles.separators:
        yield Setting("multi_valued", roles.separators, "if these cells are lists of values", commented_out=True)
    yield from (Setting(comment=f'Left out "{name}": {why}.') for name, why in roles.left_out.items())


INPUTS = [
    InputKind("clicks", "logs", "one impression on each row", _logs, "pattern", more_settings=_log_settings),
    InputKind(
        "clicks",
        "click_logs",
        "one click on each row",
        _click_logs,
        "pattern",
        needs="clicks.logs",
        more_settings=_key_setting,
    ),
]
