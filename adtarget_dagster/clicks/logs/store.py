"""The folder of a project's shards, each with a checksum."""

import shutil
import threading
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.engine import select_files
from adtarget_dagster.warehouse.files import content_digest, replacing
from adtarget_dagster.warehouse.sql import quote_value

_CHECKSUM_LENGTH = 64


class ShardStore:
    """Parquet files that are named after their content. `results` holds what the ingest cache knows of them."""

    def __init__(self, project: Project) -> None:
        self.folder = project.state / "logs"
        self.shards, self.results = self.folder / "pieces", self.folder / "files"
        self._checksums, self._digest = self.folder / "checksums", project.digest
        self._writing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def select(self, name: str) -> str:
        return select_files([self.shards / name], {})

    def is_intact(self, name: str) -> bool:
        """A file without a checksum, as format 1 stored them, need only exist."""
        return (self.shards / name).exists() and self._checksum(name) in (None, self._digest(self.shards / name))

    def add(self, db: DuckDBPyConnection, name: str, select: str) -> None:
        """Store a query's rows, unless they are known to be there."""
        with self._writing[name]:
            if not (self._checksum(name) and self.is_intact(name)):
                self.write(db, name, select)

    def write(self, db: DuckDBPyConnection, name: str, select: str) -> None:
        with replacing(self.shards / name) as draft:
            db.execute(f"copy ({select}) to {quote_value(draft)} (format parquet)")
            if self._checksum(name) == content_digest(draft) and (self.shards / name).exists():
                shutil.copyfile(draft, self.shards / name)  # mends the tables too, which hold hard links to it
            (self._checksums / f"{name}.sha256").unlink(missing_ok=True)
        self._checksums.mkdir(exist_ok=True)
        (self._checksums / f"{name}.sha256").write_text(content_digest(self.shards / name))

    def keep_only(self, *, shards: Collection[str], results: Collection[str]) -> None:
        """Delete all others, dead runs' drafts among them."""
        checksums = {f"{name}.sha256" for name in shards}
        wanted: dict[Path, Collection[str]] = {self.shards: shards, self._checksums: checksums, self.results: results}
        for folder, names in wanted.items():
            for path in list(folder.glob("*")):
                if path.name not in names:
                    path.unlink()

    def _checksum(self, name: str) -> str | None:
        with suppress(OSError, ValueError):
            if len(checksum := (self._checksums / f"{name}.sha256").read_text()) == _CHECKSUM_LENGTH:
                return checksum
        return None
