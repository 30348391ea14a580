"""`adtarget score`."""

from pathlib import Path
from typing import Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.language.plurals import counted


def score(
    file: Annotated[Path, typer.Argument(help="Impressions with the logs' columns. They need no label.")],
    out: Annotated[Path, typer.Option(help="Where to write them: .csv, .tsv, their .gz, .parquet or .jsonl.")],
    cost_per_click: Annotated[
        str | None, typer.Option(metavar="PRICE", help="A price, or the column of prices. Adds ecpm.")
    ] = None,
    what_if: Annotated[
        bool, typer.Option("--what-if", help="The rows are alternatives, so none counts as an exposure for another.")
    ] = False,
    project: ProjectFolder = HERE,
) -> None:
    """Add each impression's chance of a click, as p_click."""
    from adtarget_dagster.audiences.barred_users import require_gated_model
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.clicks.serving.file_scoring import BatchScorer, describe_unseen
    from adtarget_dagster.errors import UserError

    if not file.is_file():
        raise UserError(f"{file} is not a file. Check its path.")
    serving = require_gated_model(open_plan(project), chooses=what_if)
    reading, unseen, notes = BatchScorer(serving, _price(cost_per_click), what_if).score_file(file, out)
    typer.echo(f"Scored {counted(reading.kept, 'impression')} with the model of {serving.day}: {out}")
    if unseen:
        typer.echo(describe_unseen(unseen))
    for note in notes:
        typer.echo(note, err=True)
    if reading.set_aside:
        line, reason, _ = reading.set_aside[0]
        count = len(reading.set_aside)
        typer.echo(f"Unreadable rows have a blank p_click: {count:,}. The first is on line {line}: {reason}.", err=True)


def _price(given: str | None) -> float | str | None:
    try:
        return float(given or "")
    except ValueError:
        return given
