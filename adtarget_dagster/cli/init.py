"""`adtarget init`."""

from typing import Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError


def init(
    show: Annotated[bool, typer.Option("--print", help="Print the proposal, and write nothing.")] = False,
    project: ProjectFolder = HERE,
) -> None:
    """Write a commented adtarget.toml, proposed from the files in the folder."""
    from adtarget_dagster.proposal.document import describe
    from adtarget_dagster.proposal.folder import examine
    from adtarget_dagster.settings import SETTINGS_FILE

    path = project / SETTINGS_FILE
    if path.exists() and not show:
        raise UserError(f"{path} exists, and is left as it is. See a fresh proposal with `adtarget init --print`.")
    text, summary = describe(examine(project))
    if show:
        typer.echo(text, nl=False)
        return
    project.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", errors="replace") as settings:
        settings.write(text)
    typer.echo("\n".join([f"Wrote {path}", *summary, "Check it, then run `adtarget run`."]))
