"""`adtarget serve`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError

if TYPE_CHECKING:
    from socket import socket

TOKEN_VARIABLE = "ADTARGET_TOKEN"
MIN_TOKEN_LENGTH = 16
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 picks a free one.")] = 8000,
    host: Annotated[
        str, typer.Option(help=f"The address to listen on. Any but loopback needs {TOKEN_VARIABLE}.")
    ] = _LOOPBACK[0],
    project: ProjectFolder = HERE,
) -> None:
    """Serve the app for building audiences, and the API for scoring ads."""
    import uvicorn

    from adtarget_dagster.app.server import create_app
    from adtarget_dagster.catalog import open_plan

    app = create_app(open_plan(project).project.folder, token_for(host))
    with listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        typer.echo(f"adtarget is at http://{address}:{listener.getsockname()[1]}. Stop it with Ctrl-C.")
        config = uvicorn.Config(app, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=5)
        uvicorn.Server(config).run([listener])


def token_for(host: str) -> str | None:
    """It is never an option, since a command line is visible to every user of the machine."""
    token = os.environ.get(TOKEN_VARIABLE)
    if (token or host not in _LOOPBACK) and len(token or "") < MIN_TOKEN_LENGTH:
        raise UserError(
            f"To serve on {host}, set {TOKEN_VARIABLE} to a secret of {MIN_TOKEN_LENGTH} characters or more."
        )
    return token or None


def listen(host: str, port: int) -> "socket":
    import socket

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UserError(
            f"Port {port} of {host} cannot be used ({error.strerror}). Choose another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or a reply's body waits 40 ms behind its head
    return listener
