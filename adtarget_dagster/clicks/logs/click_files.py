"""Clicks that arrive in files of their own, joined to their impressions by a key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from adtarget_dagster.build.fingerprint import digest_of
from adtarget_dagster.clicks.logs.cache import EMPTY_FILE, IngestCache
from adtarget_dagster.clicks.logs.index import IndexEntry
from adtarget_dagster.clicks.logs.reading import read_clicks
from adtarget_dagster.clicks.logs.shards import KEYS_PREFIX, Shard
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import SetAside
from adtarget_dagster.warehouse.engine import sql_paths
from adtarget_dagster.warehouse.sql import Query, query

# A file of clicks is joined only with the days around its own, so that a new one does not scan all history.
MAX_DELAY = timedelta(days=30)
_CLOCK_ERROR = timedelta(days=1)

_IMPRESSIONS_PER_KEY, _SPARE_IMPRESSIONS = 1.1, 5  # a few impressions may be logged twice
# A day that should have this many clicks, and has under this share of them, has only the late ones of other files.
_EXPECTED_CLICKS, _ARRIVED_SHARE = 10, 0.1


@dataclass(frozen=True)
class ClickKeys:
    """The name of a stored file of clicks' keys, if there are any, and the days that their impressions may be on."""

    name: str | None = None
    first_day: date = date.min
    last_day: date = date.max
    set_aside: list[SetAside] = field(default_factory=list)


def read_click_file(cache: IngestCache, path: Path) -> ClickKeys:
    def read() -> ClickKeys:
        report, keys, (first, last) = read_clicks(cache.db, path, cache.layout, cache.options)
        days = (first - MAX_DELAY, last + _CLOCK_ERROR) if first and last else (date.min, date.max)
        return ClickKeys(_store(cache, keys), *days, report.set_aside)

    digest = cache.file_digest(path)
    if digest == EMPTY_FILE:
        return ClickKeys()
    return cache.remember(["clicks", digest], ClickKeys, read, is_valid=lambda: cache.file_digest(path) == digest)


def with_clicks(
    cache: IngestCache, entry: IndexEntry, files: Sequence[ClickKeys], archived: Sequence[str]
) -> IndexEntry:
    """The entry with the keys of its clicked impressions. `archived` names those that its day has had before."""
    sources = {each.name for each in files if each.name and each.first_day <= entry.day <= each.last_day}
    sources.update(archived)
    if not sources or not cache.layout.key_field or not entry.has(cache.layout.key_field):
        return entry

    def match() -> ClickKeys:
        shard, clicks = ([cache.store.shards / name for name in names] for names in ([entry.original], sorted(sources)))
        matched = query("clicks/logs/clicked_keys", file=sql_paths(shard), clicks=sql_paths(clicks))
        cache.db.execute(f"create or replace temp table clicked_keys as {matched.text}")
        [(keys, impressions)] = cache.db.execute("select count(*), sum(impressions) from clicked_keys").fetchall()
        if keys and impressions > _IMPRESSIONS_PER_KEY * keys + _SPARE_IMPRESSIONS:
            raise UserError(
                f"`key` under [clicks] does not tell impressions apart: {keys:,} clicks match {impressions:,} rows of "
                f'{entry.file}. Name a column that does, or several, such as key = ["request_id", "slot"].'
            )
        return ClickKeys(_store(cache, Query("clicked_keys", "select join_key from clicked_keys")))

    return replace(entry, clicks=cache.remember([entry.original, sorted(sources)], ClickKeys, match).name)


def days_without_clicks(
    days: Mapping[date, Sequence[Shard]], files: Mapping[str, ClickKeys], pattern: str
) -> list[date]:
    """The days whose clicks have not arrived. Taken as they are, they would teach a model that nobody clicks."""
    shown = {day: sum(shard.impressions for shard in shards) for day, shards in days.items()}
    clicks = {day: count for day, shards in days.items() if (count := sum(shard.clicks for shard in shards))}
    if clicks:
        # Neither a tiny day nor a bot's day may raise the rate that is expected.
        overall = sum(clicks.values()) / sum(shown[day] for day in clicks)
        rate = min(overall, median(count / shown[day] for day, count in clicks.items()))
        expected = {day: rate * shown[day] for day in days if rate * shown[day] >= _EXPECTED_CLICKS}
        return [day for day, count in expected.items() if clicks.get(day, 0) < _ARRIVED_SHARE * count]
    if not files:
        raise UserError(f"No file matches {pattern}. Put the clicks there, or correct `click_logs` under [clicks].")
    if filled := [name for name, file in files.items() if file.name]:
        raise UserError(f"No click in {filled[0]} matches an impression. Check `key` under [clicks], and the dates.")
    return []


def _store(cache: IngestCache, keys: Query) -> str | None:
    """Name the file after its keys, so that a day is redone only if it gains or loses a click."""
    [(total,)] = cache.db.execute(f"select bit_xor(md5_number(join_key)) from ({keys.text}\n)").fetchall()
    if total is None:
        return None
    cache.store.add(cache.db, name := f"{KEYS_PREFIX}{digest_of(total)[:32]}.parquet", f"{keys.text}\n")
    return name
