"""Erasing people from all that a project stores."""

from pathlib import Path
from typing import TYPE_CHECKING

from adtarget_dagster.audiences.contacts import ERASED_PREFIX
from adtarget_dagster.audiences.ledger import Ledger
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.files import write_atomically
from adtarget_dagster.warehouse.manifest import Manifest, Partition

if TYPE_CHECKING:
    from adtarget_dagster.audiences.traces import Traces


def count_erased(project: Project) -> int:
    tally = _tally(project)
    return int(tally.read_text()) if tally.exists() else 0


def erase(project: Project, traces: "Traces") -> int:
    """Bar the people for good and delete every stored table. Return how many lists they must be removed from.

    Nothing is rebuilt here, so a rebuild that fails or is killed cannot leave a trace of them.
    """
    from adtarget_dagster.clicks.logs.erasing import erase_from_shards
    from adtarget_dagster.inputs.web.cache import PageCache

    newly = sum(person not in project.erased for person in traces.people)
    project.erased.add([*traces.ids, *traces.addresses, *(f"{ERASED_PREFIX}{key}" for key in traces.detail_keys)])
    write_atomically(_tally(project), str(count_erased(project) + newly))
    # Totals and models know a person without naming them, so no table is spared.
    while manifests := _current_manifests(project):  # a scheduled run may store a table while the others are dropped
        for partition, manifest in manifests.items():
            for file in manifest.files:
                (project.folder / file).unlink(missing_ok=True)
            project.warehouse.drop(partition)
    for draft in project.folder.glob(".*.draft*"):  # a killed run's report
        draft.unlink()
    with project.warehouse.lock(Partition("log_files")):
        erase_from_shards(project)
    PageCache(project.state / "pages").forget(traces.ids)
    ledger = Ledger(project)
    with ledger.lock:
        return ledger.forget(traces.ids, traces.hashes)


def _current_manifests(project: Project) -> dict[Partition, Manifest]:
    """Wait for the builds in progress and delete the old versions, so that these are all that is left."""
    project.warehouse.purge_old_versions()
    return project.warehouse.manifests()


def _tally(project: Project) -> Path:
    return project.state / "erased_count"
