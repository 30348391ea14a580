import pytest
from starlette.testclient import TestClient

from adtarget_dagster import api
from adtarget_dagster.app.server import create_app
from tests.clicks.generated import SETTINGS, lay_out, make_log
from tests.scratch import ScratchProject

LOG = make_log(days=1, rows=800)
ROWS = LOG.drop(columns=["click", "truth"]).astype(str)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """The server starts before there is a model."""
    project = ScratchProject(tmp_path_factory.mktemp("scoring"))
    project.configure(SETTINGS)
    with TestClient(create_app(project.folder), "http://127.0.0.1") as client:
        client.too_early = client.post("/api/score", json={"rows": []})
        lay_out(project, LOG).build("ctr_model")
        client.expected = api.score(ROWS, project=project.folder, what_if=True).p_click
        yield client


def test_without_a_model_the_service_is_unavailable(client):
    assert client.too_early.status_code == 503
    assert "adtarget run ctr_model" in client.too_early.json()["error"]


@pytest.mark.parametrize("count", [10, 800])
def test_scores_are_those_of_a_file(client, count):
    reply = client.post("/api/score", json={"rows": ROWS[:count].to_dict("records")}).json()
    assert reply["p_click"] == pytest.approx(list(client.expected[:count]), abs=1e-12)
    assert reply["model"]["day"] == "2026-03-01"


def test_the_ad_with_the_most_expected_value_is_chosen(client):
    row = ROWS.iloc[0].to_dict()
    ads = [{"ad": row["ad"], "tags": row["tags"].split(","), "margin": margin} for margin in (1, 2.5, 2.5)]
    reply = client.post("/api/choose", json={"user": row, "ads": ads, "value": "margin"}).json()
    p_click = client.expected[0]
    assert reply["choices"] == [pytest.approx({"ad": 1, "p_click": p_click, "expected_value": 2.5 * p_click})]


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("score", b'{"rows": [', 400, "Invalid JSON"),
        ("score", b"[" * 100_000, 400, "Invalid JSON"),
        ("score", b"[]", 422, "keys are rows"),
        ("score", b'{"rows": [{}, 1]}', 422, "rows[1]"),
        ("score", b'{"rows": [{"ad": 1}]}', 422, "'timestamp'"),
        ("choose", b'{"user": {}, "ads": [], "k": 1}', 422, "keys are user, ads, top, value"),
        ("score", b" " * (9 << 20), 413, "over 8 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_mistakes_are_named(client, path, body, status, said):
    reply = client.post(f"/api/{path}", content=body)
    assert reply.status_code == status
    assert said in reply.json()["error"]
