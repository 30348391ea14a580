"""Taking in a project's log files: reading the new ones, adding the archive, and checking the whole."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from adtarget_dagster.build import Build
from adtarget_dagster.clicks.logs.cache import IngestCache, LogFile, ShardStore
from adtarget_dagster.clicks.logs.checks import check_logs
from adtarget_dagster.clicks.logs.erasing import erase_from_shards
from adtarget_dagster.clicks.logs.index import DUPLICATE, IndexEntry, ShardIndex
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.outliers import span_problem
from adtarget_dagster.clicks.logs.shards import Shard
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.warehouse.manifest import Check


@dataclass(frozen=True)
class IngestedLogs:
    """The files present, each day of each file present or archived, and the shards that count on each day."""

    files: dict[str, LogFile]
    entries: list[IndexEntry]
    days: dict[date, list[Shard]]
    checks: list[Check]

    @property
    def impressions(self) -> int:
        return sum(shard.impressions for shards in self.days.values() for shard in shards)

    @property
    def day_digests(self) -> dict[date, str]:
        return {
            day: hashlib.sha256(" ".join(shard.digest for shard in shards).encode()).hexdigest()
            for day, shards in self.days.items()
        }


def ingest(
    build: Build, paths: Sequence[Path], layout: LogLayout, options: ReadOptions, archived_before: date | None
) -> IngestedLogs:
    """Hold the lock of log_files. If a blocking check fails, the index stays as it was."""
    project, found = build.project, list(filter(Path.is_file, paths))
    erase_from_shards(project, build.compute)
    cache = IngestCache(build.db, ShardStore.of(project.state), layout, options, build.code_version)
    files = dict(zip(map(project.name_of, found), cache.read(found, project.digest, build.progress), strict=True))
    previous = ShardIndex.load(cache.store)
    index = previous.successor(cache, files, archived_before)
    _require_days(index.entries, files, project.name_of(paths[0]))
    days = defaultdict(list)
    for entry in index.entries:
        if entry.status != DUPLICATE:
            days[entry.shard.day].append(entry.shard)
    checks = check_logs(cache.layout, files, days)
    if all(check.passed for check in checks if check.blocking):
        index.commit(cache, previous)
    return IngestedLogs(files, index.entries, dict(days), checks)


def _require_days(entries: Sequence[IndexEntry], files: Mapping[str, LogFile], pattern: str) -> None:
    if not entries and not files:
        raise UserError(f"No file matches {pattern}. Put the logs there, or correct `logs` under [clicks].")
    if not entries:
        raise UserError(f"There is no impression in {pattern}. Add a log with at least one row.")
    if problem := span_problem({entry.shard.day: entry.file for entry in entries}):
        raise UserError(problem)
