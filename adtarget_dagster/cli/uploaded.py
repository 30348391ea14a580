"""`adtarget uploaded`."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError
from adtarget_dagster.language.plurals import counted

if TYPE_CHECKING:
    from adtarget_dagster.audiences.list_files import ListFiles

_PLATFORM_NAMES = [each.name for each in PLATFORMS]
_HOW = "Give the number that exports/version.txt held when you took the lists: adtarget uploaded --version N."


def uploaded(
    campaigns: Annotated[list[str] | None, typer.Argument(help="Default: all.", show_default=False)] = None,
    platform: Annotated[
        list[str] | None,
        typer.Option(
            help=f"One of {', '.join(_PLATFORM_NAMES)}. Default: all that are not synced.", show_default=False
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="You uploaded what your last `run` or `forget` left.")] = False,
    project: ProjectFolder = HERE,
    version: Annotated[
        int | None, typer.Option(help="The version that you uploaded, from exports/version.txt.", show_default=False)
    ] = None,
) -> None:
    """Confirm that you have uploaded a version of the lists and their removal lists."""
    from adtarget_dagster.audiences.ledger_head import has_exported
    from adtarget_dagster.audiences.list_files import ListFiles
    from adtarget_dagster.audiences.uploads import among
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.delivery import record_upload

    plan = open_plan(project)
    if not has_exported(plan.project):
        raise UserError("There is no export to confirm. Write the lists with `adtarget run`, and upload them.")
    by_hand = [name for name in _PLATFORM_NAMES if name not in plan.settings.destinations.given]
    names = among(platform or by_hand, _PLATFORM_NAMES, "platform")
    files = ListFiles(plan.project.folder)
    sure = version is not None or not yes  # a scheduled `run` may have come between the upload and this command
    if version is None:
        version = _version_taken(files, yes)
    platforms = [each for each in PLATFORMS if each.name in names]
    settled = record_upload(plan, version, campaigns, platforms, sure=sure)
    for name, removed in settled.items():
        typer.echo(
            f"{name}: version {version} is confirmed, with {counted(removed, 'row')} struck off the removal lists."
        )
    if files.version and files.version > version:
        typer.echo(f"exports/ now holds version {files.version}, which is still to be uploaded.")
    elif not sure and any(files.removal_file(name, each).exists() for name in settled for each in platforms):
        typer.echo(
            "The lists changed more than once since your last confirmation, so the newer removals stay listed in case "
            f"you missed them. If you did upload them, run `adtarget uploaded --version {version}`."
        )


def _version_taken(files: "ListFiles", yes: bool) -> int:
    """Never simply the latest, since a sensor may have added opt-outs after the lists were taken."""
    if yes:
        if files.handed_over is None:
            raise UserError(f"Your last run left no lists, so it is not known which you uploaded. {_HOW}")
        return files.handed_over
    if not sys.stdin.isatty():
        raise UserError(f"It is not known which version of the lists you uploaded. {_HOW}")
    if (version := files.version) is None:
        raise UserError(f"The lists have been withdrawn since. {_HOW}")
    when = datetime.fromtimestamp(files.version_file.stat().st_mtime).strftime("%d %b %Y at %H:%M:%S")
    typer.confirm(f"Version {version} was written on {when}. Did you take the lists after that?", abort=True)
    return version
