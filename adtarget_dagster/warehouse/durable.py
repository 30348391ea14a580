"""State that cannot be rebuilt from the user's files, so that its damage or loss must be noticed."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.files import content_digest, flush, flush_folder, make_private, write_atomically


class StateLost(UserError):
    """Something that cannot be rebuilt is damaged or missing."""


class DurableFile:
    """A JSON value with a checksum. A receipt in another folder counts the writes, so a lost or older file shows."""

    def __init__(self, path: Path, holds: str, receipts: Path | None = None) -> None:
        self.path, self._holds = path, holds
        self._receipt = receipts / path.stem if receipts else None
        self.lock = FileLock(path.with_suffix(".lock"))

    @property
    def digest(self) -> str | None:
        """Changes whenever the file does. It raises nothing, so it can go into a fingerprint."""
        if self.path.exists():
            return content_digest(self.path)
        return "lost" if self._writes() is not None else None

    def read(self) -> Any:
        """The value, or None if none was ever written."""
        expected = self._writes()  # asked first, since a writer leaves the receipt last
        if not self.path.exists():
            if expected is not None:
                raise self._lost(self.path, "missing")
            return None
        with suppress(ValueError, LookupError, TypeError):
            stored = json.loads(self.path.read_bytes())
            if stored["sha256"] == _checksum(stored["value"]):
                if stored.get("writes", 0) < (expected or 0):
                    raise StateLost(
                        f"{self.path} is an older copy, so it lacks the latest of {self._holds}. Nothing that depends "
                        "on it is built or exported. Restore the newest copy. If there is none, delete "
                        f"{self._receipt}, give the opt-outs and erasures since then again, and replace the "
                        "platforms' lists whole at your next upload."
                    )
                return stored["value"]
        raise self._lost(self.path, "damaged")

    def write(self, value: Any) -> None:
        """Replace the value. It is on disk when this returns. Hold `lock` from the read that it builds on."""
        writes = (self._writes() or 0) + 1
        write_atomically(self.path, json.dumps({"sha256": _checksum(value), "value": value, "writes": writes}))
        if self._receipt:
            write_atomically(self._receipt, f"This project has a record of {self._holds}. Writes: {writes}\n")

    def verify(self, file: Path, digest: str) -> None:
        """Stop unless a file that the value refers to is as `secure` left it."""
        if not file.exists():
            raise self._lost(file, "missing")
        if content_digest(file) != digest:
            raise self._lost(file, "damaged")

    def _writes(self) -> int | None:
        """How many the receipt counts. None if there is no receipt."""
        if not self._receipt or not self._receipt.exists():
            return None
        count = self._receipt.read_bytes().rpartition(b" ")[2].strip()
        return int(count) if count.isdigit() else 0

    def _lost(self, file: Path, how: str) -> StateLost:
        to_delete = " and ".join(str(path) for path in (self.path, self._receipt) if path and path.exists())
        return StateLost(
            f"{file} is {how}. It held {self._holds}, which cannot be rebuilt, so nothing that depends on it is "
            f"built or exported. Restore it from a backup. To give that record up for good, delete {to_delete}."
        )


def secure(file: Path) -> str:
    """Put a file that will never change on disk, and return the digest to verify it by."""
    make_private(file)
    flush(file)
    flush_folder(file.parent)
    return content_digest(file)


def _checksum(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
