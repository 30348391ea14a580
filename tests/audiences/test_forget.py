import shutil
from unittest.mock import patch

import duckdb
import pandas as pd
import pytest

from adtarget_dagster.cli.forget import forget
from adtarget_dagster.errors import UserError
from adtarget_dagster.safeguard import safeguard
from tests.audiences.shop import contacts, email_hash, listed, open_shop, sha

MARKS = ("person-00", "device-zero", email_hash(0), sha("14155550100"))
CLICKS = '\n[clicks]\nlogs = "in/log.csv"\ntime = "at"\nlabel = "click"\nuser = "device"\nad_fields = ["ad"]\n'
ARCHIVE = "archived_before = 2026-03-02\n"


def traces(project):
    """The files that hold a mark, the inputs and removal lists apart."""
    found = []
    for path in project.folder.rglob("*"):
        if path.is_file() and not {"in", "remove"} & set(path.relative_to(project.folder).parts):
            content = path.read_bytes()
            if path.suffix == ".parquet":
                rows = duckdb.read_parquet(str(path)).fetchall()
                content = str(
                    [cell.hex() if isinstance(cell, bytes) else cell for row in rows for cell in row]
                ).encode()
            found += [path] * any(mark.encode() in content for mark in MARKS)
    return found


def test_an_erased_user_leaves_no_trace_before_or_after_the_rebuild(project):
    open_shop(project, audience=CLICKS)
    twin = pd.DataFrame([{"user_id": "twin", "email": "p0@example.com"}])
    project.write("in/contacts.csv", pd.concat([contacts(), twin]))
    rows = [
        f"2026-03-01 10:{n % 60:02},{['device-zero', 'tablet', f'd{n}'][n % 3]},a,{int(n % 7 == 0)}" for n in range(300)
    ]
    project.write("in/log.csv", "\n".join(["at,device,ad,click", *rows, "never,device-zero,a,0"]))
    project.build("exports", "match_rates")
    assert len(traces(project)) > 5

    forget(["device-zero"], project.folder, rebuild=False)
    assert traces(project) == []
    assert listed(project, "beans/remove/x.csv") == {email_hash(0)}

    project.build("exports", "match_rates")
    assert traces(project) == []
    assert listed(project, "beans/x.csv") == set(map(email_hash, range(1, 11)))
    assert listed(project, "beans/remove/x.csv") == {email_hash(0)}
    assert project.query("from cleaned_logs where device = 'tablet'").shape[0] == 100  # it is person-01's too
    assert project.outcome("eligibility").figures["erased"] == 2  # the twin record is barred with them


def test_erasure_needs_no_readable_input(project, capsys):
    open_shop(project).build("exports")
    shutil.rmtree(project.folder / "in")
    forget(["P0@example.com", "persno-01"], project.folder, rebuild=False)
    with pytest.raises(UserError):
        project.build("exports")
    assert traces(project) == []
    assert listed(project, "beans/remove/meta.csv") == {email_hash(0), sha("14155550100")}
    assert "check the spelling: persno-01\n" in capsys.readouterr().err


def test_an_interrupted_erasure_is_finished_by_whatever_comes_next(project):
    open_shop(project).build("exports")
    interrupted = patch("adtarget_dagster.audiences.forgetting._take_off_lists", side_effect=KeyboardInterrupt)
    with interrupted, pytest.raises(KeyboardInterrupt):
        forget(["person-00"], project.folder, rebuild=False)
    safeguard(project.folder)
    assert traces(project) == []
    assert listed(project, "beans/remove/x.csv") == {email_hash(0)}


def test_archived_days_outlive_an_erasure_without_the_user(project):
    project.configure(CLICKS.replace("log.csv", "*.csv") + ARCHIVE)
    for day in (1, 2):
        rows = [f"2026-03-0{day} 10:{n:02},{'device-zero' if n < 5 else n},a,{int(n % 4 == 0)}" for n in range(20)]
        project.write(f"in/{day}.csv", "\n".join(["at,device,ad,click", *rows]))
    project.build("cleaned_logs")
    (project.folder / "in/1.csv").unlink()
    project.build("cleaned_logs")

    forget(["device-zero"], project.folder, rebuild=False)
    assert traces(project) == []
    project.build("cleaned_logs")
    assert traces(project) == []
    assert project.query("select count(*) as rows from cleaned_logs group by day").rows.tolist() == [15, 15]


def test_a_contact_row_with_no_id_is_erased_by_its_address(project):
    open_shop(project)
    project.write("in/contacts.csv", pd.concat([contacts(), pd.DataFrame([{"email": "Guest@Example.com"}])]))
    project.build("eligibility")
    guests = "from eligibility where user_id like 'email-%'"
    assert len(project.query(guests)) == 1
    forget(["GUEST@example.com"], project.folder, rebuild=False)
    project.build("eligibility")
    assert project.query(guests).empty


@pytest.mark.parametrize("between", [(), ("exports",)], ids=["at once", "with runs between"])
def test_people_who_were_first_deleted_from_the_contacts_are_found_in_turn(project, between):
    open_shop(project).build("exports")
    project.write("in/contacts.csv", contacts().drop([1, 30]))
    for address in ("p1@example.com", "p30@example.com"):
        for name in between:
            project.build(name)
        forget([address], project.folder, rebuild=False)
    project.build("exports")
    assert project.query("from follows where user_id in ('person-01', 'person-30')").empty
    assert listed(project, "beans/remove/x.csv") == {email_hash(1)}


def test_a_damaged_directory_is_mended_though_the_contacts_are_the_same(project):
    open_shop(project).build("exports")
    directory = project.folder / ".adtarget/directory/contacts.parquet"
    directory.write_bytes(b"damaged")
    project.write("in/opt_outs.csv", "user_id\nperson-02\n")
    project.build("exports")
    assert len(pd.read_parquet(directory)) == 40
