"""A project's assets, its job and their resources."""

import warnings
from collections.abc import Iterator

import dagster as dg
from dagster_duckdb import DuckDBResource

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher, Watcher
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.defs.assets import asset_of, refresh_all_days
from adtarget_dagster.defs.liveness import alive
from adtarget_dagster.defs.partitions import daily_partitions
from adtarget_dagster.warehouse.engine import duckdb_config

MAIN_JOB = "main"
main = dg.define_asset_job(MAIN_JOB, description="Brings every table up to date, doing only what is stale.")

# Single-run backfills and windows that may begin before the logs do are beta features, and tested here.
warnings.filterwarnings("ignore", category=dg.BetaWarning)


@dg.job(description="For logs that begin before the loaded partitions, which Dagster refuses to run.")
def earlier_days() -> None:
    refresh_all_days()


def asset_definitions(plan: Plan, watcher: Watcher | None = None) -> dg.Definitions:
    project, days = plan.project, daily_partitions(plan)

    @dg.resource(required_resource_keys={"duckdb"}, description="Builds what is stale, and publishes it at the end.")
    def refresher(context: dg.InitResourceContext) -> Iterator[Refresher]:
        assert context.run
        connection = context.resources.duckdb.get_connection
        # Opened anew, since the settings may have changed after these definitions were loaded.
        with alive(project, context.run.run_id), Refresher(open_plan(project.folder), watcher, connection) as working:
            yield working

    return dg.Definitions(
        assets=[asset_of(plan, table, days) for table in plan.tables.values()],
        jobs=[main, earlier_days] if plan.tables else [],
        resources={
            "duckdb": DuckDBResource(database=":memory:", connection_config=duckdb_config(plan.settings.compute)),
            "refresher": refresher,
            "io_manager": dg.mem_io_manager,  # the assets store their own tables
        },
        # A process for each step would cost 2 s a step, and DuckDB already uses every core.
        executor=dg.in_process_executor,
    )
