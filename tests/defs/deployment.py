"""A project's definitions on an instance, driven as the daemon would and read as the UI does."""

import asyncio
import os
from typing import NamedTuple
from unittest.mock import patch

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest
from dagster._core.storage.partition_status_cache import get_and_update_asset_status_cache_value

from adtarget_dagster.definitions import defs
from adtarget_dagster.defs.jobs import MAIN_JOB

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def definitions(project):
    with patch.dict(os.environ, ADTARGET_PROJECT=str(project.folder)):
        return defs()


class Shown(NamedTuple):
    status: str  # FRESH, STALE or MISSING
    red: bool
    rows: int | None
    version: str | None


class Deployment:
    def __init__(self, project, instance, *, reloads=False):
        self.project, self.instance, self._reloads, self._cursors = project, instance, reloads, {}
        self.definitions = None if reloads else definitions(project)

    def tick(self, name):
        loaded = definitions(self.project) if self._reloads else self.definitions
        context = dg.build_sensor_context(self.instance, self._cursors.get(name), sensor_name=name, definitions=loaded)
        result = loaded.resolve_sensor_def(name).evaluate_tick(context)
        self._cursors[name] = result.cursor
        return result.run_requests[0] if result.run_requests else result.skip_message

    def run(self, job=MAIN_JOB, config=None, **options):
        job = self.definitions.resolve_job_def(job)
        return job.execute_in_process(QUIET | (config or {}), instance=self.instance, raise_on_error=False, **options)

    def shown(self):
        """For each asset and day."""
        graph, found = self.definitions.resolve_asset_graph(), {}
        staleness = CachingStaleStatusResolver(self.instance, graph, LoadingContextForTest(self.instance))
        for key in graph.materializable_asset_keys:
            days = graph.get(key).partitions_def
            cached = days and get_and_update_asset_status_cache_value(self.instance, key, days)
            failed = cached.deserialize_failed_partition_subsets(days).get_partition_keys() if cached else ()
            for day in days.get_partition_keys() if days else [None]:
                records = self.instance.fetch_materializations(dg.AssetRecordsFilter(key, day and [day]), 1).records
                last = records[0].asset_materialization if records else None
                found[key.to_user_string(), day] = Shown(
                    staleness.get_status(key, day).value,
                    day in failed if day else self._is_red(key, records),
                    last and last.metadata["dagster/partition_row_count" if day else "dagster/row_count"].value,
                    last and last.tags["dagster/data_version"],
                )
        return found

    def checks(self):
        """Whether each passed, of those that have a result for their asset's last materialization."""
        keys, loading = self.definitions.resolve_asset_graph().asset_check_keys, LoadingContextForTest(self.instance)

        async def results():
            records = self.instance.event_log_storage.get_latest_asset_check_execution_by_key(list(keys))
            return {
                key.name: record.evaluation.passed
                for key, record in records.items()
                if record.status.value != "PLANNED" and await record.targets_latest_materialization(loading)
            }

        return asyncio.run(results())

    def _is_red(self, key, records):
        """The rule of `runWhichFailedToMaterialize` in the UI's script."""
        planned = self.instance.get_latest_planned_materialization_info(key)
        run = planned and self.instance.get_run_record_by_id(planned.run_id)
        if not run or run.dagster_run.status != dg.DagsterRunStatus.FAILURE:
            return False
        return not any(
            last.run_id == planned.run_id or int(last.timestamp * 1000) > run.end_time * 1000 for last in records
        )
