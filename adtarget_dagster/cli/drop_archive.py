"""`adtarget drop-archive`."""

from datetime import datetime
from typing import Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError

_DAY = ["%Y-%m-%d"]


def drop_archive(
    days: Annotated[list[datetime] | None, typer.Argument(formats=_DAY, metavar="[DAY]...", show_default=False)] = None,
    before: Annotated[
        datetime | None, typer.Option(formats=_DAY, metavar="DAY", help="Every day before this one.")
    ] = None,
    file: Annotated[str | None, typer.Option(help="Only the rows from this file, as log_files names it.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    project: ProjectFolder = HERE,
) -> None:
    """Delete archived log days for good. Rows that are still in your log files are read again."""
    from adtarget_dagster.clicks.logs.index import IndexEntry, ShardIndex
    from adtarget_dagster.project import Project
    from adtarget_dagster.settings import load_settings
    from adtarget_dagster.warehouse.manifest import Partition

    if not (days or before or file):
        raise UserError("Name the days to drop, such as 2026-03-01, or give --before or --file.")
    named = {day.date() for day in days or ()}

    def is_unwanted(entry: IndexEntry) -> bool:
        of_day = entry.day in named or (entry.day < before.date() if before else not named)
        return of_day and file in (None, entry.file)

    load_settings(project)  # refuses a folder that is no project
    opened = Project(project)
    with opened.warehouse.lock(Partition("log_files")):
        index = ShardIndex(opened)
        found = sorted({entry.day for entry in index.load().archived if is_unwanted(entry)})
        if not found:
            raise UserError("Nothing in the archive matches. The table log_files lists its days and files.")
        span = f"{len(found):,} archived days, from {found[0]} to {found[-1]}" if found[1:] else f"the day {found[0]}"
        if not yes:
            typer.confirm(f"Drop {span}? This cannot be undone.", abort=True)
        index.drop(is_unwanted)
    typer.echo(f"Dropped {span}. `adtarget run` now brings the tables up to date and frees the space.")
