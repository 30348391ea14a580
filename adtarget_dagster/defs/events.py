"""The events that tell Dagster what the warehouse holds. Steps and the status sensor both make theirs here.

Dagster calls an asset unsynced when its last materialization's tags name another code version than today's, or other
data versions than its inputs now have. So these tags are what decides the status in the UI.
"""

from collections.abc import Iterator
from datetime import date, timedelta

import dagster as dg
from dagster._core.definitions import data_version as versions
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster_shared.record import replace

from adtarget_dagster.build import Table, Window
from adtarget_dagster.build.declaration import CALENDAR
from adtarget_dagster.build.fingerprint import code_version
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.defs.metadata import is_withdrawn, stored_metadata
from adtarget_dagster.defs.partitions import upstream_tables
from adtarget_dagster.defs.sources import observe, source_key
from adtarget_dagster.warehouse.files import digest_of
from adtarget_dagster.warehouse.manifest import Partition

STORED_TAG, WITHDRAWN_TAG = "adtarget/stored_version", "adtarget/withdrawn"
REFUSED = "not stored"
"""In a check's metadata: it is of a build that a blocking check stopped, and not of the stored table."""

Tags = dict[str, str]


class Provenance:
    """Makes one table's materializations, from its manifests and what Dagster now knows of its inputs."""

    def __init__(self, plan: Plan, table: Table, instance: dg.DagsterInstance) -> None:
        self._plan, self._table = plan, table
        self._inputs = upstream_tables(plan, table)
        records = instance.get_asset_records([dg.AssetKey(name) for name in self._inputs]) if self._inputs else []
        entries = {record.asset_entry.asset_key: record.asset_entry for record in records}
        self._pointers: Tags = {}
        self._common = {versions.CODE_VERSION_TAG: code_version(plan.project, table)}
        self._days: dict[str, dict[date, object]] = {}
        for name in self._inputs:
            entry = entries.get(key := dg.AssetKey(name))
            last = entry.last_materialization_record if entry else None
            self._point_at(key, last)
            if plan.tables[name].daily:
                wiped = entry.asset_details.last_wipe_timestamp if entry and entry.asset_details else None
                self._days[name] = {day: [version, wiped] for day, version in _day_versions(instance, key).items()}
            else:
                self._common[input_tag(name)] = tags_of(last).get(versions.DATA_VERSION_TAG, "NULL")
        if source := source_key(plan, table):
            self._point_at(source, None)
            self._common[versions.get_input_data_version_tag(source)], _ = observe(plan, table)

    def tags(self, partition: Partition) -> Tags:
        """Those that make Dagster show the stored version as up to date."""
        manifest = self._plan.manifest(partition)
        own = {STORED_TAG: manifest.version if manifest else "none"}
        own[versions.DATA_VERSION_TAG] = manifest.digest if manifest else "empty"
        if partition.table == CALENDAR:
            # A day is made from its own rows alone. One version for all would unsync every day with each new log.
            own[versions.DATA_VERSION_TAG] = "day-by-day"
        if manifest and is_withdrawn(self._plan, manifest):
            own[WITHDRAWN_TAG] = "true"
        return own | self._common | {input_tag(name): self._window_version(name, partition.day) for name in self._days}

    def materialization(self, partition: Partition, tags: Tags, *, rebuilt: bool = False) -> dg.AssetMaterialization:
        return dg.AssetMaterialization(
            partition.table,
            partition=partition.day.isoformat() if partition.day else None,
            description=None if rebuilt else "Not rebuilt: this tells what the warehouse holds.",
            metadata=stored_metadata(self._plan, partition, rebuilt=rebuilt),
            tags=tags | self._pointers,
        )

    def _point_at(self, key: dg.AssetKey, record: dg.EventLogRecord | None) -> None:
        pointer = str(record.storage_id) if record else versions.NULL_EVENT_POINTER
        self._pointers[versions.get_input_event_pointer_tag(key)] = pointer

    def _window_version(self, name: str, today: date | None) -> str:
        source = self._inputs[name]
        _, first, last = source if isinstance(source, Window) else Window(name, 0, 0)
        known = self._days[name]
        days = [today + timedelta(offset) for offset in range(first, last + 1)] if today else sorted(known)
        return digest_of([[day, known[day]] for day in days if day in known])


def observations(plan: Plan, table: Table, instance: dg.DagsterInstance) -> Iterator[dg.AssetObservation]:
    """Of the table's files, if they are not as Dagster last saw them."""
    if key := source_key(plan, table):
        version, metadata = observe(plan, table)
        last = next(iter(instance.fetch_observations(key, limit=1).records), None)
        if tags_of(last).get(versions.DATA_VERSION_TAG) != version:
            yield dg.AssetObservation(key, metadata=metadata, tags={versions.DATA_VERSION_TAG: version})


def targeted(results: list[dg.AssetCheckEvaluation], instance: dg.DagsterInstance) -> list[dg.AssetCheckEvaluation]:
    """Tie one asset's results to its last materialization: the UI shows no others."""
    records = instance.get_asset_records([results[0].asset_key]) if results else []
    last = next((record.asset_entry.last_materialization_record for record in records), None)
    target = last and AssetCheckEvaluationTargetMaterializationData(
        storage_id=last.storage_id, run_id=last.run_id, timestamp=last.timestamp
    )
    return [replace(result, target_materialization_data=target) for result in results]


def input_tag(table: str) -> str:
    return versions.get_input_data_version_tag(dg.AssetKey(table))


def tags_of(record: dg.EventLogRecord | None) -> Tags:
    """Without the pointers to other events, which move even when nothing has changed."""
    tags = (record.event_log_entry.tags if record else None) or {}
    return {tag: value for tag, value in tags.items() if not tag.startswith(versions.INPUT_EVENT_POINTER_TAG_PREFIX)}


def _day_versions(instance: dg.DagsterInstance, key: dg.AssetKey) -> dict[date, str]:
    found = instance.event_log_storage.get_latest_tags_by_partition(
        key, dg.DagsterEventType.ASSET_MATERIALIZATION, [versions.DATA_VERSION_TAG]
    )
    return {date.fromisoformat(day): tags[versions.DATA_VERSION_TAG] for day, tags in found.items()}
