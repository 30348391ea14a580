"""POST /api/score and POST /api/choose."""

import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from adtarget_dagster import api
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.clicks.serving.serving_model import serving_partition
from adtarget_dagster.errors import UserError

if TYPE_CHECKING:
    from adtarget_dagster.clicks.serving.scorer import LiveScorer

MAX_BODY_BYTES = 8 << 20
_SMALL_BODY_BYTES = 32 << 10  # answered at once, since handing it to a thread would take as long as the answer


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    def answer(self, scorer: "LiveScorer") -> object:
        raise NotImplementedError


class _ScoreBody(_Body):
    rows: list[dict[str, Any]]

    def answer(self, scorer: "LiveScorer") -> object:
        return scorer.score(self.rows)


class _ChooseBody(_Body):
    user: dict[str, Any]
    ads: list[dict[str, Any]]
    top: int = 1
    value: str | None = None

    def answer(self, scorer: "LiveScorer") -> object:
        return scorer.choose(self.user, self.ads, top=self.top, value=self.value)


class ScoringApi:
    """The two routes, and the scorer that they share once the project has a model."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._scorer: LiveScorer | None = None
        # Starlette refuses an oversized body in plain text, so the limit is kept by `_read`.
        self.routes = [
            Route(path, partial(self._respond, body), methods=["POST"], max_body_size=sys.maxsize)
            for path, body in (("/api/score", _ScoreBody), ("/api/choose", _ChooseBody))
        ]

    @asynccontextmanager
    async def lifespan(self, app: Starlette) -> AsyncIterator[None]:
        """The model is loaded before the first request, if there is one."""
        with suppress(UserError, OSError):
            self._open()
        yield
        if self._scorer:
            self._scorer.close()

    async def _respond(self, kind: type[_Body], request: Request) -> Response:
        content = await _read(request)
        if self._scorer and len(content) <= _SMALL_BODY_BYTES:
            return self._answer(kind, content)
        return await run_in_threadpool(self._answer, kind, content)

    def _answer(self, kind: type[_Body], content: bytes) -> Response:
        try:
            body = kind.model_validate_json(content)
        except ValidationError as error:
            return _malformed(error, kind)
        try:
            scorer = self._scorer or self._open()
        except (UserError, OSError) as error:
            return JSONResponse({"error": str(error)}, 503)
        return Response(to_json(body.answer(scorer)), media_type="application/json")

    def _open(self) -> "LiveScorer":
        serving_partition(open_plan(self._folder))  # a project with no model is spared the imports
        with self._lock:
            self._scorer = self._scorer or api.scorer(self._folder)
        return self._scorer


async def _read(request: Request) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is over {MAX_BODY_BYTES >> 20} MB. Send fewer rows or ads at a time.")
    return bytes(content)


def _malformed(error: ValidationError, kind: type[_Body]) -> Response:
    first = error.errors(include_url=False, include_input=False)[0]
    if first["type"] == "json_invalid":
        return JSONResponse({"error": f"{first['msg']}."}, 400)
    place = "".join(f"[{part}]" if isinstance(part, int) else part[:100] for part in first["loc"]) or "The body"
    return JSONResponse({"error": f"{place}: {first['msg']}. The body's keys are {', '.join(kind.model_fields)}."}, 422)
