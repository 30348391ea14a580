"""What is known of the local copies of inputs that lie in a database or an object store."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.remote import COPIES
from adtarget_dagster.warehouse.files import write_atomically

STATE_FILE = ".fetched.json"


class Fetched(NamedTuple):
    """What a source holds now: each file with its version, fetched this time or not."""

    versions: dict[str, str]
    has_rows: bool = True


@dataclass
class CopyState:
    """Kept in each copy's folder."""

    versions: dict[str, str] = field(default_factory=dict)
    """Each file, and what its source said of its content when it was fetched."""
    has_rows: bool = False
    erased_digest: str = ""
    """Of the erased users whose rows the files are free of."""
    tried_at: float = 0
    error: str | None = "This input has not been fetched yet. Run `adtarget run`."

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls(**json.loads((folder / STATE_FILE).read_bytes()))
        except (OSError, ValueError, TypeError):  # everything is then fetched again
            return cls()

    def save(self, folder: Path) -> None:
        write_atomically(folder / STATE_FILE, json.dumps(asdict(self)))


def is_copy(path: Path) -> bool:
    return _copy_folder(path) is not None


def fetch_error(path: Path) -> str | None:
    """Why the last fetch of this file failed. None if it did not, or the file is the user's own."""
    folder = _copy_folder(path)
    return CopyState.load(folder).error if folder else None


def require_fetched(project: Path) -> None:
    """Call it before offering anybody: the last copy of the opt-outs or contacts may lack a recent refusal."""
    for key in ("suppress", "contacts", "identities"):
        for folder in (project / COPIES).glob(f"{key}-*"):
            if error := fetch_error(folder):
                raise UserError(f"{error} Until it is, no new list is written and nobody is added to one.")


def _copy_folder(path: Path) -> Path | None:
    return next((each for each in (path, *path.parents) if each.parent.parts[-2:] == COPIES.parts), None)
