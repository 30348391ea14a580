"""A project: a folder with adtarget.toml, and all that adtarget keeps in it."""

import json
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.digests import FileDigests
from adtarget_dagster.warehouse.durable import DurableFile
from adtarget_dagster.warehouse.files import make_private, write_atomically
from adtarget_dagster.warehouse.store import Warehouse

FORMAT_VERSION = 2
STATE_FOLDER, RECEIPTS_FOLDER = ".adtarget", ".adtarget-receipts"


class Project:
    """It opens whatever state adtarget.toml is in, and knows nothing of it."""

    def __init__(self, folder: Path | str = ".", *, draft: Path | None = None) -> None:
        """With a `draft` folder, all state and output lie in there. Only the user's files and the caches are shared."""
        self.folder = Path(folder).resolve()
        self.outputs = draft or self.folder
        self.state = self.outputs / STATE_FOLDER
        self._receipts = self.outputs / RECEIPTS_FOLDER  # outside the state, to notice the loss of all of it
        self.database = self.outputs / "warehouse.duckdb"
        self.ad_sheets = self.outputs / "exports"
        self.warehouse = Warehouse(self.state)
        self.erased = ErasedUsers(self.state / "erased.json", self._receipts)
        # Tables are safe without it, but an erasure must not race a run, nor two runs create Dagster's database.
        self.run_lock = FileLock(self.state / "run.lock")
        self.unfinished_erasure = self.state / "erasing.json"  # there from the start of a `forget` to its end
        self.caches = self.folder / STATE_FOLDER  # for what only saves time
        self.text_vectors = self.caches / "vectors"  # an erasure deletes it
        self.digest = FileDigests(self.caches / "digests.json")
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        make_private(self.state)
        self._upgrade()

    def durable(self, name: str, *, holds: str) -> DurableFile:
        """A record that cannot be rebuilt. `holds` says what of, for the message if it is lost."""
        return DurableFile(self.state / "records" / f"{name}.json", holds, self._receipts)

    def name_of(self, path: Path) -> str:
        """A file's path as the user would write it in the settings."""
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else str(path)

    def _upgrade(self) -> None:
        """Bring an older format up to date. It can be done twice, so a damaged marker counts as the oldest."""
        marker, found = self.state / "format_version", 1
        with suppress(FileNotFoundError, ValueError):
            found = int(marker.read_bytes())
        if found > FORMAT_VERSION:
            raise UserError(
                f"{self.state} has format {found}, and this adtarget reads {FORMAT_VERSION}. Upgrade adtarget."
            )
        if found < FORMAT_VERSION:
            with self.erased.file.lock, suppress(FileNotFoundError, ValueError):
                if "salt" in (unchecked := json.loads(self.erased.file.path.read_bytes())):
                    self.erased.file.write(unchecked)
            write_atomically(marker, f"{FORMAT_VERSION}\n")
