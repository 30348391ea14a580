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

    bring_up_to_date(project, pretend_upload=place_sample(project))


def bring_up_to_date(
    folder: Path, names: Sequence[str] = (), *, force: bool = False, pretend_upload: bool = False
) -> None:
    """Run with a progress bar, then print the findings."""
    from adtarget_dagster import runner
    from adtarget_dagster.cli.progress import ProgressWatcher
    from adtarget_dagster.cli.summary import print_summary

    started, watcher = time.perf_counter(), ProgressWatcher()
    if pretend_upload:  # lift is measured only on a confirmed upload
        from adtarget_dagster.audiences.uploads import confirm_uploads

        typer.echo("The sample's sales are generated as though its ads had run, so its lists are marked as uploaded.")
        with watcher.bar:
            confirm_uploads(runner.run(folder, ["exports"], watcher).project, version=1)
    with watcher.bar:
        plan = runner.run(folder, names, watcher, force=force)
    print_summary(plan, names, watcher.built, time.perf_counter() - started)
