import shutil

import pytest
from filelock import FileLock

from adtarget_dagster.platforms import client
from tests.scratch import ScratchProject
from tests.sync.mocks import TOKEN, Platforms


@pytest.fixture
def project(tmp_path):
    return ScratchProject(tmp_path)


@pytest.fixture(scope="session")
def sample(tmp_path_factory, worker_id):
    """The sample project, shared by all tests: change nothing in it. Tables are built as they are asked for."""
    from adtarget_dagster.sample.files import write_sample
    from adtarget_dagster.sample.world import generate

    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "sample"
    with FileLock(folder.with_suffix(".lock")):
        world = generate() if folder.exists() else write_sample(folder)
    return ScratchProject(folder, world=world, on_demand=True)


@pytest.fixture(scope="module")
def browser():
    """One for each module, since Playwright's event loop would be in the way of other tests' own."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def page(browser):
    """A page in a fresh profile. The test fails if a script on it does."""
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the clients would have slept."""
    monkeypatch.setattr(client, "sleep", (slept := []).append)
    return slept


@pytest.fixture
def platforms(monkeypatch, waits):
    """Mocks of Meta and Google. The test fails if they get a request that the real ones would refuse."""
    monkeypatch.setenv("ADTARGET_META_TOKEN", TOKEN)
    monkeypatch.setenv("ADTARGET_GOOGLE_TOKEN", TOKEN)
    monkeypatch.setattr(client.Client, "batch_size", 4)
    with Platforms() as server:
        yield server
    assert not server.complaints
