import hashlib
import json
import shutil

import pytest

from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.durable import StateLost, secure

DAMAGE = {
    "emptied": lambda path: path.write_text(""),
    "edited": lambda path: path.write_text(path.read_text().replace("ann", "amy")),
    "overwritten": lambda path: path.write_bytes(b"\xff\x00[]"),
    "deleted": lambda path: path.unlink(),
    "all state deleted": lambda path: shutil.rmtree(path.parent.parent),
}


def record(folder):
    return Project(folder).durable("names", holds="the names")


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_is_noticed_until_the_record_is_given_up(tmp_path, damage):
    assert record(tmp_path).read() is None
    record(tmp_path).write({"names": ["ann"]})
    assert record(tmp_path).read() == {"names": ["ann"]}
    whole = record(tmp_path).digest

    damage(record(tmp_path).path)
    assert record(tmp_path).digest not in (whole, None)
    with pytest.raises(StateLost, match="It held the names") as raised:
        record(tmp_path).read()

    for file in str(raised.value).removesuffix(".").partition("delete ")[2].split(" and "):
        (tmp_path / file).unlink()
    assert record(tmp_path).read() is None


def test_a_secured_file_is_verified(tmp_path):
    file = tmp_path / "rows"
    file.write_text("ann")
    digest = secure(file)
    record(tmp_path).verify(file, digest)
    file.write_text("amy")
    with pytest.raises(StateLost, match="rows is damaged"):
        record(tmp_path).verify(file, digest)


def test_the_erasures_of_format_1_are_kept_and_then_guarded(project):
    project.write(".adtarget/format_version", "1\n")
    hashes = [hashlib.sha256(b"pepperann").hexdigest()]
    erased = project.write(".adtarget/erased.json", json.dumps({"salt": "pepper", "hashes": hashes}))
    assert "ann" in Project(project.folder).erased
    assert (project.folder / ".adtarget/format_version").read_text() == "2\n"
    erased.unlink()
    with pytest.raises(StateLost, match="who was erased"):
        bool(Project(project.folder).erased)
