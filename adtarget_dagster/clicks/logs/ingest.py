"""Taking in a project's log files: reading the new ones, adding the archive, and checking the whole."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.build.fingerprint import digest_of
from adtarget_dagster.clicks.logs.archive import requiring_intact, rotated_away
from adtarget_dagster.clicks.logs.cache import IngestCache, LogFile
from adtarget_dagster.clicks.logs.checks import BLOCKING, check_logs
from adtarget_dagster.clicks.logs.click_files import ClickKeys, days_without_clicks, read_click_file, with_clicks
from adtarget_dagster.clicks.logs.erasing import erase_from_shards
from adtarget_dagster.clicks.logs.index import IndexEntry, ShardIndex, split_entries
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.outliers import days_ahead, span_problem
from adtarget_dagster.clicks.logs.overlaps import ARCHIVED, DUPLICATE, READ, FileDay, without_overlaps
from adtarget_dagster.clicks.logs.store import ShardStore
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.warehouse.sql import quote_value

Days = Mapping[date, Sequence[FileDay]]


def ingest(
    build: Build,
    paths: Sequence[Path],
    click_paths: Sequence[Path],
    layout: LogLayout,
    options: ReadOptions,
    archived_before: date | None,
) -> Outcome:
    """Build log_files. If a blocking check fails, the index and the archive stay as they were."""
    project = build.project
    if both := sorted(set(paths) & set(click_paths)):
        raise UserError(f"{project.name_of(both[0])} matches both `logs` and `click_logs` under [clicks]. Narrow one.")
    erase_from_shards(project, build.compute)
    cache, index = IngestCache(build, layout, options), ShardIndex(project)
    previous = index.load()
    archived_days = {entry.day for entry in previous.archived}

    def is_archived(day: date) -> bool:
        return day in archived_days or day < (archived_before or date.min)

    found = list(filter(Path.is_file, paths))
    files = dict(zip(map(project.name_of, found), cache.read(found), strict=True))
    click_files = {project.name_of(path): read_click_file(cache, path) for path in click_paths if path.is_file()}
    archive = [entry for entry in previous.archived + previous.others if is_archived(entry.day)]
    entries, parts = _file_days(cache, files, list(click_files.values()), archive)
    days = _by_day(cache, parts)
    if not days:
        raise _no_impressions(project.name_of(paths[0]), files)
    counted = {day: [part.shard for part in parts if part.status != DUPLICATE] for day, parts in days.items()}
    ahead = days_ahead({day: sum(shard.impressions for shard in shards) for day, shards in counted.items()})
    waiting = days_without_clicks(counted, click_files, project.name_of(click_paths[0])) if click_paths else []
    for day in {*ahead, *waiting}:
        del days[day], counted[day]
    if problem := span_problem({day: parts[0].entry.file for day, parts in days.items()}):
        raise UserError(problem)
    for path, (name, file) in zip(found, files.items(), strict=True):
        files[name] = _without_days(cache, path, file, ahead)
    for name, read in (files | click_files).items():
        build.set_aside(name, read.set_aside)

    checks = check_logs(layout, files, counted)
    if all(check.passed for check in checks if check.name in BLOCKING):
        in_use = cache.shards_in_use | {name for entry in entries for name in entry.stored_files}
        index.save(split_entries(entries, is_archived, in_use))
        # The last run's shards stay, for a run that is still working from them.
        cache.store.keep_only(shards=in_use | set(previous.in_use), results=cache.results_in_use)
    build.store_rows(
        (part.entry.file, day, part.status, part.shard.impressions, part.shard.clicks, part.shard.name, part.repeated)
        for day, parts in days.items()
        for part in parts
    )
    impressions = sum(shard.impressions for shards in counted.values() for shard in shards)
    return Outcome(
        summary=_describe(impressions, days, files, ahead, waiting),
        figures={"files": len(files), "days": len(days), "impressions": impressions},
        checks=checks,
        days={day: digest_of([shard.digest for shard in shards]) for day, shards in counted.items()},
    )


def link_day(build: Build) -> int:
    """Store the shards that log_files lists for the day."""
    counted = f"select piece from log_files where day = {quote_value(build.day)} and status <> '{DUPLICATE}'"
    names = sorted(name for (name,) in build.db.execute(counted).fetchall())
    store = ShardStore(build.project)
    if not all(map(store.is_intact, names)):
        raise UserError(f"The stored logs of {build.day} are missing or damaged. Run `adtarget run --force log_files`.")
    return build.store_files([store.shards / name for name in names])


def _file_days(
    cache: IngestCache, files: Mapping[str, LogFile], click_files: Sequence[ClickKeys], archive: Sequence[IndexEntry]
) -> tuple[list[IndexEntry], list[FileDay]]:
    """Each day of each file, present or archived, with its clicks: as it is kept, and as it is used today."""
    present, label = [], cache.layout.label.header
    for name, file in files.items():
        columns = {each.header: each.column for each in cache.layout.stored_texts if each.column not in file.absent}
        for shard in file.shards:
            entry = IndexEntry(name, file.digest, shard.day, shard.name, columns, label=label, timezone=file.timezone)
            present.append((entry, shard))
    archived_clicks = defaultdict(list)
    for entry in archive:
        if entry.clicks:
            with requiring_intact(cache, entry):
                for shift in (-1, 0, 1):  # a new time zone moves impressions to the next day or the one before
                    archived_clicks[entry.day + timedelta(shift)].append(entry.clicks)
    gone = [(entry, None) for entry in rotated_away(cache, archive, [entry for entry, _ in present])]
    entries, parts = [], []
    for found, as_read in [*present, *gone]:
        with requiring_intact(cache, found):
            entries.append(entry := with_clicks(cache, found, click_files, archived_clicks[found.day]))
            used = [as_read] if as_read and not entry.clicks else cache.reread(entry)
            parts += [FileDay(entry, shard, READ if as_read else ARCHIVED) for shard in used]
    return entries, parts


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


def _describe(
    impressions: int, days: Days, files: Mapping[str, LogFile], ahead: Sequence[date], waiting: Sequence[date]
) -> str:
    sentences = [f"{impressions:,} impressions from {min(days)} to {max(days)}."]
    if repeated := sum(part.repeated for parts in days.values() for part in parts):
        sentences.append(f"Files overlap by {repeated:,} rows, which count once.")
    if ahead:
        sentences.append(f"The few rows dated {ahead[0]} or later are set aside until the logs catch up with them.")
    if waiting:
        sentences.append(f"Days left out until their clicks arrive: {len(waiting)}, such as {waiting[-1]}.")
    if empty := [name for name, file in files.items() if not file.shards and not file.set_aside]:
        sentences.append(f"Files without any: {len(empty)}, such as {empty[-1]}.")
    return " ".join(sentences)
