"""Sensors and the daily schedule. They ask the same plan as `adtarget run` what is out of date."""

import json
import time
from collections.abc import Iterable

import dagster as dg

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import prune_and_publish
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.defs.jobs import earlier_days, main
from adtarget_dagster.defs.liveness import fail_killed_runs
from adtarget_dagster.defs.partitions import daily_partitions, range_tags
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.files import digest_of
from adtarget_dagster.warehouse.manifest import Partition

# A run that is still starting after this long lost its process before it could be marked as alive.
STARTUP_SECONDS = 600


def automation_definitions(plan: Plan) -> dg.Definitions:
    if not plan.tables:
        return dg.Definitions()
    groups = dict.fromkeys(table.group for table in plan.tables.values())
    return dg.Definitions(sensors=[_sensor(plan, group) for group in groups], schedules=[_schedule(plan)])


def _sensor(loaded: Plan, group: str) -> dg.SensorDefinition:
    automation, first_day = loaded.settings.automation, daily_partitions(loaded).start.date()

    @dg.sensor(
        name=f"{group}_inputs",
        jobs=[main, earlier_days],
        description=f"Redoes the {group} tables whose files, settings, SQL or input tables have changed.",
        minimum_interval_seconds=automation.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING if automation.enabled else dg.DefaultSensorStatus.STOPPED,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        plan = open_plan(loaded.project.folder)
        fail_killed_runs(plan.project, context.instance)
        names = [name for name, table in plan.tables.items() if table.group == group and name in loaded.tables]
        if _is_running(context):
            return dg.SkipReason("The last run has not finished.")
        if waiting := _reason_to_wait(plan, names):
            return dg.SkipReason(waiting)
        partitions = plan.next_partitions(names) if names else []
        if others := sorted({plan.tables[partition.table].group for partition in partitions} - {group}):
            prune_and_publish(plan)  # an outdated export must not linger while another group is stuck
            return dg.SkipReason(f"Waiting for the {' and '.join(others)} tables.")
        if not partitions:
            context.update_cursor(None)
            prune_and_publish(plan)  # a run may have been killed after storing and before publishing
            return dg.SkipReason("Everything is up to date.")
        _count_attempt(context, plan, partitions)
        if any(partition.day and partition.day < first_day for partition in partitions):
            config = {"ops": {"refresh_all_days": {"config": {"tables": names}}}}
            return dg.RunRequest(job_name=earlier_days.name, run_config=config)
        return _request(partitions)

    return sensor


def _schedule(loaded: Plan) -> dg.ScheduleDefinition:
    settings, first_day = loaded.settings, daily_partitions(loaded).start.date()
    status = dg.DefaultScheduleStatus.RUNNING if settings.automation.enabled else dg.DefaultScheduleStatus.STOPPED

    @dg.schedule(
        job=main,
        cron_schedule=settings.automation.schedule,
        execution_timezone=settings.timezone,
        description="Redoes whatever is stale, including what a sensor gave up on.",
        default_status=status,
    )
    def daily_run() -> dg.RunRequest | dg.SkipReason:
        plan = open_plan(loaded.project.folder)
        names = [name for name in plan.tables if name in loaded.tables]
        if waiting := _reason_to_wait(plan, names):
            return dg.SkipReason(waiting)
        partitions = [partition for partition in plan.next_partitions(names) if partition.table in loaded.tables]
        partitions = [
            partition for partition in partitions if not partition.day or partition.day >= first_day
        ]  # the others are the sensor's
        return _request(partitions) if partitions else dg.SkipReason("Everything is up to date.")

    return daily_run


def _request(partitions: list[Partition]) -> dg.RunRequest:
    assets = [dg.AssetKey(name) for name in dict.fromkeys(partition.table for partition in partitions)]
    return dg.RunRequest(job_name=main.name, asset_selection=assets, tags=range_tags(partitions))


def _reason_to_wait(plan: Plan, names: Iterable[str]) -> str | None:
    changing = plan.changing_files(names, plan.settings.automation.quiet_seconds)
    return f"{changing[0].name} may still be being copied." if changing else None


def _is_running(context: dg.SensorEvaluationContext) -> bool:
    own = dg.RunsFilter(tags={"dagster/sensor_name": context.sensor_name})
    for record in context.instance.get_run_records(own, limit=1):
        starting = record.dagster_run.status in (dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING)
        abandoned = starting and time.time() - record.update_timestamp.timestamp() > STARTUP_SECONDS
        return not (record.dagster_run.is_finished or abandoned)
    return False


def _count_attempt(context: dg.SensorEvaluationContext, plan: Plan, partitions: list[Partition]) -> None:
    """Fail the tick, which the UI shows, once the very same work has been tried often enough."""
    work = digest_of([[partition, plan.fingerprint(partition)] for partition in partitions])
    attempts = json.loads(context.cursor or "{}").get(work, 0)
    if attempts >= plan.settings.automation.attempts:
        raise UserError(
            f"{partitions[0]} failed {attempts} times: see the last run. "
            "It is tried again when its files or settings change, and by the daily schedule."
        )
    context.update_cursor(json.dumps({work: attempts + 1}))
