"""The project's own Dagster instance, which holds its run history."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.files import digest_of, write_atomically

_CONFIG = """\
# Dagster's settings for this project. adtarget writes them once; they are yours to change.
telemetry:
  enabled: false
nux:
  enabled: false
# Dagster would keep the terminal's output for good, and that may quote a row.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
# Each run already uses every core.
concurrency:
  runs:
    max_concurrent_runs: 2
retention:
  sensor:
    purge_after_days: 7
"""
_QUIET = """
# Runs would print each of their events to the terminal. The UI still has them all.
python_logs:
  python_log_level: WARNING
"""
# Dagster reads its folder's path as a glob pattern to find dagster.yaml, and as a URL to open SQLite.
_MISREAD = frozenset("*?[%")
_DATABASES = ("history/runs.db", "history/runs/index.db", "schedules/schedules.db")


def dagster_home(project: Project) -> Path:
    """The path to give Dagster for the instance's folder: DAGSTER_HOME if that is set, else inside the project."""
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    home = _folder(project)
    if home.is_relative_to(project.state):
        config = home / "dagster.yaml"
        text = config.read_text("utf-8", errors="replace") if config.exists() else ""
        if "python_logs" not in text:
            write_atomically(config, (text if text.strip("\0 \n") else _CONFIG) + _QUIET)
    elif not home.is_dir():
        raise UserError(f"DAGSTER_HOME is {home}, which is no folder. Make it, or unset DAGSTER_HOME.")
    return home if _MISREAD.isdisjoint(str(home)) else _plain_link(home)


def discard_damaged_history(project: Project) -> bool:
    """Start the project's own history again if it is damaged. The status sensor then reports every table anew."""
    home = _folder(project)
    damaged = home.is_relative_to(project.state) and [name for name in _DATABASES if _is_damaged(home / name)]
    for folder in {Path(name).parts[0] for name in damaged or ()}:
        shutil.rmtree(home / folder)
    return bool(damaged)


def _folder(project: Project) -> Path:
    # Where Dagster would misread the usual path, nothing is kept there: it would open it with its telemetry on.
    usual, linked = project.state / "dagster", project.state / "dagster-linked"
    own, other = (usual, linked) if _MISREAD.isdisjoint(str(usual)) else (linked, usual)
    if not own.exists():
        with suppress(FileNotFoundError):
            other.rename(own)  # the project has moved
    named = Path(os.environ.get("DAGSTER_HOME") or own).resolve()
    return own if named == usual else named


def _plain_link(home: Path) -> Path:
    link = Path.home() / ".cache" / "adtarget" / digest_of(home)[:16]
    if not _MISREAD.isdisjoint(str(link)):
        raise UserError(
            f"Dagster cannot work in {home}. Set DAGSTER_HOME to a folder without *, ?, [ or % in its path."
        )
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(home, target_is_directory=True)
    return link


def _is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True)) as db:
            db.execute("select * from alembic_version")  # an emptied file is sound, but has no tables
            return db.execute("pragma quick_check").fetchall() != [("ok",)]
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
