"""Digests of users' files, remembered so that an unchanged file is not read again."""

import json
import time
from contextlib import suppress
from pathlib import Path

from adtarget_dagster.warehouse.files import content_digest, write_atomically

MISSING = "missing"
# FAT keeps times to 2 s, so a file younger than that could change again and keep its stamp.
_TRUSTED_AGE_SECONDS = 2


class FileDigests:
    """Maps a file to the digest of its content."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._known: dict[str, tuple[str, str]] = {}
        with suppress(OSError, ValueError):  # a damaged cache is as good as none
            self._known = json.loads(cache.read_bytes())
        self._unsaved = False

    def __call__(self, path: Path) -> str:
        try:
            status = path.stat()
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
            known_stamp, digest = self._known.get(str(path), ("", ""))
            if known_stamp != stamp:
                settled = seconds_since_change(path) > _TRUSTED_AGE_SECONDS
                digest = content_digest(path)
                if settled:
                    self._known[str(path)], self._unsaved = (stamp, digest), True
        except OSError:
            return MISSING  # the table is stale then, and its reader says what is wrong
        return digest

    def save(self) -> None:
        if self._unsaved:
            present = {path: entry for path, entry in self._known.items() if Path(path).exists()}
            with suppress(OSError):  # a full disk must not stop anyone from asking what is stale
                write_atomically(self._cache, json.dumps(present))
            self._unsaved = False


def seconds_since_change(path: Path) -> float:
    status = path.stat()
    # A copy may keep its source's modification time, even one in the future, but not its change time.
    ages = (time.time() - status.st_mtime, time.time() - status.st_ctime)
    return min((age for age in ages if age > -_TRUSTED_AGE_SECONDS), default=float("inf"))
