"""`adtarget sync`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError

if TYPE_CHECKING:
    from adtarget_dagster.sync.record import ListStatus
    from adtarget_dagster.sync.syncing import Approval, SyncResult


def sync(
    project: ProjectFolder = HERE,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes, and call no platform.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Approve every list that needs it.")] = False,
    approve: Annotated[
        list[str] | None, typer.Option(metavar="CAMPAIGN", help="Approve this campaign's lists.", show_default=False)
    ] = None,
    abandon: Annotated[
        str | None, typer.Option(metavar="ACCOUNT", help="Stop trying to empty a former account.", show_default=False)
    ] = None,
) -> None:
    """Make the lists on Meta and Google equal the exports."""
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.sync.syncing import Approval, abandon_account

    if abandon and not dry_run:
        plan = open_plan(project)
        if any(each.account == abandon for each in plan.settings.destinations.given.values()):
            raise UserError(f"The account {abandon} is still a destination, and its lists would get no more removals.")
        abandon_account(plan.project, abandon)
    problem = _update_exports(project)
    result = deliver_and_show(project, Approval(None if yes else approve or ()), dry_run)
    waiting = list(dict.fromkeys(each.campaign for each in result.lists if each.state == "needs approval"))
    # Asked only now, so that no removal waits for an answer.
    if not dry_run and sys.stdin.isatty() and (chosen := [name for name in waiting if typer.confirm(f"Send {name}?")]):
        result = deliver_and_show(project, Approval(chosen, result.version))
    if problem:
        raise problem
    if not dry_run:
        _require_synced(result.lists)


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

    with Console(stderr=True).status("Comparing the lists") as spinner:
        result = deliver(folder, approval, dry_run=dry_run, progress=lambda doing: spinner.update(Text(doing)))
    _show(result.lists)
    return result


def _show(lists: "list[ListStatus]") -> None:
    from adtarget_dagster.sync.tables import describe

    typer.echo("\n".join(map(describe, lists)) or "There is no list to sync.")
    if any(each.state == "processing" for each in lists):
        typer.echo("Google takes from half an hour to a day. The next sync learns how it went.")


def _require_synced(lists: "Iterable[ListStatus]") -> None:
    states = {each.state for each in lists}
    if states & {"failed", "behind"}:
        raise UserError("Some lists are not in sync. The next sync goes on from where this one stopped.")
    if "needs approval" in states:
        raise UserError("Some lists need approval: `adtarget sync --approve CAMPAIGN`, or --yes for all.")
