"""Making Dagster show what the warehouse holds.

The warehouse is the truth, and it changes without Dagster: files are edited, days withdrawn, exports deleted. This
compares Dagster's last event for each partition and check with the one that is due, and reports what differs.
"""

import time
from collections.abc import Collection
from datetime import date

import dagster as dg
from dagster._core.definitions.data_version import CODE_VERSION_TAG
from dagster._core.events import StepMaterializationData
from dagster._core.instance.utils import RUNLESS_JOB_NAME, RUNLESS_RUN_ID

from adtarget_dagster.build import Table
from adtarget_dagster.build.findings import stored_manifests
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.defs import events
from adtarget_dagster.defs.events import REFUSED, STORED_TAG, WITHDRAWN_TAG, Provenance, Tags, input_tag, tags_of
from adtarget_dagster.defs.liveness import tables_in_runs
from adtarget_dagster.defs.metadata import check_results, is_withdrawn, stored_checks
from adtarget_dagster.defs.partitions import upstream_tables
from adtarget_dagster.defs.sources import observe
from adtarget_dagster.warehouse.files import digest_of
from adtarget_dagster.warehouse.manifest import Partition

_INSTANT = 0.002  # seconds


def reconcile(plan: Plan, instance: dg.DagsterInstance, last_state: str | None = None) -> str:
    """Returns a digest of what it compared. Given that again, it reads no events unless something has changed."""
    outdated, running = set(plan.outdated()), tables_in_runs(plan, instance)
    stored = [
        [partition, manifest.version, partition in outdated, plan.is_current(partition), is_withdrawn(plan, manifest)]
        for partition, manifest in stored_manifests(plan, list(plan.tables)).items()
    ]
    files = [observe(plan, table) for table in plan.tables.values()]
    history = [instance.event_log_storage.get_maximum_record_id(), len(instance.all_asset_keys()), sorted(running)]
    if (state := digest_of([stored, files, history])) != last_state:
        for table in plan.tables.values():  # inputs first, since a table's tags hold their versions
            if table.name not in running:
                _reconcile_table(plan, table, instance, outdated)
    return state


def _reconcile_table(plan: Plan, table: Table, instance: dg.DagsterInstance, outdated: Collection[Partition]) -> None:
    for observation in events.observations(plan, table, instance):
        instance.report_runless_asset_event(observation)
    provenance, records = Provenance(plan, table, instance), _last_materializations(table, instance)
    failed_run, failed = _failures(table, instance, records)
    wanted = set(plan.partitions(table.name))
    for partition in sorted({*records, *failed, *filter(plan.manifest, wanted)}):
        stays_red = partition in failed and partition in outdated
        if stays_red and (partition.day or not (partition in records or plan.manifest(partition))):
            continue  # any materialization would hide this failure
        record, tags = records.get(partition), provenance.tags(partition)
        shown = tags_of(record)
        same_version = shown.get(STORED_TAG) == tags[STORED_TAG]
        # All days wait for a new log to be read, so a day is unsynced only once it is known to be stale.
        if partition in outdated and not (partition.day and plan.is_current(partition)):
            if (
                same_version
                and shown.get(WITHDRAWN_TAG) == tags.get(WITHDRAWN_TAG)
                and _is_unsynced(plan, table, shown, tags)
            ):
                continue
            tags |= _unsynced_tags(plan, table, outdated)
        elif shown == tags and partition not in failed:
            continue
        # The UI gives the event's time as that of the build, and is red if it lies before a failed run's end.
        when = record.timestamp + _INSTANT if record and same_version else time.time()
        if failed_run and (end := failed_run.end_time):
            when = min(when, end - _INSTANT) if stays_red else max(when, end + _INSTANT)
        _report(instance, provenance.materialization(partition, tags), when)
    _reconcile_checks(plan, table, instance, is_outdated=not wanted.isdisjoint(outdated))


def _is_unsynced(plan: Plan, table: Table, shown: Tags, current: Tags) -> bool:
    """Dagster compares a table that is not daily with the last day of a daily input at most."""
    ignored = [input_tag(name) for name in upstream_tables(plan, table) if plan.tables[name].daily and not table.daily]
    return any(shown.get(tag) != version for tag, version in current.items() if tag not in ignored)


def _unsynced_tags(plan: Plan, table: Table, outdated: Collection[Partition]) -> Tags:
    """Blame the inputs that are outdated, else the table's own definition, which includes its settings."""
    inputs = [input_tag(name) for name in upstream_tables(plan, table) if Partition(name) in outdated]
    return dict.fromkeys(inputs or [CODE_VERSION_TAG], "outdated")


def _reconcile_checks(plan: Plan, table: Table, instance: dg.DagsterInstance, *, is_outdated: bool) -> None:
    stored = stored_checks(plan, table)
    results = check_results(table, stored)
    records = instance.event_log_storage.get_latest_asset_check_execution_by_key([r.asset_check_key for r in results])
    shown = {key: record.evaluation for key, record in records.items()}  # or a run's plan to evaluate it
    last = [each for each in shown.values() if isinstance(each, dg.AssetCheckEvaluation)]
    if is_outdated and (refused := [each for each in last if REFUSED in each.metadata]):
        results = refused  # they say why the table is outdated
    elif not stored and (is_outdated or not shown):
        return
    for result in events.targeted(results, instance):
        if result != shown.get(result.asset_check_key):
            instance.report_runless_asset_event(result)


def _last_materializations(table: Table, instance: dg.DagsterInstance) -> dict[Partition, dg.EventLogRecord]:
    key = dg.AssetKey(table.name)
    if not table.daily:
        return {Partition(table.name): record for record in instance.fetch_materializations(key, limit=1).records}
    ids = list(instance.get_latest_storage_id_by_partition(key, dg.DagsterEventType.ASSET_MATERIALIZATION).values())
    found = (
        instance.fetch_materializations(dg.AssetRecordsFilter(key, storage_ids=ids), len(ids)).records if ids else []
    )
    return {Partition(table.name, date.fromisoformat(str(record.partition_key))): record for record in found}


def _failures(
    table: Table, instance: dg.DagsterInstance, records: dict[Partition, dg.EventLogRecord]
) -> tuple[dg.RunRecord | None, set[Partition]]:
    """The table's last run if that failed, and the partitions that the UI shows in red."""
    key, storage = dg.AssetKey(table.name), instance.event_log_storage
    if table.daily:
        attempts = storage.get_latest_asset_partition_materialization_attempts_without_materializations(key)
        runs = {run_id: _failed_run(instance, run_id) for run_id in {run_id for run_id, _ in attempts.values()}}
        return None, {
            Partition(table.name, date.fromisoformat(day)) for day, (run_id, _) in attempts.items() if runs[run_id]
        }
    planned = instance.get_latest_planned_materialization_info(key)
    run, last = _failed_run(instance, planned.run_id) if planned else None, records.get(Partition(table.name))
    mended = run and last and (last.run_id == run.dagster_run.run_id or last.timestamp > (run.end_time or 0))
    return run, {Partition(table.name)} if run and not mended else set()


def _failed_run(instance: dg.DagsterInstance, run_id: str) -> dg.RunRecord | None:
    run = instance.get_run_record_by_id(run_id)
    return run if run and run.dagster_run.status == dg.DagsterRunStatus.FAILURE else None


def _report(instance: dg.DagsterInstance, materialization: dg.AssetMaterialization, when: float) -> None:
    """As `report_runless_asset_event`, which takes no time."""
    kind, data = dg.DagsterEventType.ASSET_MATERIALIZATION.value, StepMaterializationData(materialization)
    event = dg.DagsterEvent(kind, RUNLESS_JOB_NAME, event_specific_data=data)
    instance.report_dagster_event(event, RUNLESS_RUN_ID, timestamp=when)
