import socket
from threading import Thread

import pytest
import uvicorn
from starlette.testclient import TestClient

from adtarget_dagster.app.server import create_app
from tests.app.shop import open_app_shop
from tests.scratch import ScratchProject


@pytest.fixture(scope="session")
def built_app_shop(tmp_path_factory):
    project = open_app_shop(ScratchProject(tmp_path_factory.mktemp("app")))
    project.run()
    return project


@pytest.fixture
def shop(built_app_shop, tmp_path):
    """A copy of the built shop, for a test to change."""
    return built_app_shop.copy_to(tmp_path / "shop")


@pytest.fixture
def client(shop):
    with TestClient(create_app(shop.folder), "http://127.0.0.1") as client:
        yield client


@pytest.fixture
def serve():
    """Serves a project on a free loopback port, and gives the server and its address."""
    running = []

    def start(project):
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(create_app(project.folder), log_level="warning", ws="none"))
        running.append((server, thread := Thread(target=server.run, args=[[listener]])))
        thread.start()
        return server, f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield start
    for server, thread in running:
        server.should_exit = True
        thread.join()
