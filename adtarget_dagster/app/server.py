"""The web application: its routes, guards and limits."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from adtarget_dagster.app import builder, lists, pages
from adtarget_dagster.app.guards import guards
from adtarget_dagster.app.jobs import Jobs
from adtarget_dagster.app.scoring import ScoringApi
from adtarget_dagster.errors import UserError
from adtarget_dagster.preview import Previewer

MAX_BODY_BYTES = 1 << 20  # a route may set its own

_UNEXPECTED = "Something unexpected went wrong. The terminal in which `adtarget serve` runs has the details."


async def health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


def create_app(folder: Path, token: str | None = None) -> Starlette:
    """Serve the project in a folder. With a token, every request must carry it."""
    folder = folder.resolve()
    scoring, jobs, previewer = ScoringApi(folder), Jobs(folder), Previewer(folder)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        with closing(previewer), closing(jobs):
            async with scoring.lifespan(app):
                yield

    app = Starlette(
        routes=[
            Route("/api/health", health),
            *scoring.routes,
            *pages.ROUTES,
            *builder.ROUTES,
            *lists.ROUTES,
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        middleware=guards(token),
        exception_handlers=dict.fromkeys([UserError, HTTPException, Exception], _failure),
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
    )
    app.state.folder, app.state.jobs, app.state.previewer = folder, jobs, previewer
    return app


def _failure(request: Request, error: Exception) -> Response:
    """An error's `private` part may quote someone's row, so it is never sent."""
    match error:
        case HTTPException():
            status, message = error.status_code, error.detail
        case UserError():
            status, message = 422, str(error)
        case _:
            status, message = 500, _UNEXPECTED
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    return pages.render(request, "failure.html", status, message=message)
