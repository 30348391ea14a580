"""The `adtarget` command."""

import gc
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from adtarget_dagster.cli.choose import choose
from adtarget_dagster.cli.drop_archive import drop_archive
from adtarget_dagster.cli.forget import forget
from adtarget_dagster.cli.init import init
from adtarget_dagster.cli.preview import preview
from adtarget_dagster.cli.readmit import readmit
from adtarget_dagster.cli.run import demo, run
from adtarget_dagster.cli.score import score
from adtarget_dagster.cli.serve import serve
from adtarget_dagster.cli.sql import sql
from adtarget_dagster.cli.sync import sync
from adtarget_dagster.cli.ui import ui
from adtarget_dagster.cli.uploaded import uploaded
from adtarget_dagster.errors import UserError

app = typer.Typer(
    help="Whom to target, what they like, what to say and who will click, from your own files.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, which hold people's rows
    rich_markup_mode=None,
)


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The same command, but a failure leaves no outdated list behind."""

    @wraps(command)
    def guarded(**options: Any) -> None:
        try:
            command(**options)
        except Exception as error:
            from duckdb import IOException

            from adtarget_dagster.safeguard import safeguarded

            with safeguarded(options.get("project", ".")):
                if isinstance(error, IOException):  # a full disk, as DuckDB tells it
                    raise OSError(error) from None
                raise

    return guarded


for command in (demo, init, run, preview, serve, ui, score, choose, sql, sync, uploaded, forget, readmit, drop_archive):
    app.command()(_guarded(command))


def main() -> None:
    # Loading Dagster makes millions of objects that never die; scanning them again and again costs a second.
    gc.set_threshold(200_000)
    try:
        app()
    except UserError as error:
        private = error.private if sys.stderr.isatty() else ""  # anything else may be a log that is kept
        sys.exit(_message(error, private))
    except OSError as error:  # a full disk, or a folder that may not be written
        sys.exit(_message(error))
    finally:
        gc.freeze()  # spares one more scan at exit


def _message(error: Exception, private: str = "") -> str:
    return "\n".join(filter(None, [f"Error: {error}", private, *getattr(error, "__notes__", ())]))
