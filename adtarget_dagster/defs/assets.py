"""Each declared table as a software-defined asset."""

from collections.abc import Iterable, Iterator
from datetime import date

import dagster as dg

from adtarget_dagster.build import Table
from adtarget_dagster.build.commit import ChecksFailed
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.defs.metadata import check_results, declared_metadata, stored_metadata
from adtarget_dagster.defs.partitions import dependencies
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.manifest import Partition


def asset_of(plan: Plan, table: Table, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    on_spark = table.distributed and plan.settings.compute.spark_master

    @dg.asset(
        name=table.name,
        description=table.description,
        group_name=table.group,
        kinds={"spark" if on_spark else "duckdb"},
        deps=dependencies(plan, table),
        partitions_def=days if table.daily else None,
        backfill_policy=dg.BackfillPolicy.single_run(),
        metadata=declared_metadata(plan, table),
        check_specs=[
            dg.AssetCheckSpec(name, asset=table.name, description=text) for name, text in table.checks.items()
        ],
        required_resource_keys={"refresher"},
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        try:
            yield _materialize(context, table)
        except UserError as error:
            if isinstance(error, ChecksFailed) and error.partition.table == table.name:
                yield from check_results(table, {error.partition: error.checks})
            raise dg.Failure(str(error), allow_retries=False) from None

    return materialize


def _materialize(context: dg.AssetExecutionContext, table: Table) -> dg.MaterializeResult:
    refresher: Refresher = context.resources.refresher
    days = [date.fromisoformat(key) for key in context.partition_keys] if table.daily else None
    already_built = len(refresher.built)
    manifests = refresher.refresh(table.name, days)
    built = refresher.built[already_built:]

    # Inputs that were stale had to be built too, and the UI should know.
    for event in _materializations(refresher.plan, [partition for partition in built if partition not in manifests]):
        context.log_event(event)

    for partition, manifest in manifests.items():
        metadata = stored_metadata(refresher.plan, partition, manifest, rebuilt=partition in built)
        context.add_asset_metadata(metadata, partition_key=_key(partition.day))
    for day in set(days or ()) - {partition.day for partition in manifests}:
        summary = "This table has nothing for this day."
        context.add_asset_metadata({"summary": summary, "rebuilt": False}, partition_key=_key(day))
    checks = {partition: manifest.checks for partition, manifest in manifests.items()}
    return dg.MaterializeResult(check_results=list(check_results(table, checks)))


@dg.op(config_schema={"tables": [str]}, required_resource_keys={"refresher"})
def refresh_all_days(context: dg.OpExecutionContext) -> None:
    """Brings tables up to date, whichever days the loaded partitions have."""
    refresher: Refresher = context.resources.refresher
    try:
        for name in context.op_config["tables"]:
            refresher.refresh(name)
    except UserError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    finally:
        for event in _materializations(refresher.plan, refresher.built):
            context.log_event(event)


def _materializations(plan: Plan, partitions: Iterable[Partition]) -> Iterator[dg.AssetMaterialization]:
    for partition in partitions:
        if manifest := plan.manifest(partition):
            metadata = stored_metadata(plan, partition, manifest, rebuilt=True)
            yield dg.AssetMaterialization(partition.table, metadata=metadata, partition=_key(partition.day))


def _key(day: date | None) -> str | None:
    return day.isoformat() if day else None
