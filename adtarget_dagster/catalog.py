"""Every table that adtarget can build."""

from pathlib import Path

from adtarget_dagster.audiences import tables as audiences
from adtarget_dagster.build import Table
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.clicks import tables as clicks
from adtarget_dagster.customers import tables as customers
from adtarget_dagster.experiments import tables as experiments
from adtarget_dagster.interests import tables as interests
from adtarget_dagster.project import Project
from adtarget_dagster.report.tables import report_table
from adtarget_dagster.settings import load_settings
from adtarget_dagster.surveys import tables as surveys
from adtarget_dagster.sync import tables as sync
from adtarget_dagster.targeting import tables as targeting

TABLES: list[Table] = [
    *customers.TABLES,
    *targeting.TABLES,
    *interests.TABLES,
    *surveys.TABLES,
    *clicks.TABLES,
    *audiences.TABLES,
    *sync.TABLES,
    *experiments.TABLES,
]
TABLES.append(report_table(tuple(TABLES)))


def open_plan(folder: Path | str) -> Plan:
    settings = load_settings(Path(folder).resolve())  # first, so that a folder which is no project is left as it is
    return Plan(Project(folder), settings, TABLES)
