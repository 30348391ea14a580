"""`adtarget run`: asking what is stale, and launching it until nothing is."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import Timeout

from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import prune_and_publish
from adtarget_dagster.build.refresh import Watcher
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.remote.fetching import fetch_inputs
from adtarget_dagster.safeguard import resume_erasure, safeguard, safeguarded, withdraw_outdated
from adtarget_dagster.warehouse.manifest import Partition

# The logs' days take one round and the rest another. The others are for files that change meanwhile.
MAX_ROUNDS = 5


def run(folder: Path | str, names: Sequence[str] = (), watcher: Watcher | None = None, *, force: bool = False) -> Plan:
    """Bring the named assets (default: all) and their inputs up to date."""
    try:
        with safeguarded(folder):
            plan = _fetch_and_run(folder, names, watcher or Watcher(), force)
        if note := safeguard(folder, plan):  # the named assets may have left the lists outdated
            logging.getLogger(__name__).warning(note)
    finally:
        ListFiles(Path(folder)).hand_over()
    return plan


def _fetch_and_run(folder: Path | str, names: Sequence[str], watcher: Watcher, force: bool) -> Plan:
    """A source that cannot be reached fails the run, but only after all that its last copy allows is done."""
    plan = open_plan(folder)
    errors = fetch_inputs(plan.project, plan.settings, watcher.fetching)
    try:
        plan = _run_in_turn(plan.project, names, watcher, force)
    except UserError as error:
        if not errors:
            raise
        others = [line for line in str(error).splitlines() if not line.startswith(tuple(map(str, errors)))]
        errors.append(UserError("\n".join(others), private=error.private))
    if errors:
        private = "\n".join(error.private for error in errors if error.private)
        raise UserError("\n".join(map(str, errors)).strip(), private=private)
    return plan


def _run_in_turn(project: Project, names: Sequence[str], watcher: Watcher, force: bool) -> Plan:
    turn = project.run_lock
    try:
        turn.acquire(blocking=False)
    except Timeout:
        watcher.waiting()
        turn.acquire()
    try:
        resume_erasure(project)
        launched: set[str] = set()
        for _ in range(MAX_ROUNDS):
            plan = open_plan(project.folder)
            if force:
                plan.force(set(names or plan.tables) - launched)
            if not (partitions := plan.next_partitions(names)):
                prune_and_publish(plan)
                return plan
            watcher.planned(plan.outdated(names))
            withdraw_outdated(plan.project.folder, plan)  # now, since the run may be killed
            if "exports" not in plan.tables:  # its lists are emptied first, so that the report names the removals
                safeguard(project.folder, plan)
            _launch(plan, partitions, watcher)
            launched |= {partition.table for partition in partitions}
    finally:
        turn.release()
    raise UserError(f"The inputs of {partitions[0].table} keep changing. Run again once they are fully written.")


def _launch(plan: Plan, partitions: Sequence[Partition], watcher: Watcher) -> None:
    with ThreadPoolExecutor(1) as pool:  # loading Dagster leaves a core free
        pool.submit(plan.digest_files, {partition.table for partition in partitions})
        from adtarget_dagster.defs.launch import launch  # slow to load, and often nothing is stale

    failures = launch(plan, partitions, watcher)
    if bugs := [error for error in watcher.errors if not isinstance(error, UserError)]:
        raise bugs[0]
    if mistakes := {str(error): error.private for error in watcher.errors if isinstance(error, UserError)}:
        raise UserError("\n".join(mistakes), private="\n".join(filter(None, mistakes.values())))
    if failures:
        raise RuntimeError(failures[0])
