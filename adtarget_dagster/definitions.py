"""What Dagster's own commands load."""

import os
from contextlib import suppress
from pathlib import Path

import dagster as dg

from adtarget_dagster.build.declaration import CALENDAR
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.defs.automation import automation_definitions
from adtarget_dagster.defs.jobs import asset_definitions
from adtarget_dagster.errors import UserError
from adtarget_dagster.sample.placing import place_sample
from adtarget_dagster.settings import SETTINGS_FILE


@dg.definitions
def defs() -> dg.Definitions:
    plan = open_plan(_project_folder())
    _learn_days(plan)
    return dg.Definitions.merge(asset_definitions(plan), automation_definitions(plan))


def _project_folder() -> Path:
    """ADTARGET_PROJECT, else the current folder or, in a checkout, the sample project."""
    if named := os.environ.get("ADTARGET_PROJECT"):
        return Path(named)
    if Path(SETTINGS_FILE).exists() or not Path("workspace.yaml").exists():
        return Path()
    if not Path("data", SETTINGS_FILE).exists():
        place_sample(Path("data"))
    return Path("data")


def _learn_days(plan: Plan) -> None:
    """The partitions are the logs' days, so new logs are read first. A bad file is for a run to report."""
    with suppress(UserError):
        if CALENDAR not in plan.tables or (plan.log_days() and plan.changing_files([CALENDAR], seconds=1)):
            return
        if plan.outdated([CALENDAR]):
            with Refresher(plan) as refresher:
                refresher.refresh(CALENDAR)
