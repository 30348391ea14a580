"""Taking in a project's log files: reading the new ones, adding the archive, and checking the whole."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from adtarget_dagster.build import Build
from adtarget_dagster.clicks.logs.checks import check_logs
from adtarget_dagster.clicks.logs.erasing import erase_from_library
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.ledger import DUPLICATE, Entry, Ledger
from adtarget_dagster.clicks.logs.library import Library, LogFile, Shelves
from adtarget_dagster.clicks.logs.pieces import Piece
from adtarget_dagster.clicks.logs.strays import span_problem
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.warehouse.manifest import Check


@dataclass(frozen=True)
class Intake:
    """The files present, each day of each file present or archived, and the pieces that count on each day."""

    files: dict[str, LogFile]
    entries: list[Entry]
    days: dict[date, list[Piece]]
    checks: list[Check]

    @property
    def impressions(self) -> int:
        return sum(piece.impressions for pieces in self.days.values() for piece in pieces)

    @property
    def day_digests(self) -> dict[date, str]:
        return {
            day: hashlib.sha256(" ".join(piece.digest for piece in pieces).encode()).hexdigest()
            for day, pieces in self.days.items()
        }


def take_in(
    build: Build, paths: Sequence[Path], layout: LogLayout, options: ReadOptions, archived_before: date | None
) -> Intake:
    """Hold the lock of log_files. If a blocking check fails, the ledger stays as it was."""
    project, found = build.project, list(filter(Path.is_file, paths))
    erase_from_library(project, build.compute)
    library = Library(build.db, Shelves.of(project.state), layout, options, build.code_version)
    files = dict(zip(map(project.name_of, found), library.read(found, project.digest, build.progress), strict=True))
    previous = Ledger.load(library.shelves)
    ledger = previous.successor(library, files, archived_before)
    _require_days(ledger.entries, files, project.name_of(paths[0]))
    days = defaultdict(list)
    for entry in ledger.entries:
        if entry.status != DUPLICATE:
            days[entry.piece.day].append(entry.piece)
    checks = check_logs(library.layout, files, days)
    if all(check.passed for check in checks if check.blocking):
        ledger.commit(library, previous)
    return Intake(files, ledger.entries, dict(days), checks)


def _require_days(entries: Sequence[Entry], files: Mapping[str, LogFile], pattern: str) -> None:
    if not entries and not files:
        raise UserError(f"No file matches {pattern}. Put the logs there, or correct `logs` under [clicks].")
    if not entries:
        raise UserError(f"There is no impression in {pattern}. Add a log with at least one row.")
    if problem := span_problem({entry.piece.day: entry.file for entry in entries}):
        raise UserError(problem)
