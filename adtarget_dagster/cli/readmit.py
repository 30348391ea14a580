"""`adtarget readmit`."""

from pathlib import Path
from typing import Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError


def readmit(
    people: Annotated[
        list[str] | None, typer.Argument(help="User ids, aliases, addresses or numbers.", show_default=False)
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="A file that was given as opt-outs by mistake.", show_default=False)
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="Readmit the file's people even if another file has named them too.")
    ] = False,
    project: ProjectFolder = HERE,
) -> None:
    """Lift remembered opt-outs, of people who have agreed again or who were listed by mistake."""
    from adtarget_dagster.audiences import readmitting
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.language.plurals import counted

    named = [word for word in map(str.strip, people or ()) if word]
    if bool(named) == bool(file):
        raise UserError("Name either people or a file: adtarget readmit ID..., or adtarget readmit --file FILE")
    plan = open_plan(project)
    with plan.project.run_lock:
        lifted, kept = readmitting.readmit(plan, file or named, everyone=everyone)
    if not lifted and not kept:
        raise UserError(
            "No remembered opt-out names these people. If they are left out, "
            "the column barred_because of the table eligibility says why."
        )
    typer.echo(f"Lifted {counted(lifted, 'opt-out')}." + (" `adtarget run` updates the lists." if lifted else ""))
    if kept:
        typer.echo(
            f"Kept {counted(kept, 'opt-out')} of these people that another file, or another version of this one, "
            "has named. If those are mistakes too, add --everyone."
        )
