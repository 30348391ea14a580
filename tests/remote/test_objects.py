import pytest

from tests.servers import S3_SECRET

pytestmark = pytest.mark.servers


def put(s3, name, day=1, rows=1):
    (s3.bucket / name).parent.mkdir(parents=True, exist_ok=True)
    (s3.bucket / name).write_text("timestamp,click\n" + f"2026-03-0{day} 10:00:00,0\n" * rows)


@pytest.mark.parametrize("url", ["s3://bucket/logs", "s3://bucket/logs/", "s3://bucket/logs/**/*.csv"])
def test_only_new_and_changed_objects_are_fetched(project, fetch, copies, s3, url):
    def fetched_anew():
        before = copies()
        assert fetch() == ""
        return sorted(path.name for path, _ in copies().items() - before.items())

    for name in ("logs/a.csv", "logs/day=2/b.csv", "logs/_SUCCESS", "logs/_temporary/c.csv", "logs2/d.csv"):
        put(s3, name, day=1 + ("b" in name))
    project.configure(f'[clicks]\nlogs = "{url}"')
    assert [fetched_anew(), fetched_anew()] == [["a.csv", "b.csv"], []]
    put(s3, "logs/day=2/b.csv", day=3)
    (s3.bucket / "logs/a.csv").unlink()
    assert fetched_anew() == ["b.csv"]
    project.build("log_files")
    assert project.rows("select day::text from log_files") == [["2026-03-03"]]


def test_a_failed_fetch_withdraws_nothing(project, fetch, copies, s3, monkeypatch):
    put(s3, "logs/a.csv")
    project.configure('[clicks]\nlogs = "s3://bucket/logs/*.csv"')
    fetch()
    project.build("log_files")
    before = copies()

    (s3.bucket / "logs/a.csv").unlink()
    assert "`logs` was not fetched from s3://bucket/logs/*.csv: no object is there" in fetch()
    put(s3, "logs/b.csv", day=2)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
    said = fetch()
    assert "login failed" in said
    assert "wrong-secret" not in said
    assert (copies(), project.plan().outdated(["log_files"])) == (before, [])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", S3_SECRET)
    assert fetch() == ""


def test_a_cut_download_is_taken_up_again(project, fetch, copies, s3):
    put(s3, "log.csv", rows=50_000)
    project.configure('[clicks]\nlogs = "s3://bucket/log.csv"')
    s3.cut_after = 500_000
    assert (fetch(), s3.cuts) == ("", 1)
    assert [path.read_bytes() for path in copies()] == [(s3.bucket / "log.csv").read_bytes()]
