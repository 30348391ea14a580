"""A draft of a project: it reads the project's tables and records, and keeps whatever it builds to itself."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from adtarget_dagster.project import RECEIPTS_FOLDER, STATE_FOLDER, Project
from adtarget_dagster.warehouse.manifest import Manifest, Partition
from adtarget_dagster.warehouse.store import Warehouse, link

DRAFTS = Partition("preview")
"""Drafts lie among this partition's versions, where any run or erasure deletes those whose lock is free."""

# What cannot be rebuilt. A file is only ever replaced, so a link is a snapshot. Each is written after those below it.
_RECORDS = [
    f"{RECEIPTS_FOLDER}/*",
    *(f"{STATE_FOLDER}/{each}" for each in ("format_version", "erased.json", "records/*.json", "records/*.parquet")),
    *(f"{STATE_FOLDER}/{each}" for each in ("ledger/*/*", "uploads/**/*")),
]


class Draft:
    """It has its own copy of the records, so it never waits for a run's locks. Hold the lock of `DRAFTS` to use it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder: Path | None = None
        self._records: dict[Path, tuple[int, int]] | None = None

    def open(self) -> Project:
        """The tables that it built before are kept, unless a record has changed, such as that of the erased."""
        while not (self._folder and self._folder.exists()) or self._records != self._stamps():
            self.discard()
            self._folder, self._records = self._project.warehouse.new_folder(DRAFTS), self._stamps()
            for file in self._records:
                with suppress(FileNotFoundError):  # a run has just replaced it, so this is done again
                    link(file, self._folder / file.relative_to(self._project.folder))
        draft = Project(self._project.folder, draft=self._folder)
        draft.warehouse = _Overlay(draft.state, self._project.warehouse)
        return draft

    def discard(self) -> None:
        if self._folder and self._folder.exists():
            shutil.rmtree(self._folder)

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for file in (file for pattern in _RECORDS for file in self._project.folder.glob(pattern) if file.is_file()):
            with suppress(FileNotFoundError):
                stamps[file] = (status := file.stat()).st_mtime_ns, status.st_ino
        return stamps


class _Overlay(Warehouse):
    """Reads another warehouse's tables, unless it has built a later one itself."""

    def __init__(self, state: Path, base: Warehouse) -> None:
        super().__init__(state)
        self._base = base

    def manifest(self, partition: Partition) -> Manifest | None:
        own, base = super().manifest(partition), self._base.manifest(partition)
        if base and not (own and own.built_at > base.built_at):
            return replace(base, files=[])  # its files in the project must outlive a rebuild here
        return own

    def folder(self, partition: Partition, manifest: Manifest) -> Path:
        own = super().folder(partition, manifest)
        return own if own.exists() else self._base.folder(partition, manifest)

    def commit(self, partition: Partition, manifest: Manifest) -> None:
        """Nothing here has another reader."""
        self._current(partition).unlink(missing_ok=True)  # writing over a file makes some file systems flush it
        self._current(partition).write_text(replace(manifest, checksums={}).to_json(), encoding="utf-8")
        self._remove_old_versions(partition, 0)

    def _keep(self, file: Path) -> None:
        """Nothing here has to outlive a power cut."""
