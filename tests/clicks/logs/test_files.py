import gzip
import random
from datetime import date

import pandas as pd
import pytest

from adtarget_dagster.clicks.logs import cache
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from tests.clicks.logs.stored import days_built, impressions, shards
from tests.scratch import ScratchProject


@pytest.fixture
def files_read(monkeypatch):
    names, read = [], cache.read_labelled
    monkeypatch.setattr(
        cache,
        "read_labelled",
        lambda db, path, *rest, into: names.append(path.name) or read(db, path, *rest, into=into),
    )
    return names


def test_a_new_day_reads_only_its_file(logs, make_log, files_read):
    logs.write("logs/1.csv", make_log([1]))
    logs.build("impressions")
    logs.write("logs/2.csv", make_log([2]))
    assert days_built(logs) == [2]
    assert files_read == ["1.csv", "2.csv"]


@pytest.mark.parametrize("shuffled", [False, True])
def test_an_edit_to_one_day_of_a_file_redoes_that_day(logs, make_log, shuffled):
    log = make_log([1, 2, 3])
    log = log.sample(frac=1, random_state=0) if shuffled else log
    logs.write("logs/all.csv", log)
    assert days_built(logs) == [1, 2, 3]
    logs.write("logs/all.csv", log.drop(index=45))
    assert days_built(logs) == [2]
    assert len(impressions(logs)) == 119


def test_a_late_file_redoes_the_windows_that_hold_its_day(logs, make_log):
    logs.write("logs/all.csv", make_log([1, 2, 9, 10]))
    logs.build("statistical_features")
    logs.write("logs/late.csv", make_log([2], rows=5, seed=1))
    assert days_built(logs, "statistical_features") == [2, 9]


def test_a_copied_file_counts_once_but_repeated_rows_stay(logs, make_log):
    log = pd.concat([make_log([1])] * 2)
    logs.configure('[clicks]\nlogs = "logs"')
    logs.write("logs/a.csv", log)
    logs.write("logs/copies/a.csv.gz", gzip.compress(log.to_csv(index=False).encode()))
    logs.write("logs/no data.csv", "")
    logs.build("impressions")
    assert impressions(logs).impression_id.nunique() == len(impressions(logs)) == 80
    assert list(logs.query("from log_files").status) == ["read", "duplicate"]
    assert "logs/no data.csv" in logs.outcome("log_files").summary


def test_a_failed_run_keeps_what_it_read(logs, make_log, files_read):
    logs.write("logs/1.csv", make_log([1]))
    logs.write("logs/2.csv", make_log([2]).drop(columns="click"))
    with pytest.raises(UserError, match=r"2\.csv has no column 'click'"):
        logs.build("impressions")
    logs.write("logs/2.csv", make_log([2]))
    logs.build("impressions")
    assert sorted(files_read) == ["1.csv", "2.csv", "2.csv"]


def test_a_file_that_changes_while_it_is_read_is_read_again(logs, make_log, monkeypatch):
    log, read = make_log([1]), cache.read_labelled
    logs.write("logs/1.csv", log)
    with monkeypatch.context() as patch:
        patch.setattr(
            cache, "read_labelled", lambda *given, into: logs.write("logs/1.csv", log[:10]) and read(*given, into=into)
        )
        logs.build("log_files")
    logs.write("logs/1.csv", log)
    logs.write("logs/2.csv", make_log([2]))
    logs.build("impressions")
    assert len(impressions(logs)) == 80


def test_unused_shards_are_deleted(logs, make_log):
    for seed in range(4):
        logs.write("logs/1.csv", make_log([1], seed=seed))
        logs.build("log_files")
    assert len(shards(logs)) == 2  # the last run's stays for a run that may still need it


def test_date_outliers_are_set_aside_even_when_the_file_is_not_read_again(logs, make_log):
    log = make_log([1])
    log.loc[[3, 7], "timestamp"] = [pd.Timestamp("1970-01-01"), pd.Timestamp("2099-12-31")]
    logs.write("logs/1.csv", log)
    logs.build("log_files")
    logs.write("logs/2.csv", make_log([2]))
    assert days_built(logs) == [1, 2]
    assert logs.rows("select file, line from set_aside") == [["logs/1.csv", 5], ["logs/1.csv", 9]]
    assert len(impressions(logs)) == 78


def test_a_whole_file_of_wrong_dates_is_named(logs, make_log):
    logs.write("logs/1.csv", make_log([1]))
    logs.write("logs/reset.csv", make_log([1]).assign(timestamp="1999-01-01 00:00"))
    with pytest.raises(UserError, match=r"1999-01-01 \(in logs/reset.csv\).*3,660 days"):
        logs.build("log_files")


def test_no_file_is_a_mistake(logs):
    with pytest.raises(UserError, match=r"No file matches logs/\*.csv"):
        logs.build("log_files")


@pytest.mark.parametrize("ahead", ["2026-03-04", "2026-03-05", "2026-05-02", "2099-01-01"])
@pytest.mark.parametrize("file", ["logs/3.csv", "logs/own.csv"])
def test_a_row_from_a_fast_clock_does_not_become_the_last_day(logs, make_log, ahead, file):
    logs.write("logs/3.csv", make_log([1, 2, 3]))
    row = make_log([3], rows=1).assign(timestamp=pd.Timestamp(f"{ahead} 10:00"))
    logs.write(file, pd.concat([make_log([1, 2, 3]), row]) if file == "logs/3.csv" else row)
    logs.build("log_files")
    assert logs.plan().log_days()[-1] == date(2026, 3, 3)
    assert logs.rows("select file, line from set_aside") == [[file, 122 if "3" in file else 2]]


def test_a_fast_clock_that_logs_every_day_does_not_set_the_last_day(logs, make_log):
    logs.write("logs/all.csv", pd.concat([make_log([1, 2], rows=200), make_log(list(range(3, 18)), rows=1)]))
    assert days_built(logs) == [1, 2]


def test_rows_ahead_count_once_the_logs_resume(logs, make_log):
    logs.write("logs/a.csv", pd.concat([make_log([1, 2]), make_log([20], rows=2, seed=1)]))
    assert days_built(logs) == [1, 2]
    logs.write("logs/b.csv", make_log([20]))
    assert days_built(logs) == [20]
    assert len(impressions(logs)) == 122


def test_ids_with_decimals_are_the_same_ids(logs):
    Project(logs.folder).erased.add(["9"])
    rows = ["5,20,11", "5.0,20.0,11.00", "6,1.05,v1.0", "9.0,20,11"]
    logs.write("logs/1.csv", "timestamp,click,device,age,ad\n" + "".join(f"2026-03-01,0,{row}\n" for row in rows))
    logs.build("impressions")
    found = impressions(logs)[["device", "age", "ad"]].to_numpy().tolist()
    assert found == [["5", "20", "11"], ["5", "20", "11"], ["6", "1.05", "v1.0"]]


def test_an_id_with_decimals_in_a_folders_name_is_the_same_id(logs):
    logs.configure('[clicks]\nlogs = "logs/*/*.csv"\nad_fields = ["ad"]')
    logs.write("logs/ad=11.0/1.csv", "timestamp,click\n2026-03-01,0\n")
    logs.build("impressions")
    assert list(impressions(logs).ad) == ["11"]


@pytest.mark.parametrize("damaged", ["pieces/*", "files/*", "checksums/*", "index.json"])
def test_a_damaged_cache_is_rebuilt(logs, make_log, damaged):
    logs.write("logs/1.csv", make_log([1]))
    logs.build("log_files")
    for path in (logs.folder / ".adtarget/logs").glob(damaged):
        path.write_bytes(path.read_bytes()[:20])
    logs.write("logs/2.csv", make_log([2]))
    logs.build("impressions")
    assert len(impressions(logs)) == 80


@pytest.mark.parametrize("seed", [0, 1])
def test_any_sequence_of_changes_ends_as_a_clean_run(logs, make_log, tmp_path_factory, seed):
    chance, files = random.Random(seed), {"first.csv": make_log([1, 2])}
    bot = make_log([2], rows=30).assign(device="bot", click=1)

    def change(step):
        name = chance.choice(sorted(files))
        match chance.choice(["add", "add", "copy", "rename", "edit", "bot", "remove"]):
            case "add":
                files[f"{step}.csv"] = make_log(chance.sample([1, 2, 5, 9], chance.randint(1, 2)), seed=step)
            case "copy":
                files[f"{step}.csv"] = files[name]
            case "rename":
                files[f"{step}.csv"] = files.pop(name)
            case "edit":
                files[name] = files[name].sample(frac=0.8, random_state=step)
            case "bot":
                files[name] = pd.concat([files[name], bot])
            case "remove" if len(files) > 1:
                del files[name]

    def bring_up_to_date(project):
        for path in project.folder.glob("logs/*"):
            path.unlink()
        for name, log in files.items():
            project.write(f"logs/{name}", log)
        project.build("statistical_features")
        tables = ["log_files", "abnormal_users", "cleaned_logs", "statistical_features"]
        return [project.query(f"from {name} order by all") for name in tables]

    bring_up_to_date(logs)
    for step in range(0, 12, 4):
        for offset in range(4):
            change(step + offset)
        clean = ScratchProject(tmp_path_factory.mktemp("clean"))
        clean.configure(logs.toml)
        for kept, fresh in zip(bring_up_to_date(logs), bring_up_to_date(clean), strict=True):
            pd.testing.assert_frame_equal(kept, fresh)


def test_days_follow_the_time_zone(project):
    project.write("log.csv", "timestamp,click\n2026-03-01T23:30:00Z,0\n2026-03-01T22:30:00Z,1\n")
    project.configure('timezone = "Europe/Berlin"\n[clicks]\nlogs = "log.csv"')
    project.build("log_files")
    assert project.plan().log_days() == [date(2026, 3, 1), date(2026, 3, 2)]
