import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from adtarget_dagster.inputs.web import transport
from adtarget_dagster.inputs.web.addresses import Unfetchable


class Site(ThreadingHTTPServer):
    """A server on loopback. A route is HTML, (status, headers, body), or a function of the request giving either."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests = {}, []

    def url(self, path="/", host="site.test"):
        return f"http://{host}:{self.server_port}{path}"

    def paths(self):
        return [request.path for request in self.requests]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.arrived = time.monotonic()
        self.server.requests.append(self)
        route = self.server.routes.get(self.path, (404, {}, b""))
        reply = route(self) if callable(route) else route
        if reply is None:
            return
        status, headers, body = (200, {}, reply.encode()) if isinstance(reply, str) else reply
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(monkeypatch):
    """Every name under .test leads to this server, no other name exists, and none is really looked up."""

    async def resolve(host):
        if not host.endswith(".test"):
            raise Unfetchable("unknown host")
        return ["127.0.0.1"]

    monkeypatch.setattr(transport, "resolve", resolve)
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
