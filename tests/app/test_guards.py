import pytest
from starlette.testclient import TestClient

from adtarget_dagster.app.server import MAX_BODY_BYTES, create_app
from adtarget_dagster.cli.serve import token_for
from adtarget_dagster.errors import UserError

HOME, TOKEN = "http://127.0.0.1:8000", "a-secret-of-enough-length"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "shop.example"}, 400),
        ({"Origin": HOME, "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),  # a link in an email
    ],
)
def test_only_this_machine_and_the_apps_own_pages_are_answered(tmp_path, headers, status):
    assert TestClient(create_app(tmp_path), HOME).get("/api/health", headers=headers).status_code == status


def test_a_form_on_another_site_is_refused(tmp_path):
    headers = {"Origin": "https://shop.example", "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert TestClient(create_app(tmp_path), HOME).post("/run", headers=headers).status_code == 403


def test_with_a_token_every_request_needs_it(tmp_path):
    client = TestClient(create_app(tmp_path, TOKEN), HOME)
    for wrong in ("", "Bearer wrong", "Basic !", TOKEN):
        assert client.get("/api/health", headers={"Authorization": wrong}).status_code == 401
    assert client.get("/api/health", headers={"Authorization": f"Bearer {TOKEN}"}).json() == {"status": "ok"}
    assert client.get("/api/health", auth=("anyone", TOKEN)).status_code == 200


def test_another_address_needs_a_long_token(monkeypatch):
    monkeypatch.delenv("ADTARGET_TOKEN", raising=False)
    assert token_for("127.0.0.1") is None
    for token in ("", "short"):
        monkeypatch.setenv("ADTARGET_TOKEN", token)
        with pytest.raises(UserError, match="set ADTARGET_TOKEN"):
            token_for("app.example")
    monkeypatch.setenv("ADTARGET_TOKEN", TOKEN)
    assert token_for("app.example") == TOKEN


def test_an_oversized_request_is_refused(tmp_path):
    assert TestClient(create_app(tmp_path), HOME).post("/run", content=bytes(MAX_BODY_BYTES + 1)).status_code == 413
