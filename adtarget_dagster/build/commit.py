"""Running a table's build function, and committing what it made as a new version."""

import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from adtarget_dagster.build.context import Build, StoredInput
from adtarget_dagster.build.declaration import Outcome
from adtarget_dagster.build.fingerprint import code_version
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse import sql
from adtarget_dagster.warehouse.files import digest_of
from adtarget_dagster.warehouse.manifest import Check, Checksums, Manifest, Partition
from adtarget_dagster.warehouse.store import SET_ASIDE_FILE, link

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class ChecksFailed(UserError):
    """A blocking check failed, so nothing was stored."""

    def __init__(self, partition: Partition, checks: Sequence[Check], failed: Sequence[Check]) -> None:
        super().__init__("\n".join(f"{check.detail} (check {check.name} of {partition})" for check in failed))
        self.partition, self.checks = partition, checks


def build_version(
    plan: Plan, partition: Partition, db: "DuckDBPyConnection", progress: Callable[[str], None]
) -> Manifest:
    """Build a partition from the inputs now stored, and make it current. Hold the partition's lock."""
    warehouse, table = plan.project.warehouse, plan.tables[partition.table]
    folder, scratch = warehouse.new_folder(partition), warehouse.new_folder(partition)
    try:
        db.execute(f"set temp_directory = {sql.quote_value(scratch / 'spill')}; set enable_progress_bar = false")
        build = Build(
            plan.project,
            partition,
            db,
            settings=plan.settings,
            schema=table.stored_schema(plan.settings),
            inputs={name: _stored_input(plan, name, partitions) for name, partitions in plan.inputs(partition).items()},
            log_days=plan.log_days(),
            code_version=code_version(plan.project, table),
            distributed=table.distributed,
            folder=folder,
            scratch=scratch,
            progress=progress,
        )
        manifest = _run(plan, build)
    except BaseException:
        shutil.rmtree(folder)
        raise
    finally:
        db.close()
        shutil.rmtree(scratch)
    warehouse.commit(partition, manifest)
    return manifest


def _stored_input(plan: Plan, name: str, partitions: Sequence[Partition]) -> StoredInput:
    return StoredInput(plan.tables[name].stored_schema(plan.settings), plan.manifests(partitions))


def _run(plan: Plan, build: Build) -> Manifest:
    table, started = plan.tables[build.partition.table], time.time()
    fingerprint = plan.fingerprint(build.partition)  # first, so that a file which changes meanwhile leaves it stale
    with sql.tracking_files() as sql_files:
        outcome = table.build(build, *table.used_settings(plan.settings))
        view = table.view and sql.query(table.view, **table.view_parameters(plan.settings)).text
    if failed := [check for check in outcome.checks if check.name in table.blocking and not check.passed]:
        raise ChecksFailed(build.partition, outcome.checks, failed)
    assert build.rows is not None, f"{table.name} stored nothing"
    assert {check.name for check in outcome.checks} <= table.checks.keys(), f"{table.name} has an undeclared check"
    linked, known = _link_inputs(build, table.view_inputs)
    plots = _save_plots(outcome, build.folder)
    checksums = plan.project.warehouse.seal(build.folder, known)
    not_data = {SET_ASIDE_FILE, *plots.values(), *(file for files in linked.values() for file in files)}
    return Manifest(
        version=build.folder.name,
        fingerprint=fingerprint,
        sql=sql_files,
        digest=digest_of([checksum for name, (_, checksum) in checksums.items() if name not in not_data]),
        parquet=[path.name for path in build.stored_files()],
        schema=dict(build.schema),
        rows=build.rows,
        public=not table.internal,
        view=view,
        linked=linked,
        summary=outcome.summary,
        figures=dict(outcome.figures),
        checks=list(outcome.checks),
        plots=plots,
        files=[build.project.name_of(build.project.folder / file) for file in outcome.files],
        set_aside=dict(build.rows_set_aside),
        days={day.isoformat(): digest for day, digest in outcome.days.items()},
        checksums=checksums,
        built_at=time.time(),
        seconds=time.time() - started,
    )


def _link_inputs(build: Build, names: Sequence[str]) -> tuple[dict[str, list[str]], Checksums]:
    """A view must join the very version of an input that its keys came from, whatever is built later."""
    linked, known = {name: list[str]() for name in names}, Checksums()
    for partition, manifest in build.input_manifests().items():
        if (targets := linked.get(partition.table)) is None:
            continue
        for file in build.project.warehouse.parquet(partition, manifest):
            targets.append(target := f"linked/{partition.table}-{len(targets)}.parquet")
            link(file, build.folder / target)
            if file.name in manifest.checksums:
                known[target] = manifest.checksums[file.name]
    return linked, known


def _save_plots(outcome: Outcome, folder: Path) -> dict[str, str]:
    files = {title: f"plot-{number}.json" for number, title in enumerate(outcome.plots)}
    for title, file in files.items():
        outcome.plots[title].save(folder / file)
    return files
