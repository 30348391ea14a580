"""A project's assets, its jobs and their resources."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher, Watcher
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.defs.assets import asset_of, refresh_all_days
from adtarget_dagster.defs.fetching import fetch_for_run
from adtarget_dagster.defs.history import event_log_held, tune_sqlite
from adtarget_dagster.defs.liveness import alive
from adtarget_dagster.defs.partitions import range_tags
from adtarget_dagster.defs.sources import source_assets
from adtarget_dagster.safeguard import safeguard
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.engine import duckdb_config
from adtarget_dagster.warehouse.manifest import Partition

MAIN_JOB = "main"
main = dg.define_asset_job(MAIN_JOB, description="Brings every table up to date, doing only what is stale.")

# Single-run backfills, observable sources and windows that may begin before the logs do are beta, and tested here.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
tune_sqlite()


@dg.job(description="For logs that begin before the loaded partitions, which Dagster refuses to run.")
def earlier_days() -> None:
    refresh_all_days()


def selection(partitions: Sequence[Partition]) -> dict[str, Any]:
    """The arguments that make one run of the main job cover these partitions."""
    names = dict.fromkeys(partition.table for partition in partitions)
    return {"asset_selection": [dg.AssetKey(name) for name in names], "tags": range_tags(partitions)}


def asset_definitions(
    plan: Plan, days: dg.DailyPartitionsDefinition, watcher: Watcher | None = None, only: Collection[str] = ()
) -> dg.Definitions:
    """A single run starts sooner with `only` its own tables as assets, and the others as mere names."""
    project = plan.project
    assets: list[dg.AssetsDefinition | dg.AssetSpec] = [] if only else [*source_assets(plan)]
    for name, table in plan.tables.items():
        if not only or name in only:
            assets.append(asset_of(plan, table, days))
        else:
            assets.append(dg.AssetSpec(name, partitions_def=days if table.daily else None))

    @dg.resource(required_resource_keys={"duckdb"}, description="Builds what is stale, and publishes it at the end.")
    def refresher(context: dg.InitResourceContext) -> Iterator[Refresher]:
        assert context.run and context.instance
        duckdb: DuckDBResource = context.resources.duckdb
        with alive(project, context.run.run_id), ExitStack() as at_end:
            if watcher is None:  # else `adtarget run` sees to these
                at_end.enter_context(event_log_held(context.instance, context.run.run_id))
                at_end.callback(safeguard, project.folder)
                fetch_for_run(project.folder, context.run)
            # Opened anew, since the settings may have changed after these definitions were loaded.
            current = _limited_by(duckdb, open_plan(project.folder))
            with Refresher(current, watcher, duckdb.get_connection) as working:
                yield working

    return dg.Definitions(
        assets=assets,
        jobs=[main, earlier_days] if plan.tables else [],
        resources={
            "duckdb": DuckDBResource(database=":memory:", connection_config=duckdb_config(plan.settings.compute)),
            "refresher": refresher,
            "io_manager": dg.mem_io_manager,  # the assets store their own tables
        },
        # A process for each step would cost 2 s a step, and DuckDB already uses every core.
        executor=dg.in_process_executor,
    )


def _limited_by(duckdb: DuckDBResource, plan: Plan) -> Plan:
    """A run's config may give the resource other limits than [compute], and then all of the run keeps to them."""
    limits = {key: duckdb.connection_config.get(key) for key in ("memory_limit", "threads")}
    compute = Compute.model_validate({**limits, "spark_master": plan.settings.compute.spark_master}, strict=False)
    return Plan(plan.project, plan.settings.model_copy(update={"compute": compute}), plan.declared.values())
