"""Running stale tables through Dagster in this process, so that the run shows in the UI's history."""

from collections.abc import Sequence
from uuid import uuid4

import dagster as dg
from sqlalchemy.exc import DBAPIError
from yaml import YAMLError

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Watcher
from adtarget_dagster.defs.history import event_log_held
from adtarget_dagster.defs.instance import dagster_home, discard_damaged_history
from adtarget_dagster.defs.jobs import MAIN_JOB, asset_definitions, selection
from adtarget_dagster.defs.liveness import fail_killed_runs
from adtarget_dagster.defs.partitions import daily_partitions
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.manifest import Partition

_SILENT = {"console": {"config": {"log_level": "CRITICAL"}}}


def launch(plan: Plan, partitions: Sequence[Partition], watcher: Watcher) -> list[str]:
    """Materialise these partitions in one run, and return the messages of the steps that failed."""
    home = dagster_home(plan.project)
    try:
        with _open_instance(str(home)) as instance:
            return _execute(plan, partitions, watcher, instance)
    except DBAPIError as error:
        if discard_damaged_history(plan.project):
            return launch(plan, partitions, watcher)
        raise UserError(
            f"Dagster's run history, which {home} sets up, cannot be used: {str(error.orig).strip()}. See that its "
            "disk has room and may be written, or its database reached. No table depends on the history."
        ) from None


def _open_instance(home: str) -> dg.DagsterInstance:
    try:
        return dg.DagsterInstance.from_config(home)
    except (dg.DagsterInvalidConfigError, YAMLError, UnicodeError) as error:
        raise UserError(f"Dagster cannot read dagster.yaml in {home}. Correct it or delete it. {error}") from None


def _execute(plan: Plan, partitions: Sequence[Partition], watcher: Watcher, instance: dg.DagsterInstance) -> list[str]:
    fail_killed_runs(plan.project, instance)
    names = {partition.table for partition in partitions}
    job = asset_definitions(plan, daily_partitions(plan), watcher, only=names).resolve_job_def(MAIN_JOB)
    forced = {name: {"config": {"force": True}} for name in names & plan.forced}
    config, run_id = {"loggers": _SILENT, "ops": forced}, str(uuid4())
    with event_log_held(instance, run_id):
        result = job.execute_in_process(config, instance, raise_on_error=False, run_id=run_id, **selection(partitions))
    failures = [event for event in result.all_events if event.is_step_failure or event.is_resource_init_failure]
    errors = [str(getattr(event.event_specific_data, "error", event.message)) for event in failures]
    return errors or ([] if result.success else ["The run was stopped."])
