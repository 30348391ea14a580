import hashlib
import shutil

import pytest

from adtarget_dagster import api
from adtarget_dagster.audiences.holdout import design_of, is_held_out
from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.cli.uploaded import uploaded
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.durable import StateLost
from tests.audiences.shop import CAMPAIGN, contacts, email_hash, listed, open_shop, upload, user, version


def test_a_confirmation_covers_only_the_version_that_was_taken(project):
    open_shop(project)
    for opted_out in ("", "p1@example.com"):
        project.write("in/opt_outs.csv", f"email\n{opted_out}\n")
        project.build("exports")
    api.run("exports", project=project.folder)
    project.write("in/opt_outs.csv", "email\np1@example.com\np2@example.com\n")
    project.run("exports")  # a sensor's, after the user took version 2
    assert version(project) == 3

    with pytest.raises(UserError, match="--version N"):
        uploaded(project=project.folder)
    with pytest.raises(UserError, match="no version 4"):
        uploaded(project=project.folder, version=4)
    uploaded(yes=True, project=project.folder)  # they may have taken version 1, before a scheduled run
    assert listed(project, "beans/remove/x.csv") == {email_hash(1), email_hash(2)}
    uploaded(project=project.folder, version=2)
    assert listed(project, "beans/remove/x.csv") == {email_hash(2)}
    assert project.rows("select distinct version, uploaded_version from exports") == [[3, 2]]

    upload(project)
    assert not list(project.folder.glob("exports/*/remove"))
    assert len(listed(project, "beans/x.csv")) == 10
    with pytest.raises(UserError, match="Version 3 of beans is confirmed already"):
        uploaded(project=project.folder, version=2)


def test_records_restored_from_an_old_backup_stop_the_exports(project):
    open_shop(project).build("exports")
    state = project.folder / ".adtarget"
    backup = shutil.copytree(state, project.folder / "backup")
    project.write("in/opt_outs.csv", "email\np1@example.com\n")
    project.build("exports")
    project.write("in/opt_outs.csv", "email\n")
    shutil.rmtree(state)
    backup.rename(state)
    with pytest.raises(UserError, match="older copy"):
        project.run("exports")
    assert not listed(project, "beans/x.csv")


def test_a_refusal_is_removed_although_another_column_of_the_contacts_stops_the_run(project):
    open_shop(project).run("exports")
    project.write("in/contacts.csv", contacts().assign(GDPR="A", unsubscribed=[n == 1 for n in range(40)]))
    with pytest.raises(UserError, match="'GDPR' may say"):
        project.run("exports")
    assert listed(project, "beans/remove/x.csv") == {email_hash(1)}


def test_contacts_that_lack_their_consent_column_remove_nobody(project):
    open_shop(project).write("in/contacts.csv", contacts().assign(consent="yes", sms_consent="no"))
    project.run("exports")
    project.write("in/contacts.csv", contacts().assign(sms_consent="no"))
    with pytest.raises(UserError, match="no longer has the column 'consent'"):
        project.run("exports")
    assert not listed(project, "beans/remove/x.csv")


LOSSES = {
    "head": lambda state: (state / "records/ledger.json").write_text(""),
    "rows": lambda state: next(state.glob("ledger/arms/*")).write_text("PAR1"),
    "everything": shutil.rmtree,
}


@pytest.mark.parametrize("lose", LOSSES.values(), ids=LOSSES)
def test_a_lost_ledger_stops_the_exports(project, lose):
    open_shop(project).run("exports")
    lose(project.folder / ".adtarget")
    with pytest.raises(StateLost, match="Restore it from a backup"):
        project.run("exports")
    assert not list(project.folder.glob("exports/*/*.csv"))


def test_a_ledger_of_format_1_keeps_its_lists_removals_and_arms(project):
    def token(number):
        return hashlib.sha256(f"member {user(number)}".encode()).hexdigest()[:20]

    # The opposite of the draw, so that only the record can give them.
    held_out = {n: not is_held_out(user(n), "beans", 0.4) for n in [*range(10), 30]}
    arms = [f"{token(n)},{str(arm).lower()},{design_of(0.4, 'adtarget')}\n" for n, arm in held_out.items()]
    shown = [n for n in range(10) if not held_out[n]]
    old = {
        "x.csv": [f"{token(n)},{email_hash(n)}\n" for n in [*shown, 31]],
        "meta.csv": [f"{token(n)},{email_hash(n)},\n" for n in shown],
        "remove/meta.csv": [f",{email_hash(32)}\n"],
        "members.csv": arms[:10],
        "uploaded.csv": arms[1:],
    }
    for name, lines in old.items():
        project.write(f".adtarget/uploads/beans/{name}", "".join(lines))
    project.write(".adtarget/format_version", "1\n")
    open_shop(project, CAMPAIGN + "holdout = 0.4\n", audience='conversions = "in/orders.csv"')
    project.write("in/orders.csv", f"user_id\n{user(0)}\n{user(30)}\n")

    project.run("exports", "campaign_lift")
    assert listed(project, "beans/x.csv") == set(map(email_hash, shown))
    assert listed(project, "beans/remove/x.csv") == {email_hash(31)}
    assert listed(project, "beans/remove/meta.csv") == {email_hash(32)}
    totals = project.query("select shown + held_out, shown_converted + held_out_converted from campaign_lift")
    assert totals.to_numpy().tolist() == [[10, 1]]
    assert not (project.folder / ".adtarget/uploads").exists()


def test_withdrawing_spares_the_users_own_files(project):
    own = project.write("exports/2026/meta.csv", "Ad name,Clicks\nClassic,3\n")
    ours = project.write("exports/beans/meta.csv", f"email,phone\n{email_hash(1)},\n")
    assert ListFiles(project.folder).withdraw()
    assert own.exists() and not ours.exists()
