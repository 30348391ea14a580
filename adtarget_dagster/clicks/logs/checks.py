"""What operators fear of a log. A check that proves the data wrong blocks; one that only finds it odd warns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from math import sqrt
from statistics import median
from typing import TYPE_CHECKING

from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS, LogField, LogLayout
from adtarget_dagster.warehouse.manifest import Check

if TYPE_CHECKING:
    from adtarget_dagster.clicks.logs.cache import LogFile
    from adtarget_dagster.clicks.logs.shards import Shard

BLOCKING = ("rows_reconcile", "no_vanished_field", "not_only_clicks")

# Warnings are about recent days only, or one bad day would keep them lit for good.
_RECENT_DAYS = 30
_VOLUME_JUMP, _RATE_JUMP, _STANDARD_ERRORS = 3, 2, 5
_TELLING_ROWS = 100  # fewer can be all blank, or all clicks, by chance
_SHOWN = 5


@dataclass(frozen=True)
class _Day:
    day: date
    impressions: int
    clicks: int
    filled: Counter[str]


def check_logs(layout: LogLayout, files: Mapping[str, LogFile], shards: Mapping[date, Sequence[Shard]]) -> list[Check]:
    """Check the files that are present, and the days that they and the archive make."""
    days = [_total(day, shards[day]) for day in sorted(shards)]
    recent = days[-1].day - timedelta(_RECENT_DAYS)
    vanished = (
        problem
        for field in layout.texts
        for problem in (*_lost_column(field, files, days), *_turned_blank(field, files, days))
    )
    return [
        _check("rows_reconcile", _unaccounted(files)),
        _check("no_vanished_field", vanished),
        _check("not_only_clicks", _only_clicks(layout.label, files, days)),
        _check("no_missing_day", _missing_days(days, recent)),
        _check("steady_volume", _volume_jumps(days, recent)),
        _check("steady_click_rate", _rate_jumps(days, recent)),
    ]


def _check(name: str, findings: Iterable[str]) -> Check:
    found = list(findings)
    more = [f"And {len(found) - _SHOWN} more."] if len(found) > _SHOWN else []
    return Check(name, passed=not found, detail=" ".join(found[:_SHOWN] + more))


def _total(day: date, shards: Sequence[Shard]) -> _Day:
    filled = sum((Counter(shard.filled) for shard in shards), Counter())
    return _Day(day, sum(shard.impressions for shard in shards), sum(shard.clicks for shard in shards), filled)


def _files_of(day: date, files: Mapping[str, LogFile]) -> str:
    names = [name for name, file in files.items() if any(shard.day == day for shard in file.shards)]
    return ", ".join(names[:3]) + (" and others" if len(names) > 3 else "") or "the archive"


def _unaccounted(files: Mapping[str, LogFile]) -> Iterator[str]:
    for name, file in files.items():
        placed = sum(shard.impressions for shard in file.shards) + len(file.set_aside) + file.skipped + file.erased
        if placed != file.rows_in:
            yield f"{name} has {file.rows_in:,} rows, but {placed:,} were kept, skipped or set aside. Export it again."


def _lost_column(field: LogField, files: Mapping[str, LogFile], days: Sequence[_Day]) -> Iterator[str]:
    """A column may be added on a later day, but never dropped."""
    # A file is dated by its busiest day, since a new one may also carry a few late rows.
    dated = {
        name: max(file.shards, key=lambda each: each.impressions).day for name, file in files.items() if file.shards
    }
    lacking = [name for name in dated if field.column in files[name].absent]
    having = [day for name, day in dated.items() if field.column not in files[name].absent]
    since = min(having or [each.day for each in days if each.filled[field.column]], default=None)
    if lacking and since is None:
        yield f"No log has a column '{field.header}' ({lacking[0]}, for one). Correct its name under [clicks]."
    for name in lacking:
        if since and dated[name] > since:
            yield (
                f"{name} has no column '{field.header}', which earlier logs have. "
                "Export it again, or take the field out of [clicks]."
            )


def _turned_blank(field: LogField, files: Mapping[str, LogFile], days: Sequence[_Day]) -> Iterator[str]:
    lacking = {shard.day for file in files.values() if field.column in file.absent for shard in file.shards}
    telling = [each for each in days if each.impressions >= _TELLING_ROWS and each.day not in lacking]
    for before, day in pairwise(telling):
        if not day.filled[field.column] and 2 * before.filled[field.column] >= before.impressions:
            yield (
                f"'{field.header}' is blank in every row of {day.day} ({_files_of(day.day, files)}), unlike on "
                f"{before.day}. Export that day again, or take the field out of [clicks]."
            )


def _only_clicks(label: LogField, files: Mapping[str, LogFile], days: Sequence[_Day]) -> Iterator[str]:
    clicked = [each for each in days if each.clicks == each.impressions]
    for each in clicked:
        if each.impressions >= _TELLING_ROWS or len(clicked) == len(days):
            yield (
                f"Every row of {each.day} ({_files_of(each.day, files)}) is a click. Export the impressions that were "
                f"not clicked too, or check that '{label.header}' is the right label."
            )


def _missing_days(days: Sequence[_Day], since: date) -> Iterator[str]:
    for before, day in pairwise(days):
        first, last = before.day + timedelta(1), day.day - timedelta(1)
        if first <= last and last > since:
            yield f"No impressions on {first}." if first == last else f"No impressions from {first} to {last}."


def _with_week_before(days: Sequence[_Day], since: date) -> Iterator[tuple[_Day, Sequence[_Day]]]:
    for position, day in enumerate(days):
        if day.day > since and position >= 3:
            yield day, days[max(0, position - WINDOW_DAYS) : position]


def _volume_jumps(days: Sequence[_Day], since: date) -> Iterator[str]:
    for day, before in _with_week_before(days, since):
        usual = median(each.impressions for each in before)
        low, high = sorted([usual, day.impressions])
        if high >= max(_VOLUME_JUMP * low, _TELLING_ROWS):
            yield f"{day.day} has {day.impressions:,} impressions, against about {usual:,.0f} a day before."


def _rate_jumps(days: Sequence[_Day], since: date) -> Iterator[str]:
    for day, before in _with_week_before(days, since):
        usual, rate = median(each.clicks / each.impressions for each in before), day.clicks / day.impressions
        low, high = sorted([usual, rate])
        noise = sqrt(high * (1 / day.impressions + 1 / sum(each.impressions for each in before)))
        if high >= _RATE_JUMP * low and high - low > _STANDARD_ERRORS * noise:
            yield f"{day.day} has a click rate of {rate:.2%}, against about {usual:.2%} before."
