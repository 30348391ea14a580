from contextlib import closing

import pytest

from adtarget_dagster.remote.fetching import fetch_inputs
from tests import servers


@pytest.fixture(scope="session")
def postgres_port():
    pytest.importorskip("adbc_driver_postgresql")
    if not servers.INITDB:
        pytest.skip("PostgreSQL is not installed")
    with servers.postgres() as port:
        yield port


@pytest.fixture
def postgres(postgres_port, monkeypatch):
    """A cursor on an empty database, which SHOP_URL reaches through `postgres.relay`."""
    from adbc_driver_postgresql import dbapi

    with (
        dbapi.connect(servers.postgres_url(postgres_port), autocommit=True) as database,
        database.cursor() as cursor,
        closing(servers.Relay(postgres_port)) as cursor.relay,
    ):
        cursor.executescript("drop schema public cascade; create schema public")
        monkeypatch.setenv("SHOP_URL", servers.postgres_url(cursor.relay.port))
        yield cursor


@pytest.fixture
def s3(tmp_path_factory, monkeypatch):
    """The relay to an S3 server. What is written in `s3.bucket` appears under s3://bucket/."""
    pytest.importorskip("s3fs")
    if not servers.RCLONE:
        pytest.skip("rclone is not installed")
    folder = tmp_path_factory.mktemp("s3")
    (folder / "bucket").mkdir()
    with servers.s3(folder) as port, closing(servers.Relay(port)) as relay:
        relay.bucket = folder / "bucket"
        for name, value in servers.s3_environment(relay.port).items():
            monkeypatch.setenv(name, value)
        yield relay


@pytest.fixture
def fetch(project):
    """Fetches, and gives all that the errors say, on the terminal too."""

    def fetch():
        plan = project.plan()
        return "\n".join(f"{error} {error.private}" for error in fetch_inputs(plan.project, plan.settings))

    return fetch


@pytest.fixture
def copies(project):
    """Gives each fetched file with its inode, which changes when it is fetched again."""
    root = project.folder / ".adtarget/fetched"
    return lambda: {path: path.stat().st_ino for path in root.glob("*/**/[!.]*") if path.is_file()}
