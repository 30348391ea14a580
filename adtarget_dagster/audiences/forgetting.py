"""Erasing people from all that a project stores."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from adtarget_dagster.audiences.directory import update_directory
from adtarget_dagster.audiences.ledger import open_ledger
from adtarget_dagster.audiences.ledger_head import has_exported
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.emails import ERASED_PREFIX
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.durable import StateLost
from adtarget_dagster.warehouse.engine import connect, select_rows
from adtarget_dagster.warehouse.files import write_atomically
from adtarget_dagster.warehouse.manifest import Manifest, Partition
from adtarget_dagster.warehouse.sql import Query

if TYPE_CHECKING:
    from adtarget_dagster.audiences.traces import Traces


def count_erased(project: Project) -> int:
    with suppress(FileNotFoundError, ValueError):
        return int(_tally(project).read_bytes())
    return 0


def erase(project: Project, traces: "Traces") -> int:
    """Bar the people for good and delete every stored table. Return how many lists they must be removed from.

    Nothing is rebuilt here, so a rebuild that fails or is killed cannot leave a trace of them.
    """
    newly = sum(person not in project.erased for person in traces.people)
    names = [*traces.ids, *traces.addresses, *(f"{ERASED_PREFIX}{key}" for key in traces.detail_keys)]
    begun = {"names": names, "ids": list(traces.ids), "keys": list(traces.detail_keys)}
    write_atomically(project.unfinished_erasure, json.dumps(begun | {"count": count_erased(project) + newly}))
    return finish_erasure(project)


def finish_erasure(project: Project) -> int:
    """Carry out the erasure that was begun, perhaps by a command that was killed. Hold the run lock."""
    try:
        begun = json.loads(project.unfinished_erasure.read_bytes())
    except ValueError:
        raise UserError(f"{project.unfinished_erasure} is damaged. Delete it, and repeat your last `forget`.") from None
    project.erased.add(begun["names"])
    write_atomically(_tally(project), str(begun["count"]))
    try:
        lists = _take_off_lists(project, begun["ids"], begun["keys"])
    except StateLost:  # a lost ledger must not keep anyone's data in the tables
        _delete_stored(project, begun["ids"])
        raise
    _delete_stored(project, begun["ids"])
    return lists


def _take_off_lists(project: Project, ids: list[str], detail_keys: list[int]) -> int:
    if not has_exported(project):
        return 0
    leavers = [*((each, None) for each in ids), *((None, key) for key in detail_keys)]
    rows = Query("leavers", select_rows(leavers, {"user_id": "VARCHAR", "detail": "BIGINT"}))
    with connect() as db, open_ledger(project, db) as ledger:
        return ledger.take_off(rows, ledger.head.campaigns, erase=True)


def _delete_stored(project: Project, ids: list[str]) -> None:
    from adtarget_dagster.clicks.logs.erasing import erase_from_shards
    from adtarget_dagster.inputs.web.cache import PageCache

    with connect() as db:
        for table in ("contacts", "identities"):
            update_directory(project, db, table)
    # Totals and models know a person without naming them, so no table is spared.
    while manifests := _current_manifests(project):  # a scheduled run may store a table while the others are dropped
        for partition, manifest in manifests.items():
            for file in manifest.files:
                (project.folder / file).unlink(missing_ok=True)
            project.warehouse.drop(partition)
    for draft in [*project.folder.glob(".*.draft*"), *project.state.glob("directory/.*.draft*")]:  # a killed run's
        draft.unlink()
    with project.warehouse.lock(Partition("log_files")):
        erase_from_shards(project)
    PageCache(project.caches / "pages").forget(set(ids))
    if project.text_vectors.exists():  # a vector gives away its text, and nothing records whose that was
        shutil.rmtree(project.text_vectors)
    project.unfinished_erasure.unlink()


def _current_manifests(project: Project) -> dict[Partition, Manifest]:
    """Wait for the builds in progress and delete the old versions, so that these are all that is left."""
    project.warehouse.purge_old_versions()
    return project.warehouse.manifests()


def _tally(project: Project) -> Path:
    return project.state / "erased_count"
