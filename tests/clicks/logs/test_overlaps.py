import numpy as np
import pandas as pd
import pytest

from tests.clicks.logs.stored import impressions


def ingested(logs, *files):
    for number, rows in enumerate(files):
        logs.write(f"logs/{number}.csv", rows)
    logs.build("impressions")
    return impressions(logs)


@pytest.mark.parametrize(
    "parts", [[(0, 120), (80, 200)], [(0, 200), (50, 60)], [(0, 120), (40, 160), (80, 200)], [(0, 100), (100, 200)]]
)
def test_overlapping_exports_give_each_row_once_and_keep_its_repeats(logs, make_log, parts):
    log = make_log([1], rows=160)
    log = pd.concat([log, log[::4]]).sort_values("timestamp")
    found = ingested(logs, *(log[start:stop].sample(frac=1, random_state=0) for start, stop in parts))
    assert sorted(found[list(log)].to_numpy().tolist()) == sorted(log.to_numpy().tolist())
    assert logs.query("select sum(repeated) as n from log_files").n[0] == sum(b - a for a, b in parts) - 200


def test_the_later_export_knows_the_clicks(logs, make_log):
    log = make_log([1], rows=100)
    found = ingested(logs, log[:60].assign(click=0), log[30:])
    assert (len(found), found.click.sum()) == (100, log.click[30:].sum())


def test_late_rows_and_a_new_column_do_not_hide_an_overlap(logs, make_log):
    log = make_log([1], rows=200)
    early, late = pd.concat([log[1:110], log[199:]]), pd.concat([log[:1], log[90:199]])
    assert len(ingested(logs, early.drop(columns="ad"), late)) == 200


@pytest.mark.parametrize("devices", [1, 5, 25, 500])
def test_rows_that_are_alike_by_chance_all_stay(logs, make_log, devices):
    """Four servers log the same day, and give only the hour."""
    log = make_log([1], rows=2000)
    log = log.assign(
        timestamp=log.timestamp.dt.floor("h"), device=np.random.default_rng(0).integers(devices, size=2000)
    )
    log = log.sample(frac=1, random_state=0)
    assert len(ingested(logs, *(log[start::4] for start in range(4)))) == 2000


def test_twins_that_are_dealt_to_two_files_stay(logs, make_log):
    log = make_log([1], rows=200)
    log = pd.concat([log, log[::5]]).sort_values("timestamp")
    assert len(ingested(logs, log[::2], log[1::2])) == 240


def test_the_rows_return_when_the_preferred_file_is_removed(logs, make_log):
    log = make_log([1], rows=100)
    ingested(logs, log[:60], log[30:])
    (logs.folder / "logs/1.csv").unlink()
    assert len(ingested(logs)) == 60


def test_fields_that_changed_between_exports_do_not_double_their_rows(logs, make_log):
    log = make_log([1], rows=200)
    newer = log.copy()
    newer.loc[90:110:2, "age"] = "updated"
    found = ingested(logs, log[:130], newer[70:])
    assert sorted(found[list(log)].to_numpy().tolist()) == sorted(newer.to_numpy().tolist())


def test_a_key_matches_rows_that_lost_their_seconds(logs, make_log):
    logs.configure_logs('key = "id"')
    log = make_log([1], rows=100).assign(id=range(100))
    assert len(ingested(logs, log[:60], log[30:].assign(timestamp=log.timestamp.dt.floor("min")))) == 100


def test_the_parts_of_one_export_all_stay_though_they_are_alike(logs, make_log):
    log = make_log([1], rows=2000).assign(timestamp=pd.Timestamp("2026-03-01"), device="")
    log = log.sort_values(["age", "ad"])
    for number in range(8):
        logs.write(f"logs/part-0000{number}-5e1f.c000.csv", log[number::8])
    assert len(ingested(logs)) == 2000


def test_another_server_with_the_same_rows_does_not_hide_an_overlap(logs, make_log):
    ours, theirs = (make_log([1], rows=600, seed=seed) for seed in (0, 1))
    files = [
        rows.assign(timestamp=rows.timestamp.dt.floor("h"), device="") for rows in (ours[:400], ours[150:], theirs)
    ]
    assert len(ingested(logs, *files)) == 1200
