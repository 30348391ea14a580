"""Declaring tables, telling which are out of date, and building them. No Dagster, so that asking is quick."""

from adtarget_dagster.build.context import Build
from adtarget_dagster.build.declaration import Column, Daily, Outcome, Table, Window, declared_in, table
from adtarget_dagster.settings.base import required
from adtarget_dagster.warehouse.manifest import Check

__all__ = ["Build", "Check", "Column", "Daily", "Outcome", "Table", "Window", "declared_in", "required", "table"]
