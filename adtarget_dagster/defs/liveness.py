"""Telling live runs from killed ones, which Dagster's default launcher would show as running for ever."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.project import Project

# A run that is not marked as alive after this long lost its process while it was starting.
STARTUP_SECONDS = 600
FETCH_JOB = "fetch_inputs"  # the one job that builds no table

_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")]


@contextmanager
def alive(project: Project, run_id: str) -> Iterator[None]:
    """Mark a run as working. The system releases the lock if the process dies, and the mark is left without it."""
    mark = _mark(project, run_id)
    with _lock(mark):
        mark.touch()
        try:
            yield
        finally:
            mark.unlink()
    mark.with_suffix(".lock").unlink(missing_ok=True)


def fail_killed_runs(project: Project, instance: dg.DagsterInstance) -> None:
    """Record killed runs as failed, which also frees their places in Dagster's queue."""
    for mark in project.state.glob("runs/*.started"):
        with suppress(Timeout):
            with _lock(mark).acquire(blocking=False):
                run = instance.get_run_by_id(mark.stem)
                if mark.exists() and run and not run.is_finished:
                    instance.report_run_failed(run, "The run's process was killed.")
                if run:  # else it is another Dagster instance's to report
                    mark.unlink(missing_ok=True)
            mark.with_suffix(".lock").unlink(missing_ok=True)


def tables_in_runs(plan: Plan, instance: dg.DagsterInstance) -> set[str]:
    """The tables that a queued or working run has selected, whoever launched it."""
    tables: set[str] = set()
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        run, recent = record.dagster_run, time.time() - record.update_timestamp.timestamp() < STARTUP_SECONDS
        is_live = recent or run.status == dg.DagsterRunStatus.QUEUED or _mark(plan.project, run.run_id).exists()
        if is_live and run.job_name != FETCH_JOB:
            tables.update([key.to_user_string() for key in run.asset_selection] if run.asset_selection else plan.tables)
    return tables


def _mark(project: Project, run_id: str) -> Path:
    return project.state / "runs" / f"{run_id}.started"


def _lock(mark: Path) -> FileLock:
    return FileLock(mark.with_suffix(".lock"))
