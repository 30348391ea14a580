"""Leaving a project as one clean run would: nothing kept that the files and settings no longer call for."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import Timeout

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.views import publish


def prune_and_publish(plan: Plan) -> None:
    """Drop what is no longer wanted, delete outdated exports, and publish the rest."""
    project = plan.project
    for partition in _unwanted(plan, project.warehouse.committed()):
        if manifest := project.warehouse.manifest(partition):
            remove_files(project, manifest.files)
        project.warehouse.drop(partition)
    for partition in (Partition(name) for name, table in plan.tables.items() if table.delete_when_stale):
        with if_stale(plan, partition) as stale:
            if stale and (manifest := project.warehouse.manifest(partition)):
                remove_files(project, manifest.files)
    republish(plan)


def republish(plan: Plan) -> None:
    """Point warehouse.duckdb at the current files. This is also what mends a moved project."""
    project = plan.project
    empty = {
        name: {column.name: column.type for column in table.public_columns(plan.settings)}
        for name, table in plan.tables.items()
        if not table.internal and plan.log_days() and not plan.partitions(name)
    }
    publish(project.warehouse, project.database, empty)
    project.digest.save()


def remove_files(project: Project, files: Iterable[str]) -> None:
    """Delete files that a table wrote into the project, and the folders that this empties."""
    for file in files:
        path = project.folder / file
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()


def _unwanted(plan: Plan, stored: set[Partition]) -> list[Partition]:
    wanted = {name: set(plan.partitions(name)) for name in plan.tables}
    # A day that has only slid out of a table's range stays until its successors exist, so that a model always serves.
    awaiting = {name for name, partitions in wanted.items() if not partitions <= stored}
    log_days = set(plan.log_days())
    return [
        partition
        for partition in stored
        if partition not in wanted.get(partition.table, ())
        and not (partition.table in awaiting and partition.day in log_days)
    ]


@contextmanager
def if_stale(plan: Plan, partition: Partition) -> Iterator[bool]:
    """Whether its files may be withdrawn: it is stale, and no other process is building it or has just done so."""
    with ExitStack() as held:
        try:
            if stale := is_stale(plan, partition):
                held.enter_context(plan.project.warehouse.lock(partition).acquire(blocking=False))
                stale = is_stale(plan.renewed(), partition)
        except Timeout:
            stale = False
        except OSError:  # it cannot be shown to be current
            stale = True
        yield stale


def is_current(plan: Plan, table: str) -> bool:
    """Is a table that is not daily configured, and up to date?"""
    return table in plan.tables and not is_stale(plan, Partition(table))


def is_stale(plan: Plan, partition: Partition) -> bool:
    """Is it out of date, or can that not even be told?"""
    try:
        return partition in plan.outdated([partition.table])
    except UserError:  # an input cannot even be found
        return True
