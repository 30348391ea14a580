"""`adtarget choose`."""

from pathlib import Path
from typing import Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.language.plurals import counted


def choose(
    users: Annotated[Path, typer.Argument(help="Users, with any of the logs' user and context columns.")],
    ads: Annotated[Path, typer.Argument(help="Ads, with the logs' ad columns, and perhaps a value or bid.")],
    out: Annotated[Path, typer.Option(help="Where to write: .csv, .tsv, their .gz, .parquet or .jsonl.")],
    top: Annotated[int, typer.Option(help="How many ads to give each user.")] = 1,
    value: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What a click on each ad is worth. Default: value or bid.")
    ] = None,
    project: ProjectFolder = HERE,
) -> None:
    """Choose the best ad for each user: the chance of a click, times the ad's value if it has one."""
    from adtarget_dagster.audiences.barred_users import require_gated_model
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.clicks.serving.file_choosing import choose_for_file
    from adtarget_dagster.clicks.serving.file_scoring import describe_unseen
    from adtarget_dagster.errors import UserError

    for file in (users, ads):
        if not file.is_file():
            raise UserError(f"{file} is not a file. Check its path.")
    serving = require_gated_model(open_plan(project))
    report = choose_for_file(serving, users, ads, out, top=top, value=value)
    by = f"p_click times {report.value.strip()}" if report.value else "p_click"
    typer.echo(
        f"Chose among {counted(report.ads, 'ad')} for {counted(report.users.kept, 'user')}, by {by}, "
        f"with the model of {serving.day}: {out}"
    )
    typer.echo(f"Ads that came first for somebody: {report.best_ads:,}.")
    if report.unseen:
        typer.echo(describe_unseen(report.unseen))
    for note in report.notes:
        typer.echo(note, err=True)
    if report.users.erased:
        typer.echo(f"Erased users were left out: {report.users.erased:,}.", err=True)
    if report.users.set_aside:
        line, reason, _ = report.users.set_aside[0]
        count = len(report.users.set_aside)
        typer.echo(f"Unreadable users were left out: {count:,}. The first is on line {line}: {reason}.", err=True)
