import json
import random
import shutil
from datetime import datetime

import duckdb
import pandas as pd
import pytest

from adtarget_dagster.cli.drop_archive import drop_archive
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from tests.clicks.logs.stored import days_built, impressions, shards

FOR_GOOD = "archived_before = 2100-01-01"


def cells(rows):
    return sorted(rows[["timestamp", "device", "age", "ad", "click"]].to_numpy().tolist())


@pytest.fixture
def archived(logs, make_log):
    """Days 1 to 3 were read, and the files of days 1 and 2 are gone; only day 1 is archived."""
    logs.configure_logs("archived_before = 2026-03-02")
    for day in (1, 2, 3):
        logs.write(f"logs/{day}.csv", make_log([day]))
    logs.build("impressions")
    logs.first_day = impressions(logs)[:40]
    for day in (1, 2):
        (logs.folder / f"logs/{day}.csv").unlink()
    assert days_built(logs) == []
    return logs


def test_keeps_only_the_declared_days(archived):
    assert set(impressions(archived).day.dt.day) == {1, 3}
    assert list(archived.query("from log_files").status) == ["archived", "read"]


def test_survives_an_upgrade_and_a_change_of_fields(archived, monkeypatch):
    monkeypatch.setattr(duckdb, "__version__", "99")
    archived.configure('[clicks]\nlogs = "logs/*.csv"\nad_fields = ["ad"]\narchived_before = 2026-03-02')
    archived.build("impressions")
    assert list(impressions(archived).ad[:40]) == list(archived.first_day.ad)
    archived.configure_logs("archived_before = 2026-03-02")
    archived.build("impressions")
    assert impressions(archived)[:40].equals(archived.first_day)


def test_takes_late_rows_corrections_and_restored_files(archived, make_log):
    archived.write("logs/late.csv", make_log([1], rows=5, seed=1))
    archived.write("logs/restored.csv", make_log([1]))
    archived.build("impressions")
    assert len(impressions(archived)) == 85
    archived.write("logs/restored.csv", make_log([1])[:30])
    archived.build("impressions")
    assert len(impressions(archived)) == 85
    drop_archive([datetime(2026, 3, 1)], file="logs/restored.csv", yes=True, project=archived.folder)
    archived.build("impressions")
    assert len(impressions(archived)) == 75


def test_keeps_the_days_that_a_rolling_file_drops(logs, make_log):
    logs.configure_logs(FOR_GOOD)
    log = make_log([1, 2, 3])
    logs.write("logs/recent.csv", log[:80])
    logs.build("impressions")
    logs.write("logs/recent.csv", log[40:])
    assert days_built(logs) == [3]
    assert len(impressions(logs)) == 120


def test_forgets_an_erased_user(archived, make_log):
    user = archived.first_day.device[0]
    archived.write("logs/3.csv", make_log([3]).to_csv(index=False) + f"never,0,{user},old,7\n")
    archived.build("log_files")
    Project(archived.folder).erased.add([user])
    archived.build("impressions")
    left = pd.concat([make_log([1]), make_log([3])]).query("device != @user")
    assert sorted(impressions(archived).device) == sorted(left.device)
    assert all(user not in set(pd.read_parquet(shard).user_id) for shard in shards(archived))
    assert not any(f"{user}," in file.read_text() for file in (archived.folder / ".adtarget/logs").rglob("*.json"))


@pytest.mark.parametrize("setting", ["", "archived_before = 2020-01-01"])
def test_no_setting_drops_a_day_but_the_command_does(archived, setting):
    archived.configure_logs(setting)
    archived.build("impressions")
    assert impressions(archived)[:40].equals(archived.first_day)
    with pytest.raises(UserError, match="Nothing in the archive matches"):
        drop_archive([datetime(2026, 3, 3)], yes=True, project=archived.folder)
    drop_archive(before=datetime(2026, 3, 2), yes=True, project=archived.folder)
    archived.build("impressions")
    assert set(impressions(archived).day.dt.day) == {3}
    assert not any(shard.name.startswith("2026-03-01") for shard in shards(archived))


@pytest.mark.parametrize("late_rows", [1, 15])
def test_late_rows_in_a_rolling_file_are_added_to_their_day(logs, make_log, late_rows):
    logs.configure_logs(FOR_GOOD)
    first = make_log([1], rows=100)
    second = pd.concat([make_log([2]), first.sample(late_rows, random_state=0).assign(device="late")])
    for rows in (first, second):
        logs.write("logs/latest.csv", rows)
        logs.build("impressions")
    assert cells(impressions(logs)) == cells(pd.concat([first, second]))


@pytest.mark.parametrize("seed", range(3))
def test_a_window_that_rolls_by_any_steps_ends_with_each_row_once(logs, make_log, seed):
    logs.configure_logs(FOR_GOOD)
    log, choices, start, stop = make_log([1, 2], rows=100, seed=seed), random.Random(seed), 0, 0
    while stop < len(log):
        start, stop = choices.randint(start, stop), stop + choices.randint(30, 90)
        logs.write("logs/latest.csv", log[start:stop])
        logs.build("log_files")
    logs.build("impressions")
    assert cells(impressions(logs)) == cells(log)


def test_a_late_row_does_not_replace_another_of_the_same_second(logs, make_log):
    logs.configure_logs(FOR_GOOD)
    for day in (2, 3):
        logs.write("logs/latest.csv", pd.concat([make_log([day]), make_log([1], rows=1).assign(device=day)]))
        logs.build("impressions")
    assert len(impressions(logs)) == 82


def test_a_correction_replaces_its_rows(logs, make_log):
    logs.configure_logs(FOR_GOOD)
    log = make_log([1])
    corrected = log[10:].assign(ad="renamed", click=0)
    for rows in (log, corrected):
        logs.write("logs/1.csv", rows)
        logs.build("impressions")
    assert cells(impressions(logs)) == cells(pd.concat([log[:10], corrected]))


def test_a_damaged_day_is_named_and_its_file_mends_it(archived, make_log):
    [shard] = (each for each in shards(archived) if each.name.startswith("2026-03-01"))
    shard.write_bytes(shard.read_bytes().replace(b"espresso", b"expresso"))
    archived.write("logs/4.csv", make_log([4]))
    with pytest.raises(UserError, match=r"damaged.*2026-03-01 from logs/1.csv.*drop-archive 2026-03-01"):
        archived.build("impressions")
    archived.write("logs/1.csv", make_log([1]))
    archived.build("impressions")
    assert impressions(archived)[:40].equals(archived.first_day)


def test_the_loss_of_all_state_is_noticed(archived):
    shutil.rmtree(archived.folder / ".adtarget")
    with pytest.raises(UserError, match=r"missing.*archived log days"):
        archived.build("impressions")


def test_an_archive_of_format_1_opens_whole(logs, make_log):
    logs.write("logs/1.csv", make_log([1]))
    logs.build("impressions")
    before, [shard], folder = impressions(logs), shards(logs), logs.folder / ".adtarget/logs"
    piece = {"day": "2026-03-01", "digest": "", "impressions": 40, "clicks": 0, "filled": {"user_id": 40}}
    entry = {"file": "logs/1.csv", "file_digest": "gone", "status": "archived", "piece": piece, "original": shard.name}
    entry["columns"] = {"age": "field_1", "ad": "field_2"}
    (folder / "ledger.json").write_text(json.dumps({"recipe": "", "entries": [entry]}))
    shutil.rmtree(folder / "checksums")
    (folder / "index.json").unlink()
    (logs.folder / "logs/1.csv").unlink()
    logs.build("impressions")
    assert impressions(logs).equals(before)
    assert list(logs.query("from log_files").status) == ["archived"]


@pytest.mark.parametrize(("written", "hours"), [("%Y-%m-%dT%H:%M:%SZ", 9), ("epoch", 9), ("%Y-%m-%d %H:%M:%S", 0)])
def test_archived_times_follow_the_time_zone_as_their_files_would(logs, make_log, written, hours):
    log = make_log([1, 2, 3])
    epoch = (log.timestamp - pd.Timestamp(0)) // pd.Timedelta(seconds=1)
    saved = log.assign(timestamp=epoch if written == "epoch" else log.timestamp.dt.strftime(written))
    for zone, rows in (("UTC", saved[:80]), ("Asia/Tokyo", saved[50:])):
        logs.configure_logs(FOR_GOOD)
        logs.configure(f'timezone = "{zone}"\n' + logs.toml)
        logs.write("logs/latest.csv", rows)
        logs.build("impressions")
    found = impressions(logs)
    assert cells(found) == cells(log.assign(timestamp=log.timestamp + pd.Timedelta(hours=hours)))
    assert (found.day == found.timestamp.dt.floor("D")).all()


def test_another_label_is_not_mixed_with_the_archived_one(archived, make_log):
    archived.write("logs/3.csv", make_log([3]).rename(columns={"click": "bought"}))
    archived.configure_logs('label = "bought"')
    with pytest.raises(UserError, match=r"labelled by 'click'.*drop-archive --before 2026-03-02"):
        archived.build("impressions")
    archived.configure_logs('columns = { "click" = "bought" }')
    archived.build("impressions")
    assert cells(impressions(archived)) == cells(pd.concat([make_log([1]), make_log([3])]))


def test_another_user_column_does_not_hide_an_overlap_with_the_archive(logs, make_log):
    logs.configure_logs(FOR_GOOD)
    log = make_log([1], rows=100).assign(member=range(100))
    first = logs.write("logs/a.csv", log[:60])
    logs.build("impressions")
    first.unlink()
    logs.write("logs/b.csv", log[30:])
    logs.configure(logs.toml.replace("device", "member"))
    logs.build("impressions")
    assert len(impressions(logs)) == 100


def test_the_next_batch_of_a_day_without_times_replaces_nothing_but_a_correction_does(logs, make_log):
    logs.configure_logs(FOR_GOOD)
    log = make_log([1], rows=80).assign(timestamp=pd.Timestamp("2026-03-01"), device=[f"d{n}" for n in range(80)])
    corrected = log[40:].assign(ad="renamed")
    for rows in (log[:40], log[40:], corrected):
        logs.write("logs/latest.csv", rows)
        logs.build("impressions")
    assert cells(impressions(logs)) == cells(pd.concat([log[:40], corrected]))
