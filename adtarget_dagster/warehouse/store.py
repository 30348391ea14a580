"""Tables as Parquet files that are never overwritten.

Each version of a partition has its own folder, and `current.json` beside it names the one in force. So a kill leaves
the old version or the new, and a reader never meets a file that changes under it.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.files import flush, write_atomically
from adtarget_dagster.warehouse.manifest import Manifest, Partition

FORMAT_VERSION = 1
GRACE_SECONDS = 3600  # how long an open connection may go on reading the version before the current one
SET_ASIDE_FILE = "set_aside.jsonl"

_CURRENT, _RETIRED, _WHOLE = "current.json", "retired", "all"


class Warehouse:
    """The stored tables of one project."""

    def __init__(self, state: Path) -> None:
        self.state = state
        self._tables = state / "tables"
        marker = state / "format_version"
        if not marker.exists():
            write_atomically(marker, f"{FORMAT_VERSION}\n")
        if (found := marker.read_text().strip()) != str(FORMAT_VERSION):
            raise UserError(f"{state} has format {found}, and this adtarget reads {FORMAT_VERSION}. Upgrade adtarget.")

    def manifest(self, partition: Partition) -> Manifest | None:
        try:
            return Manifest.from_json((self._home(partition) / _CURRENT).read_text(encoding="utf-8"))
        except FileNotFoundError:
            return None

    def manifests(self, table: str = "*") -> dict[Partition, Manifest]:
        """The current manifest of each stored partition, by table and then by day."""
        return {partition: manifest for partition in self._partitions(table) if (manifest := self.manifest(partition))}

    def folder(self, partition: Partition, manifest: Manifest) -> Path:
        return self._home(partition) / manifest.version

    def parquet(self, partition: Partition, manifest: Manifest) -> list[Path]:
        return [self.folder(partition, manifest) / name for name in manifest.parquet]

    def lock(self, partition: Partition) -> FileLock:
        """Held while a partition is built or changed. The system releases it when its process dies."""
        return FileLock(self._home(partition) / "lock")

    def new_folder(self, partition: Partition) -> Path:
        """A folder for a draft. Hold the partition's lock, or it is taken for a dead run's and deleted."""
        folder = self._home(partition) / uuid4().hex[:12]
        folder.mkdir(parents=True)
        return folder

    def commit(self, partition: Partition, manifest: Manifest) -> None:
        """Make a draft the current version. Hold the partition's lock."""
        for path in self.folder(partition, manifest).rglob("*"):
            if path.is_file():
                flush(path)
        previous = self.manifest(partition)
        write_atomically(self._home(partition) / _CURRENT, manifest.to_json())
        self._retire(partition, previous)

    def drop(self, partition: Partition) -> None:
        with self.lock(partition):
            previous = self.manifest(partition)
            (self._home(partition) / _CURRENT).unlink(missing_ok=True)
            self._retire(partition, previous)

    def remove_old_versions(self) -> None:
        """Delete dead runs' drafts, and all old versions but each partition's last, during its grace period."""
        for partition in self._partitions():
            with suppress(Timeout), self.lock(partition).acquire(blocking=False):
                self._remove_old_versions(partition, GRACE_SECONDS)

    def purge_old_versions(self) -> None:
        """Delete everything but the current versions, waiting for builds in progress."""
        for partition in self._partitions():
            with self.lock(partition):
                self._remove_old_versions(partition, 0)

    def _remove_old_versions(self, partition: Partition, grace: float) -> None:
        current = self.manifest(partition)
        old = [path for path in self._home(partition).iterdir() if path.is_dir()]
        old = [path for path in old if not current or path != self.folder(partition, current)]
        retired = {path: (path / _RETIRED).stat().st_mtime_ns for path in old if (path / _RETIRED).exists()}
        latest = max(retired, key=retired.__getitem__, default=None)
        for path in old:
            if not grace or path != latest or time.time() - retired[path] / 1e9 > grace:
                shutil.rmtree(path)

    def _retire(self, partition: Partition, manifest: Manifest | None) -> None:
        if manifest and self.folder(partition, manifest).exists():
            (self.folder(partition, manifest) / _RETIRED).touch()

    def _home(self, partition: Partition) -> Path:
        return self._tables / partition.table / (partition.day.isoformat() if partition.day else _WHOLE)

    def _partitions(self, table: str = "*") -> Iterator[Partition]:
        for home in sorted(filter(Path.is_dir, self._tables.glob(f"{table}/*"))):
            yield Partition(home.parent.name, None if home.name == _WHOLE else date.fromisoformat(home.name))


def link(source: Path, target: Path) -> None:
    """Share a stored file, which never changes, without copying it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:  # exFAT and some network drives have no hard links
        shutil.copyfile(source, target)
