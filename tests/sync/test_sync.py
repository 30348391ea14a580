import time

import pandas as pd
import pytest

from adtarget_dagster.sync.schedule import can_sync, is_due
from adtarget_dagster.sync.syncing import Approval
from adtarget_dagster.sync.tables import describe
from tests.audiences.shop import email_hash, sha, user
from tests.sync.mocks import TOKEN
from tests.sync.shop import ALL, BOTH, Killed, Shop, pass_days

EVERYONE = set(range(12))


@pytest.fixture
def shop(project, platforms):
    return Shop(project, platforms)


def test_nothing_is_sent_before_approval_and_then_only_changes(shop, platforms, project):
    shop.campaign = "holdout = 0.25"
    status = shop.sync()["meta", "beans"]
    assert (status.state, status.topic, status.people) == (
        "needs approval",
        "interest: roastery",
        len(shop.exported("meta")),
    )
    assert shop.sync(ALL, dry_run=True)["google", "beans"].to_add == status.people
    assert shop.states(Approval(["beans"], version=7)) == {"needs approval"}  # of other lists than these
    assert platforms.calls == 0

    assert shop.states(Approval(["beans"])) == {"synced"} and shop.is_in_sync()
    assert not is_due(project.plan())
    arms = pd.read_parquet(next(project.folder.glob(".adtarget/ledger/arms/*")))
    assert arms.uploaded_at.notna().all() and arms.holdout.any()

    shop.opted_out = [min(shop.on("meta"))]
    assert shop.states() == {"synced"} and shop.is_in_sync()
    assert platforms.writes == [("meta", "remove", 1), ("google", "remove", 1)]
    assert [file.name for file in project.folder.glob("exports/beans/remove/*")] == ["x.csv"]
    assert shop.states() == {"synced"} and not platforms.writes

    project.run("sync_status")
    shown = project.query("select platform, state, removed, match_rate, synced_at is not null from sync_status")
    assert shown.fillna("").values.tolist() == [
        ["Meta", "synced", 1, "", True],
        ["Google", "synced", 1, "61 to 70%", True],
    ]


def test_a_large_change_waits_but_the_barred_do_not(shop, platforms):
    shop.followers = list(range(8))
    shop.sync(ALL)
    shop.followers, shop.opted_out = [7, 8, 9, 10, 11], [0]
    assert shop.states() == {"needs approval"}
    assert shop.on("meta") == shop.on("google") == set(range(1, 8))
    shop.opted_out = [0, 1]  # who is in no export by now
    shop.sync()
    assert shop.on("meta") == shop.on("google") == set(range(2, 8))
    assert shop.states(ALL) == {"synced"} and shop.is_in_sync()
    assert [kind for _, kind, _ in platforms.writes] == ["remove"] * 4 + ["add"] * 2


def test_someone_who_becomes_held_out_leaves_while_the_rest_waits(shop, project):
    shop.sync(ALL)
    shop.campaign = "holdout = 0.8"
    shop.followers = list(range(10))
    assert shop.states() == {"needs approval"}
    project.run("audiences")
    held_out = set(project.query("select user_id from audiences where holdout").user_id)
    assert shop.on("meta") == {n for n in EVERYONE if user(n) not in held_out} > {10, 11}


@pytest.mark.parametrize("broken", ["follows.csv", "adtarget.toml"])
def test_removals_go_out_and_nobody_is_added_while_something_is_broken(shop, project, platforms, broken):
    shop.followers = list(range(10))
    shop.sync(ALL)
    shop.followers = list(range(12))
    shop.export()
    project.write("opt_outs.csv", "email\np3@example.com\n")
    project.write(broken, "[oops\n")
    assert shop.states(ALL, export=False) == {"behind"}
    assert shop.on("meta") == shop.on("google") == set(range(10)) - {3}


def test_a_renamed_campaign_is_emptied_at_once_and_its_successor_waits(shop):
    shop.sync(ALL)
    shop.name = "roasts"
    statuses = shop.sync()
    assert not shop.on("meta") and not shop.on("google")
    assert statuses["meta", "roasts"].state == "needs approval"
    shop.name = "beans"
    assert shop.sync()["meta", "beans"].state == "needs approval"


def test_a_former_account_is_emptied_or_abandoned(project, platforms):
    shop = Shop(project, platforms, ["meta"])
    shop.sync(ALL)
    project.configure(project.toml.replace('"123"', '"456"'))
    platforms.list_of("meta").flagged = True
    assert "on Meta 123: failed; 0 people, 12 rows to remove" in project.invoke("sync").output
    assert "still a destination" in str(project.invoke("sync", "--abandon", "456").exception)
    output = project.invoke("sync", "--abandon", "123").output
    assert "on Meta 456: needs approval" in output and "Meta 123" not in output


@pytest.mark.parametrize("kept", [["google"], []])
def test_a_destination_that_is_taken_out_is_emptied(shop, project, platforms, kept):
    shop.sync(ALL)
    shop.to, shop.opted_out, platforms.list_of("meta").flagged = kept, [3], True
    status = shop.sync()["meta", "beans"]
    assert (status.state, status.to_remove) == ("failed", 12) and "--abandon 123" in status.note
    platforms.list_of("meta").flagged = False
    assert shop.states() == {"synced"} and not shop.on("meta")
    assert shop.on("google") == (EVERYONE - {3} if kept else set())
    assert can_sync(project.plan()) == bool(kept)

    platforms.token = "a newer one"  # an empty list needs no more calls
    assert not kept or list(shop.sync()) == [("google", "beans")]
    shop.to, platforms.token = BOTH, TOKEN
    assert shop.sync()["meta", "beans"].state == "needs approval"


def test_the_clock_starts_at_the_sending_although_google_is_always_busy(project, platforms, monkeypatch):
    shop, platforms.google_is_late = Shop(project, platforms, ["google"]), True
    shop.campaign, shop.followers = "holdout = 0.25", list(range(11))
    assert shop.states(ALL) == {"processing"}
    sent_by = pd.Timestamp(time.time(), unit="s")
    platforms.finish_google()
    pass_days(monkeypatch, 1)
    shop.opted_out, shop.followers = [min(shop.on("google"))], list(range(12))
    [status] = shop.sync().values()
    assert "1 row sent to be removed" in describe(status) and "may still see ads" in status.note
    assert project.outcome("sync_status").summary == "Lists in sync: 0 of 1. Sent, but not yet confirmed: 1."
    started = pd.read_parquet(next(project.folder.glob(".adtarget/ledger/arms/*"))).uploaded_at
    assert (started <= sent_by).sum() == 11 and started.isna().sum() == 1
    assert (project.folder / "exports/beans/remove/google.csv").exists()


def test_forget_reaches_the_platforms_and_leaves_no_hash_in_the_record(shop, project):
    shop.sync(ALL)
    result = project.invoke("forget", user(3), "--no-rebuild")
    assert result.exit_code == 0, result.output
    assert shop.on("meta") == shop.on("google") == EVERYONE - {3}
    kept = b"".join(file.read_bytes() for file in project.folder.glob(".adtarget/sync/**/*.parquet"))
    assert bytes.fromhex(email_hash(4)) in kept and bytes.fromhex(email_hash(3)) not in kept


@pytest.mark.parametrize("platform", BOTH)
def test_throttles_and_lost_replies_are_outlasted(project, platforms, waits, platform):
    shop = Shop(project, platforms, [platform])
    platforms.faults += ["down", "lost reply", "throttle", "lost reply", None, "long throttle"]
    [status] = shop.sync(ALL).values()
    assert (status.state, status.to_add) == ("failed", 8) and 60 in waits and max(waits) == 60
    assert shop.states() == {"synced"} and shop.is_in_sync()
    assert platforms.writes == [(platform, "add", 4)] * 2 and len(platforms.lists) == 1


def test_a_kill_in_mid_batch_loses_no_removal(shop, platforms):
    def kill(doing):
        raise Killed

    with pytest.raises(Killed):
        shop.sync(ALL, progress=kill)
    shop.opted_out = sorted(shop.on("meta"))[:1]
    assert shop.states() == {"synced"} and shop.is_in_sync()


def test_an_opt_out_during_a_sync_is_not_sent(project, platforms):
    shop = Shop(project, platforms, ["meta"])

    def opt_out(doing):
        if not shop.opted_out:
            shop.opted_out = sorted(EVERYONE - shop.on("meta"))[:2]
            shop.export()

    assert shop.states(ALL, progress=opt_out) == {"synced"} and shop.is_in_sync()
    assert platforms.list_of("meta").ever.isdisjoint(map(email_hash, shop.opted_out))


def test_googles_late_and_reordered_requests(project, platforms, monkeypatch):
    shop, platforms.google_is_late = Shop(project, platforms, ["google"]), True
    assert shop.states(ALL) == {"processing"}
    assert project.query("select uploaded_version from exports").uploaded_version.isna().all()
    shop.opted_out, shop.contacts.loc[5, "phone"] = [3], "+1 415 555 0199"
    assert shop.states() == {"processing"} and ("google", "remove", 2) in platforms.writes
    assert shop.states() == {"processing"} and not platforms.writes
    platforms.finish_google()
    assert 3 in shop.on("google")  # the removal was overtaken

    platforms.google_is_late = False
    assert not is_due(project.plan())
    pass_days(monkeypatch, 0.03)
    assert is_due(project.plan())
    assert shop.states() == {"synced"} and shop.is_in_sync()

    pass_days(monkeypatch, 400)
    assert shop.states() == {"synced"} and not platforms.writes
    pass_days(monkeypatch, 100)
    assert shop.sync()["google", "beans"].added == 11  # before they expire


def test_a_partial_failure_is_shown_and_sent_again(shop, platforms):
    shop.sync(ALL)
    shop.opted_out = [1, 2]
    platforms.faults += ["partial", "partial"]
    statuses = shop.sync()
    assert "received 1 of 2" in statuses["meta", "beans"].note and "internal error" in statuses["google", "beans"].note
    assert not shop.project.outcome("sync_status").checks[0].passed
    assert shop.states() == {"synced"} and shop.is_in_sync()


def test_a_flagged_list_keeps_its_removals_and_a_deleted_one_is_made_anew(shop, platforms, project):
    shop.sync(ALL)
    platforms.list_of("meta").flagged, shop.opted_out = True, [3]
    statuses = shop.sync()
    assert "flagged" in statuses["meta", "beans"].note and statuses["meta", "beans"].to_remove == 1
    assert 3 not in shop.on("google") and (project.folder / "exports/beans/remove/meta.csv").exists()
    platforms.lists.clear()
    assert shop.states() == {"needs approval"}
    assert shop.states(ALL) == {"synced"} and shop.is_in_sync()


def test_an_expired_token_is_named_but_never_shown(shop, platforms, project):
    platforms.token = "a newer one"
    shop.export()
    result = project.invoke("sync", "--yes")
    assert result.exit_code == 1 and "ADTARGET_META_TOKEN" in result.output and platforms.calls == 2
    assert TOKEN not in result.output and not project.files_holding(TOKEN.encode())


def test_googles_credentials_are_renewed(project, platforms, monkeypatch):
    from google.oauth2.credentials import Credentials

    own = Credentials("stale", "refresh", token_uri=platforms.url("oauth"), client_id="id", client_secret="secret")
    monkeypatch.setattr("google.auth.default", lambda scopes: (own, None))
    monkeypatch.delenv("ADTARGET_GOOGLE_TOKEN")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert Shop(project, platforms, ["google"]).states(ALL) == {"synced"}


def test_hashes_equal_those_of_googles_formatter(project, platforms):
    from google.ads.datamanager_util import Formatter
    from google.ads.datamanager_util.format import Encoding

    emails, phones = (
        [" Jo.Ann+ads@GMail.com", "A.B+c@Example.com", "x.y@googlemail.com"],
        ["+1 (415) 555-0100", "+44 20 7946 0958", "+49 30 901820"],
    )
    columns = {
        "First Name": [" Mary Ann", "Zoë", "D'Arcy"],
        "Last Name": ["SMITH ", "Müller", ""],
        "Zip": ["2134", "sw1a 1aa", "10115"],
    }
    shop = Shop(
        project, platforms, people=3, email=emails, phone=phones, country=["US", "GB", "DE"], consent="yes", **columns
    )
    shop.sync(ALL)
    oracle, google = Formatter(), platforms.list_of("google").rows
    rows = [google[oracle.process_email_address(email, Encoding.HEX)] for email in emails]
    assert [row["phone"] for row in rows] == [oracle.process_phone_number(each, Encoding.HEX) for each in phones]
    assert [row["address"] for row in rows] == [
        {
            "givenName": oracle.process_given_name(first, Encoding.HEX),
            "familyName": oracle.process_family_name(last, Encoding.HEX),
            "regionCode": country,
            "postalCode": code,
        }
        for first, last, country, code in [(" Mary Ann", "SMITH ", "US", "02134"), ("Zoë", "Müller", "GB", "SW1A 1AA")]
    ] + [None]
    assert {row["consent"]["adUserData"] for row in rows} == {"CONSENT_GRANTED"}
    meta = [[row[key] for key in ("fn", "ln", "zip", "country")] for row in platforms.list_of("meta").rows.values()]
    expected = [("maryann", "smith", "02134", "us"), ("zoë", "müller", "sw1a1", "gb")]
    assert sorted(meta) == sorted([[""] * 4, *(list(map(sha, each)) for each in expected)])
    assert project.files_holding(b"SMITH", b"smith") == {"contacts.csv"}

    shop.contacts.loc[0, "Last Name"] = "Jones"
    shop.sync()
    assert platforms.writes == [(name, kind, 1) for name in BOTH for kind in ("remove", "add")] and shop.is_in_sync()


@pytest.mark.parametrize("columns", [{}, {"Accepts Email Marketing": "yes"}])
def test_google_hears_of_no_consent_that_the_contacts_do_not_record(project, platforms, columns):
    Shop(project, platforms, ["google"], **columns).sync(ALL)
    assert [row["consent"] for row in platforms.list_of("google").rows.values()] == [None] * 12
