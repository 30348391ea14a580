"""Days as Dagster's partitions, and windows as partition mappings."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import dagster as dg

from adtarget_dagster.build import Table, Window
from adtarget_dagster.build.declaration import CALENDAR
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.warehouse.manifest import Partition

# Logs this recent are taken to be live, so that tomorrow's partition appears without a reload.
LIVE_WITHIN = timedelta(days=60)

RANGE_TAGS = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")


def daily_partitions(plan: Plan, unread_days: Iterable[date] = ()) -> dg.DailyPartitionsDefinition:
    timezone = plan.settings.timezone
    today = datetime.now(ZoneInfo(timezone)).date()
    days = sorted({*plan.log_days(), *unread_days}) or [today]
    if today - LIVE_WITHIN <= days[-1]:
        ahead = max((days[-1] - today).days, 0)
        return dg.DailyPartitionsDefinition(start_date=str(days[0]), end_offset=1 + ahead, timezone=timezone)
    end = days[-1] + timedelta(days=1)  # Dagster's end is exclusive
    return dg.DailyPartitionsDefinition(start_date=str(days[0]), end_date=str(end), timezone=timezone)


def upstream_tables(plan: Plan, table: Table) -> dict[str, str | Window]:
    """The table's configured inputs. One that is made from daily tables gets its days from the calendar."""
    inputs = {name: each for name, each in zip(table.input_names, table.inputs, strict=True) if name in plan.tables}
    if not table.daily and any(plan.tables[name].daily for name in inputs):
        inputs[CALENDAR] = CALENDAR
    return inputs


def dependencies(plan: Plan, table: Table) -> list[dg.AssetDep]:
    inputs = upstream_tables(plan, table)
    return [dg.AssetDep(name, partition_mapping=_mapping(table, source)) for name, source in inputs.items()]


def range_tags(partitions: Iterable[Partition]) -> dict[str, str]:
    """The tags that make one run cover these partitions' days."""
    days: list[date] = sorted(partition.day for partition in partitions if partition.day)
    return dict(zip(RANGE_TAGS, (str(days[0]), str(days[-1])), strict=True)) if days else {}


def _mapping(table: Table, source: str | Window) -> dg.PartitionMapping | None:
    if not isinstance(source, Window):
        return None
    if not table.daily:
        return dg.LastPartitionMapping()
    return dg.TimeWindowPartitionMapping(
        start_offset=source.first, end_offset=source.last, allow_nonexistent_upstream_partitions=True
    )
