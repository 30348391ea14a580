"""The role of each column of a log, as `adtarget init` proposes it: time, label, key, user, or a kind of field."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from pathlib import Path

from adtarget_dagster.clicks.leaks import reason_to_leave_out
from adtarget_dagster.inputs.casts import NO, YES
from adtarget_dagster.inputs.fields import USER_HEADERS
from adtarget_dagster.inputs.headers import mentions, normalise
from adtarget_dagster.inputs.recognition import FileHead
from adtarget_dagster.inputs.times import time_sql
from adtarget_dagster.settings.clicks import MAX_PAIRS
from adtarget_dagster.warehouse.engine import connect
from adtarget_dagster.warehouse.sql import query

ROLES = ("user_fields", "context_fields", "ad_fields")
_LABELS = ("click", "clicked", "is_click", "is_clicked", "clk", "has_click", "clicks", "label")
_TIMES = ("timestamp", "event_time", "impression_time", "datetime", "time_ms", "ts", "time", "shown_at", "created_at")
_COARSE_TIMES = ("hour", "date", "dt", "day")
_USERS = ("user_id", *USER_HEADERS, "device_id", "device", "cookie_id", "cookie", "client_id", "anonymous_id", "idfa")
_KEY_WORDS, _KEY_CANDIDATES = "key|request|impression|imp|auction|event|bid|uuid|^id$", 8
_ROLE_WORDS = {
    "user_fields": r"user|customer|member|visitor|gender|sex|age|income|education|occupation|segment",
    "ad_fields": r"ad|adid|adgroup|advertiser|campaign|creative|item|product|brand|keywords?|video|author|tags?",
    "context_fields": r"os|device|browser|platform|city|country|region|site|app|page|placement|position|pos|slot|tab",
}
_TIME_FORMATS = ["%y%m%d%H", "%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"] + [
    f"{order}/{year}".replace("/", mark) + clock
    for order in ("%d/%m", "%m/%d")
    for year in ("%Y", "%y")
    for mark in "/.-"
    for clock in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
]


@dataclass
class LogRoles:
    time: str
    label: str
    user: str | None
    time_formats: list[str]
    """Those that fit every time seen. None are needed for ISO and epoch times; several mean a choice."""
    fields: dict[str, list[str]] = field(default_factory=lambda: {role: [] for role in ROLES})
    separators: dict[str, str] = field(default_factory=dict)
    """Fields that may hold several values."""
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def pairs(self) -> int:
        of_user, of_context, of_ad = (len(self.fields[role]) for role in ROLES)
        return (bool(self.user) + of_user) * (of_context + of_ad + 2)


def time_and_label(sample: FileHead) -> tuple[str, str] | None:
    """The two columns that make a file a log."""
    if any(mentions(name, "impressions|impr") for name in sample.columns):
        return None  # a report's rows are totals
    label = next((name for name in _named(sample, _LABELS) if _mostly_flags(sample.columns[name])), None)
    return (time, label) if (time := time_column(sample)) and label else None


def time_column(sample: FileHead) -> str | None:
    dated = (name for name, cells in sample.columns.items() if cells and re.match(r"\d{4}-\d\d-\d\d.\d", cells[0]))
    # These may also be the hour of the day, or the day of the month.
    coarse = (name for name in _named(sample, _COARSE_TIMES) if all(len(cell) > 4 for cell in sample.columns[name][:1]))
    return next(chain(_named(sample, _TIMES), dated, coarse), None)


def _named(sample: FileHead, names: Sequence[str]) -> Iterator[str]:
    """The columns with these names, and then the nested fields that end in one, such as event.clicked."""
    yield from filter(None, (sample.find([name]) for name in names))
    for name in names:
        yield from (header for header in sample.columns if normalise(header.rpartition(".")[2]) == normalise(name))


def assign_roles(samples: Sequence[FileHead], time: str, label: str, clicks: Path | None) -> LogRoles:
    """Decide from samples of the first and last files. `clicks` is a file of clicks, for logs that have no label."""
    columns: dict[str, list[str]] = {}
    partial = {}
    for name in dict.fromkeys(name for sample in samples for name in sample.columns):
        headers = [sample.find([name]) for sample in samples]
        if not all(headers):
            partial[name] = "not every file has it"
        elif name == headers[0]:
            columns[name] = [cell for sample in samples for cell in sample.columns[sample.find([name]) or name]]
    times = columns.pop(time)
    for name in key_columns(FileHead(clicks), samples[0])[:1] if clicks else []:
        columns.pop(name, None)
    clicked = [cell.lower() in YES for cell in columns.pop(label, [""] * len(times))]
    time_formats = _fitting_formats(times)
    user = next((name for name in _named(samples[0], _USERS) if _holds_people(name, columns.get(name, []))), None)
    users = columns.pop(user) if user else []
    roles = LogRoles(time, label, user, time_formats, left_out=partial)
    for name, cells in columns.items():
        if reason := reason_to_leave_out(name, cells, clicked):
            roles.left_out[name] = reason
            continue
        chosen = roles.fields[_role(name, cells, users, [columns[ad] for ad in roles.fields["ad_fields"]])]
        chosen.append(name)
        if roles.pairs > MAX_PAIRS:
            roles.left_out[chosen.pop()] = f"the fields may make at most {MAX_PAIRS} pairs"
        elif separator := _separator(cells):
            roles.separators[name] = separator
    return roles


def _mostly_flags(cells: Sequence[str]) -> bool:
    return sum(cell.lower() in YES or cell.lower() in NO for cell in cells) >= 0.9 * len(cells)


def _holds_people(name: str, cells: Sequence[str]) -> bool:
    """A column called device may hold ids, or just phone, tablet and desktop."""
    return bool(cells) and (name.lower().rpartition(".")[2] != "device" or len(set(cells)) > min(20, len(cells) / 5))


def _role(name: str, cells: Sequence[str], users: Sequence[str], ads: Sequence[Sequence[str]]) -> str:
    for role, pattern in _ROLE_WORDS.items():
        if mentions(name, pattern):
            return role
    if _determines(users, cells):
        return "user_fields"
    return "ad_fields" if any(_determines(ad, cells) for ad in ads[:3]) else "context_fields"


def _determines(keys: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether a key that comes again nearly always has the same value as before."""
    first: dict[str, str] = {}
    changes = sum(first.setdefault(key, cell) != cell for key, cell in zip(keys, cells, strict=False))
    repeats = len(keys) - len(first)
    return repeats >= 20 and changes <= 0.01 * repeats and len(set(cells)) > 1


def _separator(cells: Sequence[str]) -> str | None:
    lists = [cell for cell in cells[:2000] if not cell.startswith(("(", "["))]  # (10,50] is one band
    return next((mark for mark in ",|;" if sum(mark in cell for cell in lists) > 0.02 * len(cells[:2000])), None)


def _fitting_formats(cells: Sequence[str]) -> list[str]:
    """The formats with which the reader understands these times, unless it needs none."""
    times = sorted(set(filter(None, cells)))
    with connect() as db:
        db.execute(
            "create table times as select unnest(cast(? as varchar[])) as cell", [times[:: len(times) // 200 + 1]]
        )

        def fits(pattern: str | None) -> bool:
            read = query("clicks/times_fit", parsed=time_sql("cell", "UTC", pattern), pattern=pattern)
            return bool(db.execute(read.text).fetchall()[0][0])

        return list(filter(fits, _TIME_FORMATS)) if times and not fits(None) else []


def key_columns(clicks: FileHead, shown: FileHead) -> list[str]:
    """The fewest columns of both files that tell the impressions apart. The first is named as a key is."""
    shared = [name for name in shown.columns if clicks.find([name]) and all(shown.columns[name])]
    shared.sort(
        key=lambda name: (not mentions(name, _KEY_WORDS), name == time_column(shown), name == shown.find(_USERS))
    )
    for names in chain(combinations(shared, 1), combinations(shared[:_KEY_CANDIDATES], 2)):
        rows = list(zip(*(shown.columns[name] for name in names), strict=True))
        if mentions(names[0], _KEY_WORDS) and len(set(rows)) >= 0.99 * len(rows):
            return list(names)
    return []
