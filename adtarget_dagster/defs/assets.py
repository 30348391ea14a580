"""Each declared table as a software-defined asset."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

import dagster as dg
from dagster._core.definitions.source_asset import SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION
from pydantic import Field

from adtarget_dagster.build import Table
from adtarget_dagster.build.commit import ChecksFailed
from adtarget_dagster.build.fingerprint import code_version
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.defs.events import REFUSED, Provenance, observations, targeted
from adtarget_dagster.defs.metadata import check_results, check_specs, declared_metadata, stored_checks
from adtarget_dagster.defs.partitions import dependencies
from adtarget_dagster.defs.sources import source_key
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.manifest import Partition

Event = dg.AssetMaterialization | dg.AssetObservation | dg.AssetCheckEvaluation

# Dagster's own materializations would give all days of a step one data version, so the step yields its own. It must
# still have an output, or the steps after it are skipped. This is how Dagster marks one that needs no more events.
_ALREADY_REPORTED = {SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION: True}


class BuildConfig(dg.Config):
    force: bool = Field(default=False, description="Rebuild the table even if it is not stale.")


def asset_of(plan: Plan, table: Table, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    on_spark, source = table.distributed and plan.settings.compute.spark_master, source_key(plan, table)

    @dg.asset(
        name=table.name,
        description=table.description,
        group_name=table.group,
        kinds={"spark" if on_spark else "duckdb"},
        code_version=code_version(plan.project, table),
        deps=[*dependencies(plan, table), *([dg.AssetDep(source)] if source else [])],
        partitions_def=days if table.daily else None,
        backfill_policy=dg.BackfillPolicy.single_run(),
        metadata=declared_metadata(plan, table),
        check_specs=check_specs(table),
        required_resource_keys={"refresher"},
        dagster_type=dg.Nothing,  # type: ignore[call-overload]
    )
    def materialize(context: dg.AssetExecutionContext, config: BuildConfig) -> Iterator[Event | dg.Output[None]]:
        refresher: Refresher = context.resources.refresher
        if config.force:
            refresher.plan.force([table.name])
        asked = [date.fromisoformat(key) for key in context.partition_keys] if table.daily else None
        yield from _refresh(refresher, context.instance, table.name, asked)
        for output in context.op_execution_context.selected_output_names:
            yield dg.Output(None, output, metadata=_ALREADY_REPORTED)

    return materialize


@dg.op(config_schema={"tables": [str]}, required_resource_keys={"refresher"}, out={})
def refresh_all_days(context: dg.OpExecutionContext) -> Iterator[Event]:
    """Brings tables up to date, whichever days the loaded partitions have."""
    for name in context.op_config["tables"]:
        yield from _refresh(context.resources.refresher, context.instance, name)


def _refresh(
    refresher: Refresher, instance: dg.DagsterInstance, name: str, days: Sequence[date] | None = None
) -> Iterator[Event]:
    """Bring a table up to date, and report it along with the stale inputs that had to be built too."""
    plan, built_before = refresher.plan, len(refresher.built)
    try:
        refresher.refresh(name, days)
    except UserError as error:
        yield from _stored(refresher, instance, refresher.built[built_before:])
        if isinstance(error, ChecksFailed):
            table = plan.tables[error.partition.table]
            results = check_results(table, stored_checks(plan, table) | {error.partition: error.checks})
            yield from targeted([result.with_metadata({REFUSED: True}) for result in results], instance)
        raise dg.Failure(str(error), allow_retries=False) from None
    asked = plan.partitions(name) if days is None else [Partition(name, day) for day in days]
    yield from _stored(refresher, instance, [*refresher.built[built_before:], *asked])


def _stored(refresher: Refresher, instance: dg.DagsterInstance, partitions: Sequence[Partition]) -> Iterator[Event]:
    """Dagster stores each event before it asks for the next, so a table's tags see its inputs' new versions."""
    plan, order = refresher.plan, list(refresher.plan.tables)
    inputs_first = sorted(set(partitions), key=lambda partition: (order.index(partition.table), partition.day))
    for name, of_table in groupby(inputs_first, lambda partition: partition.table):
        table = plan.tables[name]
        yield from observations(plan, table, instance)
        provenance = Provenance(plan, table, instance)
        for partition in of_table:
            yield provenance.materialization(
                partition, provenance.tags(partition), rebuilt=partition in refresher.built
            )
        yield from targeted(check_results(table, stored_checks(plan, table)), instance)
