"""Sensors and the daily schedule. They ask the same plan as `adtarget run` what is out of date."""

import json
from collections.abc import Iterable
from datetime import date
from pathlib import Path

import dagster as dg
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

from adtarget_dagster.build.fingerprint import input_files
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import prune_and_publish
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.defs.jobs import earlier_days, main, selection
from adtarget_dagster.defs.liveness import fail_killed_runs, tables_in_runs
from adtarget_dagster.defs.reconcile import reconcile
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.copies import CopyState, fetch_error, is_copy
from adtarget_dagster.safeguard import last_valid_plan, safeguard
from adtarget_dagster.warehouse.files import digest_of
from adtarget_dagster.warehouse.manifest import Partition

STATUS_SENSOR = "warehouse_status"


def automation_definitions(plan: Plan, days: dg.DailyPartitionsDefinition) -> dg.Definitions:
    groups, first_day = dict.fromkeys(table.group for table in plan.tables.values()), days.start.date()
    return dg.Definitions(
        sensors=[_status_sensor(plan), *(_group_sensor(plan, group, first_day) for group in groups)],
        schedules=[_schedule(plan, first_day)] if plan.tables else [],
    )


def _status_sensor(loaded: Plan) -> dg.SensorDefinition:
    @dg.sensor(
        name=STATUS_SENSOR,
        description="Makes the assets, partitions and checks show what the warehouse holds. It launches no run.",
        minimum_interval_seconds=loaded.settings.automation.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        folder = loaded.project.folder
        safeguard(folder)
        fail_killed_runs(loaded.project, context.instance)
        try:
            plan = open_plan(folder)
        except UserError:
            reconcile(last_valid_plan(folder), context.instance)  # the lists have just been withdrawn
            raise
        if plan.settings.automation.enabled:
            prune_and_publish(plan)  # a run may have been killed after storing and before publishing
        context.update_cursor(reconcile(plan, context.instance, context.cursor))
        return dg.SkipReason("Dagster shows what the warehouse holds.")

    return sensor


def _group_sensor(loaded: Plan, group: str, first_day: date) -> dg.SensorDefinition:
    automation = loaded.settings.automation

    @dg.sensor(
        name=f"{group}_inputs",
        jobs=[main, earlier_days],
        description=f"Redoes the {group} tables whose files, settings, SQL or input tables have changed.",
        minimum_interval_seconds=automation.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING if automation.enabled else dg.DefaultSensorStatus.STOPPED,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        try:
            plan = open_plan(loaded.project.folder)
        except UserError as error:  # the status sensor fails with it, and once is enough
            return dg.SkipReason(str(error))
        names = [name for name, table in plan.tables.items() if table.group == group and name in loaded.tables]
        if waiting := _reason_to_yield(plan, names, context.instance) or _reason_to_wait(plan, names):
            return dg.SkipReason(waiting)
        due = plan.next_partitions(names) if names else []
        # Two groups may each feed the other, so a sensor does the tables that it can, and does not wait for all.
        foreign = {each.table for each in due if plan.tables[each.table].group != group}
        partitions = [each for each in due if foreign.isdisjoint(plan.with_ancestors([each.table]))]
        if foreign and not partitions:
            others = sorted({plan.tables[name].group for name in foreign})
            return dg.SkipReason(f"Waiting for the {' and '.join(others)} tables.")
        if not partitions:
            context.update_cursor(None)
            return dg.SkipReason("Everything is up to date.")
        _count_attempt(context, plan, partitions)
        if any(partition.day and partition.day < first_day for partition in partitions):
            tables = list(dict.fromkeys(partition.table for partition in partitions))
            config = {"ops": {"refresh_all_days": {"config": {"tables": tables}}}}
            return dg.RunRequest(job_name=earlier_days.name, run_config=config)
        return dg.RunRequest(job_name=main.name, **selection(partitions))

    return sensor


def _schedule(loaded: Plan, first_day: date) -> dg.ScheduleDefinition:
    settings = loaded.settings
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
        # Earlier days are the sensor's.
        due = [
            each for each in plan.next_partitions(names) if each.table in names and (each.day or first_day) >= first_day
        ]
        return dg.RunRequest(**selection(due)) if due else dg.SkipReason("Everything is up to date.")

    return daily_run


def _reason_to_yield(plan: Plan, names: Iterable[str], instance: dg.DagsterInstance) -> str | None:
    """Materialize all is a backfill, which launches its runs one after another."""
    if instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED]), limit=1):
        return "Waiting for a backfill to finish."
    return "Waiting for a run to finish." if tables_in_runs(plan, instance).intersection(names) else None


def _reason_to_wait(plan: Plan, names: list[str]) -> str | None:
    for remote in plan.settings.remote_inputs:
        if not CopyState.load(remote.folder).tried_at and _reads(plan, names, remote.folder):
            return f"Waiting for the sensor remote_inputs to fetch `{remote.key}` for the first time."
    changing = plan.changing_files(names, plan.settings.automation.quiet_seconds)
    changing = [path for path in changing if not is_copy(path)]  # a fetched file appears whole
    return f"{changing[0].name} may still be being copied." if changing else None


def _reads(plan: Plan, names: list[str], folder: Path) -> bool:
    tables = (plan.tables[name] for name in plan.with_ancestors(names))
    return any(path.is_relative_to(folder) for table in tables for path in input_files(plan.settings, table))


def _count_attempt(context: dg.SensorEvaluationContext, plan: Plan, partitions: list[Partition]) -> None:
    """Fail the tick, which the UI shows, once the very same work has been tried often enough."""
    unreachable = [remote.key for remote in plan.settings.remote_inputs if fetch_error(remote.path)]
    work = digest_of([unreachable, *([partition, plan.fingerprint(partition)] for partition in partitions)])
    attempts = json.loads(context.cursor or "{}").get(work, 0)
    if attempts >= plan.settings.automation.attempts:
        raise UserError(
            f"{partitions[0]} failed {attempts} times: see the last run. "
            "It is tried again when its files or settings change, and by the daily schedule."
        )
    context.update_cursor(json.dumps({work: attempts + 1}))
