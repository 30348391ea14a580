"""`adtarget sync`."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError

if TYPE_CHECKING:
    from adtarget_dagster.sync.status import ListStatus
    from adtarget_dagster.sync.syncing import Approval, SyncResult


def sync(
    project: ProjectFolder = HERE,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes, and call no platform.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Approve every list that needs it.")] = False,
    approve: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Approve a campaign or exclusion list.", show_default=False)
    ] = None,
    abandon: Annotated[
        str | None, typer.Option(metavar="ACCOUNT", help="Stop trying to empty a former account.", show_default=False)
    ] = None,
) -> None:
    """Make the lists on Meta and Google equal the exports."""
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.sync.schedule import can_sync
    from adtarget_dagster.sync.status import require_finished
    from adtarget_dagster.sync.syncing import Approval, abandon_account

    if abandon and not dry_run:
        plan = open_plan(project)
        if any(each.account == abandon for each in plan.settings.destinations.given.values()):
            raise UserError(f"The account {abandon} is still a destination, and its lists would get no more removals.")
        abandon_account(plan.project, abandon)
        typer.echo(f"The lists in {abandon} get no more removals. Have them deleted there.")
        if not can_sync(plan):
            return
    problem = _update_exports(project)
    result = deliver_and_show(project, Approval(None if yes else approve or ()), dry_run)
    waiting = _waiting(result.lists)
    # Asked only now, so that no removal waits for an answer.
    if not dry_run and sys.stdin.isatty() and (chosen := [name for name in waiting if typer.confirm(f"Send {name}?")]):
        result = deliver_and_show(project, Approval(chosen, result.version))
    if problem:
        raise problem
    if not dry_run:
        require_finished(result.lists)
        if options := [word for name in _waiting(result.lists) for word in ("--approve", name)]:
            raise UserError(f"Some lists need approval: `adtarget sync {shlex.join(options)}`.")


def _update_exports(folder: Path) -> UserError | None:
    from adtarget_dagster import runner
    from adtarget_dagster.cli.progress import ProgressWatcher

    try:
        with (watcher := ProgressWatcher()).bar:
            runner.run(folder, ["exports"], watcher)
    except UserError as error:
        return error
    return None


def deliver_and_show(folder: Path, approval: "Approval | None" = None, dry_run: bool = False) -> "SyncResult":
    from rich.console import Console
    from rich.text import Text

    from adtarget_dagster.delivery import deliver
    from adtarget_dagster.sync.tables import describe

    with Console(stderr=True).status("Comparing the lists") as spinner:
        result = deliver(folder, approval, dry_run=dry_run, progress=lambda doing: spinner.update(Text(doing)))
    typer.echo("\n".join(map(describe, result.lists)) or "There is no list to sync.")
    return result


def _waiting(lists: "list[ListStatus]") -> list[str]:
    return list(dict.fromkeys(each.campaign for each in lists if each.state == "needs approval"))
