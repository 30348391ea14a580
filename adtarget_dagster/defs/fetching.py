"""Fetching from databases and object stores. It can outlast a sensor's tick, so it is a job of its own."""

from pathlib import Path

import dagster as dg

from adtarget_dagster.build.fingerprint import input_files
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.defs.liveness import FETCH_JOB, alive
from adtarget_dagster.inputs.copies import fetch_error
from adtarget_dagster.remote.fetching import fetch_inputs, is_due

_UNFINISHED = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTED]


def fetch_definitions(loaded: Plan) -> dg.Definitions:
    folder, automation = loaded.project.folder, loaded.settings.automation

    @dg.op
    def fetch(context: dg.OpExecutionContext) -> None:
        plan = open_plan(folder)
        with alive(plan.project, context.run.run_id):
            errors = fetch_inputs(plan.project, plan.settings, lambda key: context.log.info(f"Fetching {key}."))
        if errors:
            raise dg.Failure("\n".join(map(str, errors)), allow_retries=False)

    @dg.job(name=FETCH_JOB, description="Refreshes the local copies of the inputs that are queries or URLs.")
    def job() -> None:
        fetch()

    @dg.sensor(
        job=job,
        description="Asks the databases and object stores for changes, every automation.fetch_seconds.",
        minimum_interval_seconds=automation.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING if automation.enabled else dg.DefaultSensorStatus.STOPPED,
    )
    def remote_inputs(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if context.instance.get_runs_count(dg.RunsFilter(job_name=FETCH_JOB, statuses=_UNFINISHED)):
            return dg.SkipReason("The last fetch has not finished.")
        plan = open_plan(folder)
        return dg.RunRequest() if is_due(plan.project, plan.settings) else dg.SkipReason("No fetch is due.")

    return dg.Definitions(jobs=[job], sensors=[remote_inputs]) if loaded.settings.remote_inputs else dg.Definitions()


def fetch_for_run(folder: Path, run: dg.DagsterRun) -> None:
    """A run that a person starts fetches first, and fails if a source that it needs cannot be reached."""
    if run.tags.keys() & {"dagster/sensor_name", "dagster/schedule_name"}:
        return
    plan = open_plan(folder)
    if errors := fetch_inputs(plan.project, plan.settings):
        selected = [key.path[-1] for key in run.asset_selection or () if key.path[-1] in plan.tables]
        needed = [input_files(plan.settings, plan.tables[name]) for name in plan.with_ancestors(selected)]
        if any(fetch_error(path) for paths in needed for path in paths):
            raise dg.Failure("\n".join(map(str, errors)), allow_retries=False)
