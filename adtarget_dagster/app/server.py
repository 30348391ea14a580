"""The web application: its routes, guards and limits."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from adtarget_dagster.app.guards import guards
from adtarget_dagster.app.scoring import ScoringApi
from adtarget_dagster.errors import UserError

MAX_BODY_BYTES = 1 << 20  # a route may set its own


async def health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


def create_app(folder: Path, token: str | None = None) -> Starlette:
    """Serve the project in a folder. With a token, every request must carry it."""
    scoring = ScoringApi(folder.resolve())
    app = Starlette(
        routes=[Route("/api/health", health), *scoring.routes],
        lifespan=scoring.lifespan,
        middleware=guards(token),
        exception_handlers={UserError: _mistake},
        max_body_size=MAX_BODY_BYTES,
    )
    app.state.folder = folder.resolve()
    return app


def _mistake(request: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 422)
