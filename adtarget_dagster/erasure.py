"""The people whom `adtarget forget` has erased, remembered only as salted hashes."""

import hashlib
import secrets
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from adtarget_dagster.warehouse.durable import DurableFile


class ErasedUsers:
    """A set of user ids that can be asked about but not listed."""

    def __init__(self, path: Path, receipts: Path | None = None) -> None:
        self.file = DurableFile(path, "who was erased", receipts)

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def __contains__(self, user_id: str) -> bool:
        return self._hash(user_id) in self._hashes

    @property
    def digest(self) -> str:
        """Changes whenever someone is added."""
        return hashlib.sha256("".join(sorted(self._hashes)).encode()).hexdigest()

    def holds(self, expression: str) -> str:
        """A SQL predicate: is the id in this expression erased? Never NULL."""
        if not self:
            return "false"
        hashes = ", ".join(f"'{each}'" for each in sorted(self._hashes))
        return f"coalesce(sha256('{self._salt}' || {expression}) in ({hashes}), false)"

    def add(self, user_ids: Iterable[str]) -> None:
        """Remember these ids for good."""
        with self.file.lock:
            self.reload()
            self.file.write({"salt": self._salt, "hashes": sorted(self._hashes | set(map(self._hash, user_ids)))})
            self.reload()

    def reload(self) -> None:
        """Learn of erasures that another process has made."""
        vars(self).pop("_stored", None)

    @cached_property
    def _stored(self) -> tuple[str, set[str]]:
        """Read on first use, so that a project with a damaged record still opens and can withdraw its lists."""
        stored = self.file.read() or {"salt": secrets.token_hex(16), "hashes": []}
        return stored["salt"], set(stored["hashes"])

    @property
    def _salt(self) -> str:
        return self._stored[0]

    @property
    def _hashes(self) -> set[str]:
        return self._stored[1]

    def _hash(self, user_id: str) -> str:
        return hashlib.sha256((self._salt + user_id).encode()).hexdigest()
