"""Whom the server answers: this machine's own pages and programs, or whoever has the token."""

import secrets
from base64 import b64decode
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"]
# The report holds its styles and plots in the page, so those may be inline. Scripts may not.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_RESPONSE_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),  # pages and lists name people, who may be erased later
]


def guards(token: str | None) -> list[Middleware]:
    """Checking Host stops a site that points its own name at this machine. A token does that too, for any name."""
    names = ["*"] if token else LOOPBACK_NAMES
    return [Middleware(TrustedHostMiddleware, allowed_hosts=names), Middleware(_Gate, token=token)]


class _Gate:
    """Checks the token and the origin, and adds the headers that confine a page."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_confined)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if self._token and not secrets.compare_digest(_given_token(headers), self._token.encode()):
            ask = {"WWW-Authenticate": 'Basic realm="adtarget", charset="UTF-8"'}
            return PlainTextResponse("Give the token as the password, or as a bearer token.", 401, ask)
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        if _is_from_another_site(headers) and not is_link:
            return PlainTextResponse("Requests from other sites are refused.", 403)
        return None


def _given_token(headers: Headers) -> bytes:
    """A program sends a bearer token. A browser asks for a password, and sends it after any user name."""
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(credentials).partition(b":")[2]
    return credentials.encode("latin-1") if scheme.lower() == "bearer" else b""


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers set both headers, and no page can. A program sends neither."""
    if headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return True
    return "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]
