"""`adtarget run`: asking what is stale, and launching it until nothing is."""

from collections.abc import Sequence
from pathlib import Path

from filelock import Timeout

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import prune_and_publish
from adtarget_dagster.build.refresh import Watcher
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.manifest import Partition

# The logs' days take one round and the rest another. The others are for files that change meanwhile.
MAX_ROUNDS = 5


def run(folder: Path | str, names: Sequence[str] = (), watcher: Watcher | None = None) -> Plan:
    """Bring the named assets (default: all) and their inputs up to date."""
    watcher = watcher or Watcher()
    turn = open_plan(folder).project.run_lock
    try:
        turn.acquire(blocking=False)
    except Timeout:
        watcher.waiting()
        turn.acquire()
    try:
        for _ in range(MAX_ROUNDS):
            plan = open_plan(folder)
            if not (partitions := plan.next_partitions(names)):
                prune_and_publish(plan)
                return plan
            watcher.planned(plan.outdated(names))
            _launch(plan, partitions, watcher)
    finally:
        turn.release()
    raise UserError(f"The inputs of {partitions[0].table} keep changing. Run again once they are fully written.")


def _launch(plan: Plan, partitions: Sequence[Partition], watcher: Watcher) -> None:
    from adtarget_dagster.defs.launch import launch  # Dagster takes seconds to load, and often nothing is stale

    failures = launch(plan, partitions, watcher)
    if bugs := [error for error in watcher.errors if not isinstance(error, UserError)]:
        raise bugs[0]
    if mistakes := {str(error): error.private for error in watcher.errors if isinstance(error, UserError)}:
        raise UserError("\n".join(mistakes), private="\n".join(filter(None, mistakes.values())))
    if failures:
        raise RuntimeError(failures[0])
