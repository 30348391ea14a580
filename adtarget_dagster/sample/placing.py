"""Putting the sample project in a folder, without harming what is there."""

from importlib.resources import files
from pathlib import Path

from adtarget_dagster.errors import UserError
from adtarget_dagster.settings import SETTINGS_FILE


def place_sample(folder: Path) -> bool:
    """Write the sample, unless it is there already, perhaps with the user's edits. True if it was written."""
    first_line = files("adtarget_dagster.sample").joinpath(SETTINGS_FILE).read_bytes().splitlines()[0]
    settings = folder / SETTINGS_FILE
    if settings.exists() and settings.read_bytes().startswith(first_line):
        return False
    if settings.exists() or (folder / "inputs").exists():
        raise UserError(f"{folder} holds files of your own. Give the sample another folder with --project.")
    from adtarget_dagster.sample.files import write_sample

    write_sample(folder)
    return True
