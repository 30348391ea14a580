"""`adtarget ui`."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.cli.serve import listen
from adtarget_dagster.errors import UserError

HOST = "127.0.0.1"
WATCH_SECONDS = 5
NO_ADVICE = "ignore:Function `dev_command` is superseded"  # by `dg dev`, which is another package
RELOAD = "mutation { reloadWorkspace { __typename } }"


def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on this machine only.")] = 3000,
    project: ProjectFolder = HERE,
) -> None:
    """Serve Dagster's UI, with the sensors and the daily schedule running."""
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.defs.instance import dagster_home, discard_damaged_history

    opened = open_plan(project).project
    listen(HOST, port).close()
    if discard_damaged_history(opened):
        typer.echo("Dagster's run history was damaged, and starts again. No table is lost.")
    places = {"DAGSTER_HOME": str(dagster_home(opened)), "ADTARGET_PROJECT": str(opened.folder)}
    command = [sys.executable, "-W", NO_ADVICE, "-m", "dagster", "dev", "--module-name", "adtarget_dagster.definitions"]
    command += ["--host", HOST, "--port", str(port), "--log-level", "warning", "--code-server-log-level", "warning"]
    typer.echo(f"Dagster's UI is starting at http://{HOST}:{port}. Stop it with Ctrl-C.")
    typer.echo(f"For Dagster's own commands, DAGSTER_HOME is {places['DAGSTER_HOME']}")
    # Dagster treats SIGTERM as it does SIGINT, which a job started in the background would inherit as ignored.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    # Its own folder, so that no file of the user's is taken for a module or for Dagster's settings.
    server = subprocess.Popen(command, cwd=opened.state, env=os.environ | places)
    try:
        _reload_on_change(server, opened.folder, port)
    except KeyboardInterrupt:
        server.terminate()
        server.wait()
    else:
        raise typer.Exit(server.returncode)


def _reload_on_change(server: subprocess.Popen[bytes], folder: Path, port: int) -> None:
    """Dagster loads its assets and days once, so tell it when the settings or the logs bring others."""
    import httpx

    from adtarget_dagster.catalog import open_plan

    def shape() -> object:
        try:
            plan = open_plan(folder)
        except UserError:
            return None
        return plan.settings, plan.log_days()[:1], plan.log_days()[-1:]

    loaded = shape()
    while server.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            server.wait(WATCH_SECONDS)
        with suppress(httpx.HTTPError):  # the server is not up yet
            # After an error it reloads even the same settings, in case a load failed meanwhile.
            if (current := shape()) not in (loaded, None):
                httpx.post(f"http://{HOST}:{port}/graphql", json={"query": RELOAD}, timeout=600, trust_env=False)
            loaded = current
