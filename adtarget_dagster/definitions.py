"""What Dagster's own commands load. Loading builds nothing."""

import os
import time
from datetime import date
from pathlib import Path

import dagster as dg

from adtarget_dagster.build.declaration import CALENDAR
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.defs.automation import automation_definitions
from adtarget_dagster.defs.fetching import fetch_definitions
from adtarget_dagster.defs.jobs import asset_definitions
from adtarget_dagster.defs.partitions import daily_partitions
from adtarget_dagster.defs.syncing import sync_definitions
from adtarget_dagster.errors import UserError
from adtarget_dagster.safeguard import last_valid_plan, remember_settings, safeguard
from adtarget_dagster.sample.placing import place_sample
from adtarget_dagster.settings import SETTINGS_FILE
from adtarget_dagster.warehouse.manifest import Partition


@dg.definitions
def defs() -> dg.Definitions:
    plan = _plan_to_load(_project_folder().resolve())
    days = daily_partitions(plan, _unread_days(plan))
    return dg.Definitions.merge(
        asset_definitions(plan, days),
        automation_definitions(plan, days),
        fetch_definitions(plan),
        sync_definitions(plan),
    )


def _project_folder() -> Path:
    """ADTARGET_PROJECT, else the current folder or, in a checkout, the sample project."""
    if named := os.environ.get("ADTARGET_PROJECT"):
        return Path(named)
    if Path(SETTINGS_FILE).exists() or not Path("workspace.yaml").exists():
        return Path()
    if not Path("data", SETTINGS_FILE).exists():
        place_sample(Path("data"))
    return Path("data")


def _plan_to_load(folder: Path) -> Plan:
    """A location that fails to load has no sensors to notice that a typo was undone, so load the settings before it.

    They only shape the graph. Every tick and run reads adtarget.toml itself, and fails with its error.
    """
    try:
        plan = open_plan(folder)
    except UserError:
        safeguard(folder)
        return last_valid_plan(folder)
    remember_settings(plan.project)
    return plan


def _unread_days(plan: Plan) -> list[date]:
    """Partitions are fixed at load, and a backfill may ask for days of logs that no run has read yet."""
    if not plan.settings.clicks or plan.is_current(Partition(CALENDAR)):
        return []
    from adtarget_dagster.clicks.logs.span import peek_span

    calendar = plan.manifest(Partition(CALENDAR))
    new = plan.changing_files([CALENDAR], time.time() - calendar.built_at if calendar else float("inf"))
    return peek_span(new, plan.settings.clicks, plan.settings.timezone)
