"""`adtarget uploaded`."""

import sys
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError

if TYPE_CHECKING:
    from adtarget_dagster.project import Project

_PLATFORM_NAMES = [each.name for each in PLATFORMS]


def uploaded(
    campaigns: Annotated[list[str] | None, typer.Argument(help="Default: all.", show_default=False)] = None,
    platform: Annotated[
        list[str] | None, typer.Option(help=f"One of {', '.join(_PLATFORM_NAMES)}. Default: all.", show_default=False)
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask whether you uploaded the latest lists.")] = False,
    project: ProjectFolder = HERE,
) -> None:
    """Confirm that you have uploaded the exports and their removal lists, which then start afresh."""
    from adtarget_dagster.audiences.ledger import Ledger
    from adtarget_dagster.catalog import open_plan

    opened = open_plan(project).project
    ledger = Ledger(opened)
    with ledger.lock:
        names = _among(campaigns, ledger.campaigns(), "exported campaign")
        platforms = [each for each in PLATFORMS if each.name in _among(platform, _PLATFORM_NAMES, "platform")]
        written = [
            (name, file.stat().st_mtime)
            for name in names
            for each in platforms
            for file in (ledger.list_file(name, each), ledger.removal_file(name, each))
            if file.exists()
        ]
        if not written:
            raise UserError("There is no export to confirm. Write the lists with `adtarget run`, and upload them.")
        if sys.stdin.isatty() and not yes:  # a scheduled run may have added opt-outs since the upload
            when = datetime.fromtimestamp(max(time for _, time in written)).strftime("%d %b %Y at %H:%M")
            typer.confirm(f"The lists were last written on {when}. Did you upload them after that?", abort=True)
        for name in dict(written):
            removed = sum(ledger.confirm(name, each) for each in platforms)
            typer.echo(f"{name}: upload confirmed, and {removed:,} rows struck off the removal lists.")
    _expire(opened, "exports", "campaign_lift")


def _among(given: list[str] | None, known: list[str], kind: str) -> list[str]:
    for name in given or ():
        if name not in known:
            raise UserError(f"There is no {kind} '{name}'. There are: {', '.join(known) or 'none'}.")
    return given or known


def _expire(project: "Project", *tables: str) -> None:
    """These tables read the ledger, so the next run must build them again."""
    from adtarget_dagster.warehouse.manifest import Partition

    for partition in map(Partition, tables):
        with project.warehouse.lock(partition):
            if manifest := project.warehouse.manifest(partition):
                project.warehouse.commit(partition, replace(manifest, fingerprint=""))
