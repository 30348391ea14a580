"""A real PostgreSQL and a real S3 server on loopback, and a relay that can cut a connection."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

PASSWORD = "pw-Zq81-never-shown"
S3_KEY, S3_SECRET = "test-access-key", "test-secret-never-shown"
INITDB = next(iter(sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[-1:]), shutil.which("initdb"))
RCLONE = os.environ.get("RCLONE") or shutil.which("rclone")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def postgres():
    """Gives the port of a new server, whose user is `shop`."""
    owner = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        (folder / "password").write_text(PASSWORD)
        if owner:
            shutil.chown(folder, "nobody")

        def call(program, *words):
            command = [Path(INITDB).with_name(program), "--pgdata", "data", *words]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **owner)

        call("initdb", "-U", "shop", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--locale=C", "-N")
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off -c timezone=UTC"
        call("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            yield port
        finally:
            call("pg_ctl", "stop", "--mode=immediate")


def postgres_url(port, password=PASSWORD):
    return f"postgresql://shop:{password}@127.0.0.1:{port}/postgres"


@contextmanager
def s3(folder):
    """Gives the port of a server whose buckets are the folders in `folder`."""
    port = free_port()
    command = [RCLONE, "serve", "s3", folder, f"--addr=127.0.0.1:{port}", f"--auth-key={S3_KEY},{S3_SECRET}"]
    command += ["--dir-cache-time=0s", "--config=", "--quiet"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield port
        finally:
            server.terminate()


def s3_environment(port):
    """Everything that botocore would otherwise look for elsewhere."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": S3_KEY,
        "AWS_SECRET_ACCESS_KEY": S3_SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_MAX_ATTEMPTS": "1",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


class Relay:
    """Passes connections on to a server, counts the bytes that come back, and cuts one when told to."""

    def __init__(self, server_port):
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.received, self.cuts, self.cut_after = 0, 0, None
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(("127.0.0.1", self._server_port))
                for ends in ((client, server, False), (server, client, True)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target, is_reply):
        with suppress(OSError):
            while data := source.recv(16384):
                self.received += len(data) * is_reply
                if is_reply and self.cut_after is not None and self.received > self.cut_after:
                    self.cut_after, self.cuts = None, self.cuts + 1
                    break
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
        source.close()
