"""Taking in a project's log files: reading the new ones, adding the archive, and checking the whole."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.build.fingerprint import digest_of
from adtarget_dagster.clicks.logs.archive import read_archived, rotated_away
from adtarget_dagster.clicks.logs.cache import IngestCache, LogFile
from adtarget_dagster.clicks.logs.checks import BLOCKING, check_logs
from adtarget_dagster.clicks.logs.erasing import erase_from_shards
from adtarget_dagster.clicks.logs.index import IndexEntry, ShardIndex, split_entries
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.outliers import days_ahead, span_problem
from adtarget_dagster.clicks.logs.overlaps import ARCHIVED, DUPLICATE, FileDay, without_overlaps
from adtarget_dagster.clicks.logs.store import ShardStore
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.warehouse.sql import quote_value

Days = Mapping[date, Sequence[FileDay]]


def ingest(
    build: Build, paths: Sequence[Path], layout: LogLayout, options: ReadOptions, archived_before: date | None
) -> Outcome:
    """Build log_files. If a blocking check fails, the index and the archive stay as they were."""
    project, found = build.project, list(filter(Path.is_file, paths))
    erase_from_shards(project, build.compute)
    cache, index = IngestCache(build, layout, options), ShardIndex(project)
    previous = index.load()
    archived_days = {entry.day for entry in previous.archived}

    def is_archived(day: date) -> bool:
        return day in archived_days or day < (archived_before or date.min)

    files = dict(zip(map(project.name_of, found), cache.read(found), strict=True))
    parts = [part for name, file in files.items() for part in _file_days(name, file, layout)]
    present = [part.entry for part in parts]
    gone = rotated_away(cache, [each for each in previous.archived + previous.others if is_archived(each.day)], present)
    parts += [FileDay(entry, shard, ARCHIVED) for entry in gone if (shard := read_archived(cache, entry))]

    days = _by_day(cache, parts)
    if not days:
        raise _no_impressions(project.name_of(paths[0]), files)
    counted = {day: [part.shard for part in parts if part.status != DUPLICATE] for day, parts in days.items()}
    ahead = days_ahead({day: sum(shard.impressions for shard in shards) for day, shards in counted.items()})
    for day in ahead:
        del days[day], counted[day]
    if problem := span_problem({day: parts[0].entry.file for day, parts in days.items()}):
        raise UserError(problem)
    for path, (name, file) in zip(found, files.items(), strict=True):
        files[name] = _without_days(cache, path, file, ahead)
        build.set_aside(name, files[name].set_aside)

    checks = check_logs(layout, files, counted)
    if all(check.passed for check in checks if check.name in BLOCKING):
        in_use = cache.shards_in_use | {entry.original for entry in gone}
        index.save(split_entries(present + gone, is_archived, in_use))
        # The last run's shards stay, for a run that is still working from them.
        cache.store.keep_only(shards=in_use | set(previous.in_use), results=cache.results_in_use)
    build.store_rows(
        (part.entry.file, day, part.status, part.shard.impressions, part.shard.clicks, part.shard.name, part.repeated)
        for day, parts in days.items()
        for part in parts
    )
    impressions = sum(shard.impressions for shards in counted.values() for shard in shards)
    return Outcome(
        summary=_describe(impressions, days, files, ahead),
        figures={"files": len(files), "days": len(days), "impressions": impressions},
        checks=checks,
        days={day: digest_of([shard.digest for shard in shards]) for day, shards in counted.items()},
    )


def link_day(build: Build) -> int:
    """Store the shards that log_files lists for the day."""
    listed = f"from log_files where day = {quote_value(build.day)} and status <> '{DUPLICATE}'"
    names = [name for (name,) in build.db.execute(f"select piece {listed} order by piece").fetchall()]
    store = ShardStore(build.project)
    if not all(map(store.is_intact, names)):
        raise UserError(f"The stored logs of {build.day} are missing or damaged. Run `adtarget run --force log_files`.")
    return build.store_files([store.shards / name for name in names])


def _file_days(name: str, file: LogFile, layout: LogLayout) -> list[FileDay]:
    columns = {field.header: field.column for field in layout.texts if field.column not in file.absent}
    return [FileDay(IndexEntry(name, file.digest, shard.day, shard.name, columns), shard) for shard in file.shards]


def _by_day(cache: IngestCache, parts: Sequence[FileDay]) -> dict[date, list[FileDay]]:
    days = defaultdict(list)
    for part in parts:
        days[part.shard.day].append(part)
    return {
        day: sorted(without_overlaps(cache, days[day]), key=lambda part: (part.shard.digest, part.entry.file))
        for day in sorted(days)
    }


def _without_days(cache: IngestCache, path: Path, file: LogFile, ahead: Sequence[date]) -> LogFile:
    """The file with its rows of these days set aside."""
    if not (own := [shard.day for shard in file.shards if shard.day in ahead]):
        return file
    set_aside = cache.rows_of_days(path, file, own, "lies ahead of the rest of the logs, with too few rows for a day")
    shards = [shard for shard in file.shards if shard.day not in own]
    return replace(file, shards=shards, set_aside=sorted(file.set_aside + set_aside))


def _no_impressions(pattern: str, files: Mapping[str, LogFile]) -> UserError:
    if files:
        return UserError(f"There is no impression in {', '.join(list(files)[:3])}. Add a log with at least one row.")
    return UserError(f"No file matches {pattern}. Put the logs there, or correct `logs` under [clicks].")


def _describe(impressions: int, days: Days, files: Mapping[str, LogFile], ahead: Sequence[date]) -> str:
    sentences = [f"{impressions:,} impressions from {min(days)} to {max(days)}."]
    if repeated := sum(part.repeated for parts in days.values() for part in parts):
        sentences.append(f"Files overlap by {repeated:,} rows, which count once.")
    if ahead:
        sentences.append(f"The few rows dated {ahead[0]} or later are set aside until the logs catch up with them.")
    if empty := [name for name, file in files.items() if not file.shards and not file.set_aside]:
        sentences.append(f"Files without any: {len(empty)}, such as {empty[-1]}.")
    return " ".join(sentences)
