"""Running stale tables through Dagster in this process, so that the run shows in the UI's history."""

from collections.abc import Sequence

import dagster as dg

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Watcher
from adtarget_dagster.defs.instance import dagster_home
from adtarget_dagster.defs.jobs import MAIN_JOB, asset_definitions
from adtarget_dagster.defs.liveness import fail_killed_runs
from adtarget_dagster.defs.partitions import range_tags
from adtarget_dagster.warehouse.manifest import Partition

_SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def launch(plan: Plan, partitions: Sequence[Partition], watcher: Watcher) -> list[str]:
    """Materialise these partitions in one run, and return the messages of the steps that failed."""
    job = asset_definitions(plan, watcher).resolve_job_def(MAIN_JOB)
    with dg.DagsterInstance.from_config(str(dagster_home(plan.project))) as instance:
        fail_killed_runs(plan.project, instance)
        result = job.execute_in_process(
            instance=instance,
            asset_selection=[dg.AssetKey(name) for name in dict.fromkeys(partition.table for partition in partitions)],
            tags=range_tags(partitions),
            run_config=_SILENT,
            raise_on_error=False,
        )
    failures = [event for event in result.all_events if event.is_step_failure or event.is_resource_init_failure]
    errors = [str(getattr(event.event_specific_data, "error", event.message)) for event in failures]
    return errors or ([] if result.success else ["The run was stopped."])
