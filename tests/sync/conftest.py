import pytest

from adtarget_dagster.platforms import client
from tests.sync.mocks import TOKEN, Platforms


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the clients would have slept."""
    monkeypatch.setattr(client, "sleep", (slept := []).append)
    return slept


@pytest.fixture
def platforms(monkeypatch, waits):
    monkeypatch.setenv("ADTARGET_META_TOKEN", TOKEN)
    monkeypatch.setenv("ADTARGET_GOOGLE_TOKEN", TOKEN)
    monkeypatch.setattr(client.Client, "batch_size", 4)
    with Platforms() as server:
        yield server
    assert not server.complaints
