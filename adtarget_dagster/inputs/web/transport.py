"""One GET, bounded in time and size, to an address that has been checked."""

import asyncio
import socket
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version

import httpx

from adtarget_dagster.inputs.web.addresses import Unfetchable, may_connect
from adtarget_dagster.settings.social import Web

AGENT = "adtarget"
MAX_BYTES = 5_000_000  # both as sent and as decompressed
PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain")
_CONNECT_SECONDS = 5


class TransientError(Unfetchable):
    """A failure that another try may mend."""


@dataclass(frozen=True)
class Reply:
    """A response. The body is read only for a success of one of PAGE_TYPES, or if any type is asked for."""

    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: bytes = b""
    charset: str | None = None

    @property
    def media_type(self) -> str:
        return _media_type(self.headers)


class Transport:
    """Keeps no cookies, follows no redirects and uses no proxy, which would resolve names beyond our sight."""

    def __init__(self, web: Web) -> None:
        self._web = web
        # A connection is pooled by address, so a kept one could serve a name that its certificate does not cover.
        self._http = httpx.AsyncHTTPTransport(limits=httpx.Limits(max_connections=None, max_keepalive_connections=0))
        about = "; ".join(filter(None, ["audience research", web.contact]))
        self._headers = {
            "User-Agent": f"{AGENT}/{version('adtarget')} ({about})",
            "Accept": ", ".join(PAGE_TYPES),
            "Accept-Encoding": "gzip",
        }

    async def close(self) -> None:
        await self._http.aclose()

    async def get(self, url: httpx.URL, headers: Mapping[str, str], *, any_type: bool = False) -> Reply:
        try:
            async with asyncio.timeout(self._web.timeout_seconds):
                response = await self._send(url, headers)
                try:
                    wanted = response.is_success and (any_type or _media_type(response.headers) in PAGE_TYPES)
                    body = await _read_body(response) if wanted else b""
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            raise TransientError("timed out") from None
        except httpx.ConnectError as error:
            raise TransientError("untrusted certificate" if "CERTIFICATE" in str(error) else "no connection") from None
        except (httpx.TransportError, OSError):
            raise TransientError("the connection broke") from None
        return Reply(url, response.status_code, response.headers, body, response.charset_encoding)

    async def _send(self, url: httpx.URL, headers: Mapping[str, str]) -> httpx.Response:
        name = url.raw_host.decode()
        addresses = await resolve(name)
        if not may_connect(url.host, addresses, self._web.allow_hosts):
            raise Unfetchable("not a public address; social.web.allow_hosts can allow its host")

        # Connecting to the very address that was checked leaves no second look-up to give another answer.
        def request_to(address: str) -> httpx.Request:
            return httpx.Request(
                "GET",
                url.copy_with(host=address),
                headers={"Host": url.netloc.decode(), **self._headers, **headers},
                extensions={"sni_hostname": name, "timeout": {"connect": _CONNECT_SECONDS}},
            )

        for address in addresses[:-1]:
            try:
                return await self._http.handle_async_request(request_to(address))
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await self._http.handle_async_request(request_to(addresses[-1]))


async def resolve(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Unfetchable("unknown host") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def _media_type(headers: httpx.Headers) -> str:
    return headers.get("content-type", "text/html").partition(";")[0].strip().lower()


async def _read_body(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > MAX_BYTES:
            break
    encoding = response.headers.get("content-encoding", "identity").lower()
    if len(body) <= MAX_BYTES and encoding != "identity":
        try:  # httpx would decompress without a bound
            body[:] = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, MAX_BYTES + 1)
        except zlib.error:
            raise Unfetchable("compressed in a way that was not asked for, or damaged") from None
    if len(body) > MAX_BYTES:
        raise Unfetchable(f"larger than {MAX_BYTES // 10**6} MB")
    return bytes(body)
