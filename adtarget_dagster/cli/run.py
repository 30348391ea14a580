"""`adtarget run` and `adtarget demo`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder

DEMO_FOLDER = Path("adtarget-demo")


def run(
    assets: Annotated[list[str] | None, typer.Argument(help="Default: all.", show_default=False)] = None,
    project: ProjectFolder = HERE,
    force: Annotated[bool, typer.Option("--force", help="Rebuild these assets even if they are not stale.")] = False,
) -> None:
    """Bring assets and their inputs up to date, doing only what is stale."""
    bring_up_to_date(project, assets or (), force=force)


def demo(project: ProjectFolder = DEMO_FOLDER) -> None:
    """Write a sample project of generated data, and run it."""
    from adtarget_dagster.sample.placing import place_sample

    if place_sample(project):
        _pretend_upload(project)
    bring_up_to_date(project)


def _pretend_upload(folder: Path) -> None:
    """Lift is measured only on a confirmed upload."""
    from adtarget_dagster import runner
    from adtarget_dagster.audiences.uploads import confirm_uploads
    from adtarget_dagster.cli.progress import ProgressWatcher

    typer.echo("The sample's sales are generated as though its ads had run, so its lists are marked as uploaded.")
    watcher = ProgressWatcher()
    with watcher.bar:
        confirm_uploads(runner.run(folder, ["exports"], watcher).project, version=1)


def bring_up_to_date(folder: Path, names: Sequence[str] = (), *, force: bool = False) -> None:
    """Run with a progress bar, then print the findings."""
    from adtarget_dagster import runner
    from adtarget_dagster.cli.progress import ProgressWatcher
    from adtarget_dagster.cli.summary import print_summary

    started, watcher = time.perf_counter(), ProgressWatcher()
    with watcher.bar:
        plan = runner.run(folder, names, watcher, force=force)
    print_summary(plan, names, watcher.built, time.perf_counter() - started)
