"""A project: a folder with adtarget.toml, and all that adtarget keeps in it."""

from pathlib import Path

from filelock import FileLock

from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.warehouse.digests import FileDigests
from adtarget_dagster.warehouse.store import Warehouse


class Project:
    """It opens whatever state adtarget.toml is in, and knows nothing of it."""

    def __init__(self, folder: Path | str = ".") -> None:
        self.folder = Path(folder).resolve()
        self.state = self.folder / ".adtarget"
        self.database = self.folder / "warehouse.duckdb"
        self.warehouse = Warehouse(self.state)
        self.erased = ErasedUsers(self.state / "erased.json")
        # Tables are safe without it, but an erasure must not race a run, nor two runs create Dagster's database.
        self.run_lock = FileLock(self.state / "run.lock")
        self.digest = FileDigests(self.state / "digests.json")

    def name_of(self, path: Path) -> str:
        """A file's path as the user would write it in the settings."""
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else str(path)
