"""Tables as Parquet files that are never overwritten.

Each version of a partition has its own folder, and `current.json` beside it names the one in force. So a kill leaves
the old version or the new, and a reader never meets a file that changes under it.
"""

import os
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from adtarget_dagster.warehouse.engine import select_files
from adtarget_dagster.warehouse.files import checksum, flush, flush_folder, make_private, write_atomically
from adtarget_dagster.warehouse.manifest import Checksums, Manifest, Partition

GRACE_SECONDS = 3600  # how long an open connection may go on reading the version before the current one
SET_ASIDE_FILE = "set_aside.jsonl"

_CURRENT, _CHECKED, _RETIRED, _WHOLE = "current.json", "checked", "retired", "all"


class Warehouse:
    """The stored tables of one project."""

    def __init__(self, state: Path) -> None:
        self.state = state
        self._tables = state / "tables"

    def manifest(self, partition: Partition) -> Manifest | None:
        """None if the partition is not stored, or is damaged: either way the next run builds it."""
        current = self._current(partition)
        try:
            manifest = Manifest.from_json(current.read_text(encoding="utf-8"))
            return manifest if _is_whole(self.folder(partition, manifest), manifest) else None
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None

    def manifests(self, table: str = "*") -> dict[Partition, Manifest]:
        """The current manifest of each stored partition, by table and then by day."""
        return {partition: manifest for partition in self._partitions(table) if (manifest := self.manifest(partition))}

    def committed(self) -> set[Partition]:
        """The partitions that have a manifest, found without reading any."""
        return {partition for partition in self._partitions() if self._current(partition).exists()}

    def folder(self, partition: Partition, manifest: Manifest) -> Path:
        return self._home(partition) / manifest.version

    def parquet(self, partition: Partition, manifest: Manifest) -> list[Path]:
        return [self.folder(partition, manifest) / name for name in manifest.parquet]

    def select(self, partition: Partition, manifest: Manifest) -> str:
        """The SQL that reads a version's stored rows."""
        return select_files(self.parquet(partition, manifest), manifest.schema)

    def files_of(self, table: str) -> list[Path]:
        """The Parquet files of all that is stored of a table, current or not."""
        return [file for each in self.manifests(table).items() for file in self.parquet(*each)]

    def lock(self, partition: Partition) -> FileLock:
        """Held while a partition is built or changed. The system releases it when its process dies."""
        return FileLock(self._home(partition) / "lock")

    def new_folder(self, partition: Partition) -> Path:
        """A folder for a draft. Hold the partition's lock, or it is taken for a dead run's and deleted."""
        folder = self._home(partition) / uuid4().hex[:12]
        folder.mkdir(parents=True)
        return folder

    def seal(self, draft: Path, known: Checksums) -> Checksums:
        """Put a finished draft on disk, and return each file's size and checksum. Those `known` are not read again."""
        files = {path.relative_to(draft).as_posix(): path for path in sorted(draft.rglob("*")) if path.is_file()}
        with ThreadPoolExecutor() as pool:  # flushing waits for the disk, and meanwhile the cores are free
            flushes = pool.map(self._keep, files.values())
            checksums = pool.map(lambda name: known.get(name) or _checksum(files[name]), files)
            list(flushes)
        return dict(zip(files, checksums, strict=True))

    def commit(self, partition: Partition, manifest: Manifest) -> None:
        """Make a sealed draft the current version. Hold the partition's lock."""
        flush_folder(folder := self.folder(partition, manifest))
        previous = self.manifest(partition)
        _note_checked(folder, _stamp(folder, manifest))
        write_atomically(self._current(partition), manifest.to_json())
        self._retire(partition, previous)

    def drop(self, partition: Partition) -> None:
        with self.lock(partition):
            previous = self.manifest(partition)
            self._current(partition).unlink(missing_ok=True)
            self._retire(partition, previous)

    def remove_old_versions(self) -> None:
        """Delete dead runs' drafts, and all old versions but each partition's last, during its grace period."""
        for partition in self._partitions():
            # Usually only the current version is left, which needs neither the lock nor the manifest.
            expected = 1 if self._current(partition).exists() else 0
            if len(self._past_grace(partition, GRACE_SECONDS)) > expected:
                with suppress(Timeout), self.lock(partition).acquire(blocking=False):
                    self._remove_old_versions(partition, GRACE_SECONDS)

    def purge_old_versions(self) -> None:
        """Delete everything but the current versions, waiting for builds in progress."""
        for partition in self._partitions():
            with self.lock(partition):
                self._remove_old_versions(partition, 0)

    def _keep(self, file: Path) -> None:
        make_private(file)
        flush(file)

    def _remove_old_versions(self, partition: Partition, grace: float) -> None:
        current = self.manifest(partition)
        for version in self._past_grace(partition, grace) - {current and current.version}:
            shutil.rmtree(self._home(partition) / version)

    def _past_grace(self, partition: Partition, grace: float) -> set[str]:
        """The names of its folders, less the one that was retired last if that was within these seconds."""
        folders, retired = [entry for entry in os.scandir(self._home(partition)) if entry.is_dir()], []
        for folder in folders:
            with suppress(FileNotFoundError):
                retired.append((Path(folder, _RETIRED).stat().st_mtime_ns, folder.name))
        when, latest = max(retired, default=(0, ""))
        return {folder.name for folder in folders} - ({latest} if grace and time.time() - when / 1e9 < grace else set())

    def _retire(self, partition: Partition, manifest: Manifest | None) -> None:
        if manifest and self.folder(partition, manifest).exists():
            (self.folder(partition, manifest) / _RETIRED).touch()

    def _current(self, partition: Partition) -> Path:
        return self._home(partition) / _CURRENT

    def _home(self, partition: Partition) -> Path:
        return self._tables / f"{partition.table}/{partition.day or _WHOLE}"

    def _partitions(self, table: str = "*") -> Iterator[Partition]:
        for name, day in sorted(home.parts[-2:] for home in self._tables.glob(f"{table}/*/")):
            yield Partition(name, None if day == _WHOLE else date.fromisoformat(day))


def _is_whole(folder: Path, manifest: Manifest) -> bool:
    """The files are read only if they were written to, copied or restored since they were last found whole."""
    stamp = _stamp(folder, manifest)
    with suppress(OSError):
        if (folder.parent / _CHECKED).read_bytes() == stamp:
            return True
    if any(_checksum(folder / name) != tuple(expected) for name, expected in manifest.checksums.items()):
        return False
    _note_checked(folder, stamp)
    return True


def _stamp(folder: Path, manifest: Manifest) -> bytes:
    """Without the time of the last change of status, which each new hard link would move."""
    statuses = ((folder / name).stat() for name in manifest.checksums)
    return repr([(status.st_ino, status.st_size, status.st_mtime_ns) for status in statuses]).encode()


def _note_checked(folder: Path, stamp: bytes) -> None:
    with suppress(OSError):  # a note that is lost or torn only costs another reading
        (note := folder.parent / _CHECKED).write_bytes(stamp)
        make_private(note)


def _checksum(path: Path) -> tuple[int, str]:
    return path.stat().st_size, checksum(path)


def link(source: Path, target: Path) -> None:
    """Share a stored file, which never changes, without copying it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:  # exFAT and some network drives have no hard links
        shutil.copyfile(source, target)
