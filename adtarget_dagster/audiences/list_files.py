"""The files under exports/, which are copies of what the ledger holds."""

import re
from contextlib import suppress
from pathlib import Path

from adtarget_dagster.audiences.platforms import PLATFORMS, Platform
from adtarget_dagster.project import STATE_FOLDER
from adtarget_dagster.warehouse.files import write_atomically

_HASH = re.compile(rb"[0-9a-f]{64}")


class ListFiles:
    """It needs neither settings nor state, so that lists can be withdrawn whatever is broken."""

    def __init__(self, project_folder: Path) -> None:
        self.folder = project_folder / "exports"
        self.version_file = self.folder / "version.txt"
        self._handed_over = project_folder / STATE_FOLDER / "handed_over"

    def list_file(self, campaign: str, platform: Platform) -> Path:
        return self.folder / campaign / f"{platform.name}.csv"

    def removal_file(self, campaign: str, platform: Platform) -> Path:
        return self.folder / campaign / "remove" / f"{platform.name}.csv"

    @property
    def version(self) -> int | None:
        """Of the files as they are now. None while they are being written or withdrawn."""
        return _read_number(self.version_file)

    @property
    def handed_over(self) -> int | None:
        """The version that the user's last command left, whatever the sensors have written since."""
        return _read_number(self._handed_over)

    def set_version(self, version: int | None) -> None:
        _write_number(self.version_file, version)

    def hand_over(self) -> None:
        if (version := self.version) != self.handed_over:
            _write_number(self._handed_over, version)

    def withdraw(self) -> bool:
        """Delete every list but the removal lists, and say whether there was one."""
        names = [*(f"{platform.name}.csv" for platform in PLATFORMS), ".*.draft.csv"]  # a draft is a killed run's
        lists = [file for name in names for file in self.folder.glob(f"*/{name}") if _holds_hashes(file)]
        if lists:
            self.set_version(None)
        for file in lists:
            self.delete(file)
        return bool(lists)

    def delete(self, file: Path) -> None:
        """Delete a list, and the folders that this empties."""
        file.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in file.relative_to(self.folder).parents[:-1]:
                (self.folder / folder).rmdir()


def _read_number(file: Path) -> int | None:
    with suppress(OSError, ValueError):
        return int(file.read_bytes())
    return None


def _write_number(file: Path, number: int | None) -> None:
    file.unlink(missing_ok=True)  # first, so that a full disk leaves no number rather than the old one
    if number is not None:
        write_atomically(file, f"{number}\n")


def _holds_hashes(file: Path) -> bool:
    """A user's own exports/2026/meta.csv, such as an ad report, is not ours to delete."""
    with suppress(FileNotFoundError), file.open("rb") as opened:
        return bool(_HASH.search(opened.read(150)))
    return False
