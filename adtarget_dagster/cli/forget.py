"""`adtarget forget`."""

from typing import Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.cli.run import bring_up_to_date
from adtarget_dagster.cli.sync import deliver_and_show
from adtarget_dagster.errors import UserError


def forget(
    user_ids: Annotated[list[str], typer.Argument(help="User ids, aliases or e-mail addresses.", show_default=False)],
    project: ProjectFolder = HERE,
    rebuild: Annotated[bool, typer.Option(help="Rebuild the tables now, and not at the next run.")] = True,
) -> None:
    """Erase users from everything that adtarget stores, for good."""
    from adtarget_dagster.audiences.configured import audience_of
    from adtarget_dagster.audiences.forgetting import erase
    from adtarget_dagster.audiences.list_files import ListFiles
    from adtarget_dagster.audiences.traces import find_traces
    from adtarget_dagster.build.publish import republish
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.remote.fetching import erase_from_copies, fetch_inputs
    from adtarget_dagster.safeguard import resume_erasure
    from adtarget_dagster.sync.schedule import can_sync

    given = list(dict.fromkeys(filter(None, map(str.strip, user_ids))))
    if not given:
        raise UserError("Name the users to forget: adtarget forget USER_ID...")
    plan = open_plan(project)
    with plan.project.run_lock:  # a run in progress would store them again
        built = sorted({part.table for part in plan.project.warehouse.manifests()} & plan.tables.keys())
        unfetched = fetch_inputs(plan.project, plan.settings)
        resume_erasure(plan.project)
        traces = find_traces(plan.project, audience_of(plan.settings), given)
        lists = erase(plan.project, traces)
        erase_from_copies(plan.project, plan.settings)
        ListFiles(plan.project.folder).hand_over()
        republish(plan.renewed())

    typer.echo(f"Erased for good. People: {len(traces.people)}. Ids and aliases: {len(traces.ids)}.")
    typer.echo("Your input files are as they were: adtarget skips these users when it reads them.")
    if lists:
        remedy = "Upload those that are not synced." if can_sync(plan) else "Upload these."
        typer.echo(f"They were in {lists} exported lists, and are now in those under exports/*/remove/. {remedy}")
    if traces.shared_aliases:
        typer.echo(f"Aliases kept because other people use them too: {traces.shared_aliases}. Name one to erase it.")
    if traces.unknown:
        typer.echo(f"Barred, but not found in any table, so check the spelling: {', '.join(traces.unknown)}", err=True)
    for problem in [*unfetched, *traces.unread]:
        typer.echo(f"Only the last stored copy of a file was searched. Mend it and forget again. {problem}", err=True)
    synced = deliver_and_show(project).lists if can_sync(plan) else []
    if rebuild and built:
        bring_up_to_date(project, built)
    if any(each.state == "failed" for each in synced):
        raise UserError("They are erased here, but may still be on a platform. Repeat `adtarget sync` until it works.")
