from itertools import product
from statistics import mean, stdev

import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.clicks.logs import features
from adtarget_dagster.clicks.logs.layout import CLICK, LogLayout
from adtarget_dagster.clicks.logs.reading import read_labelled, read_unlabelled
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.settings.clicks import Clicks
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect


def values(cell, separator=None):
    if not separator or cell == "":
        return {cell}
    return {value.strip() for value in cell.split(separator)} - {""}


def labels_by_brute_force(row, log, first, second, separators):
    """A past label counts once for each combination of values that its row shares with this one."""
    return [
        past["click"]
        for past in log
        if 1 <= (row["day"] - past["day"]).days <= 7
        for _ in product(
            *(
                values(row[name], separators.get(name)) & values(past[name], separators.get(name))
                for name in (first, second)
            )
        )
    ]


def count(tmp_path, clicks, history, rows, pairs=None):
    """The packed counts of unlabelled CSV text, given a history in CSV text."""
    (tmp_path / "history.csv").write_text(history)
    (tmp_path / "rows.csv").write_text(rows)
    db = connect()
    read_unlabelled(db, tmp_path / "rows.csv", LogLayout.of(clicks), ReadOptions(), into="next_day")
    read_labelled(db, tmp_path / "history.csv", LogLayout.of(clicks), ReadOptions(), into="history")
    counts = features.pair_counts(
        DuckDBEngine(db), LogLayout.of(clicks), rows="next_day", history="history", pairs=pairs
    )
    return db.execute(counts.text).df().sort_values("impression_key")


def test_every_feature_matches_brute_force(project, make_log, monkeypatch):
    monkeypatch.setattr(features, "_JOINS_PER_QUERY", 5)
    log, random = make_log([1, 2, 8, 9], rows=30), np.random.default_rng(0)
    log["tags"] = random.choice(["a", "a|b", "b | c|b", "", "c|", "|"], len(log))
    log["words"] = random.choice(["x", "x,y", "y,z", "a"], len(log))
    log.loc[::11, ["device", "ad"]] = ""
    project.write("log.csv", log)
    project.configure("""
        [clicks]
        logs = "log.csv"
        user = "device"
        user_fields = ["age", "tags"]
        ad_fields = ["ad", "words"]
        multi_valued = { tags = "|", words = "," }
    """)
    project.build("statistical_features")
    ours = project.query("from cleaned_logs join statistical_features using (day, impression_id)")
    ours[["device", "tags", "ad"]] = ours[["device", "tags", "ad"]].fillna("")
    rows = ours.assign(hour=ours.timestamp.dt.hour, minute=ours.timestamp.dt.minute).to_dict("records")
    assert len(rows) == len(log)
    for row, first, second in product(rows, ["device", "age", "tags"], ["ad", "words", "hour", "minute"]):
        labels = labels_by_brute_force(row, rows, first, second, {"tags": "|", "words": ","})
        expected = [mean(labels) if labels else np.nan, sum(labels), stdev(labels) if len(labels) > 1 else np.nan]
        found = [row[f"{first}__{second}__{name}"] for name in ("mean", "sum", "std")]
        assert found == pytest.approx(expected, nan_ok=True)


def test_unlabelled_rows_get_the_chosen_pairs(tmp_path):
    clicks = Clicks(logs="unused", user="device", user_fields=["age"], ad_fields=["ad"])
    pairs = [pair for pair in LogLayout.of(clicks).pairs if pair.second.name == "ad"]
    history = "timestamp,click,device,age,ad\n2026-03-01,1,d1,1,2\n2026-03-01,0,d2,1,2\n2026-03-01,1,d2,2,1\n"
    rows = "timestamp,device,age,ad\n2026-03-02,d1,1,2\n2026-03-02,d9,2,2\n"
    found = count(tmp_path, clicks, history, rows, pairs).set_index("impression_key")
    assert found.to_dict("index") == {
        2: {pairs[0].column: CLICK + 1, pairs[1].column: CLICK + 2},
        3: {pairs[0].column: 0, pairs[1].column: 0},
    }


def test_ids_that_a_plain_hash_confuses_stay_apart(tmp_path):
    clicks = Clicks(logs="unused", user="device")
    ids = [f"ad_{one:05}_v_{other:05}" for one, other in product(range(50), repeat=2)]
    log = pd.DataFrame({"timestamp": "2026-03-01", "click": 0, "device": ids}).to_csv(index=False)
    assert set(count(tmp_path, clicks, log, log)["user_id__hour"]) == {1}


def test_a_cell_with_too_many_values_is_refused(tmp_path):
    clicks = Clicks(logs="unused", user_fields=["tags"], multi_valued={"tags": "|"})
    log = f"timestamp,click,tags\n2026-03-01,0,a\n2026-03-01,0,{'a|' * 1001}\n"
    with pytest.raises(UserError, match="line 3: 'tags' holds more than 1,000 values"):
        count(tmp_path, clicks, log, log)


def test_fields_may_have_our_names_or_quotes(project):
    project.write(
        "log.csv",
        'line,select,user_id,day,impression_id,hour,"it\'s ""odd""",clicked\n'
        + "2026-03-01 10:00,1,u,Sun,i,late,x,a\n2026-03-01 11:00,0,u,Sun,i,late,x,a\n"
        + "2026-03-02 10:00,0,u,Sun,i,late,x,a\n",
    )
    project.configure("""
        [clicks]
        logs = "log.csv"
        time = "line"
        label = "select"
        user_fields = ["user_id"]
        context_fields = ["day", "impression_id", "hour", "it's \\"odd\\"", "clicked"]
    """)
    project.build("statistical_features")
    last = project.query("from cleaned_logs join statistical_features using (day, impression_id) order by line").iloc[
        -1
    ]
    assert list(last[["select", "user_id", "log_day", "hour", "clicked"]]) == [0, "u", "Sun", "late", "a"]
    seconds = ["log_day", "log_impression_id", "hour", 'it\'s "odd"', "clock_hour"]
    assert [last[f"user_id__{name}__mean"] for name in seconds] == [0.5, 0.5, 0.5, 0.5, 1]


@pytest.mark.parametrize(("fields", "columns"), [("", 2), ('user = "device"', 8), ('user_fields = ["age"]', 8)])
def test_any_set_of_fields_works(project, make_log, fields, columns):
    project.write("log.csv", make_log([1, 2]))
    project.configure(f'[clicks]\nlogs = "log.csv"\n{fields}')
    project.build("statistical_features")
    assert project.query("from statistical_features").shape == (80, columns)
