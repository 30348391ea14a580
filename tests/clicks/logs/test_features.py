from collections import Counter
from itertools import product
from statistics import mean, stdev
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from adtarget_dagster.clicks.logs import columns, counting, features, joining
from adtarget_dagster.clicks.logs.layout import CLICK, LogLayout
from adtarget_dagster.clicks.logs.reading import read_labelled, read_unlabelled
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.settings.clicks import Clicks
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect


def values(cell, separator=None):
    if not separator:
        return {cell}
    return {value.strip(" []'") for value in cell.split(separator)} - {""} or {""}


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


def count(tmp_path, clicks, history, rows):
    """The packed counts of unlabelled CSV text, given a history in CSV text, by joins."""
    (tmp_path / "history.csv").write_text(history)
    (tmp_path / "rows.csv").write_text(rows)
    db = connect()
    read_labelled(db, tmp_path / "history.csv", LogLayout.of(clicks), ReadOptions(), into="as_read")
    db.execute("create table history as from as_read")
    read_unlabelled(db, tmp_path / "rows.csv", LogLayout.of(clicks), ReadOptions(), into="next_day")
    counts = joining.pair_counts(DuckDBEngine(db), LogLayout.of(clicks), rows="next_day", history="history")
    return db.execute(counts.text).df().sort_values("impression_key")


@pytest.mark.parametrize("in_memory", [True, False])
def test_every_feature_matches_brute_force(project, make_log, monkeypatch, in_memory):
    monkeypatch.setattr(features, "_fits_in_memory", lambda *_, **__: in_memory)
    monkeypatch.setattr(joining, "_PAIRS_PER_QUERY", 5)
    monkeypatch.setattr(counting, "_BLOCK", 16)
    monkeypatch.setattr(columns, "_ROWS_PER_FILE", 20)
    log, random = make_log([1, 2, 8, 9], rows=30), np.random.default_rng(0)
    log["tags"] = random.choice(["a", "a|b", "b | c|b", "", "c|", "|", "[]", "['a'|'c']"], len(log))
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


@pytest.mark.parametrize(("users", "ads"), [(3, 4), (400, 5), (3000, 3000)])
def test_arrays_and_hash_tables_count_as_a_counter_does(tmp_path, users, ads):
    random = np.random.default_rng(0)
    log = pd.DataFrame({"user_id": random.zipf(1.2, 9000) % users, "field_1": random.zipf(1.2, 9000) % ads}).astype(str)
    log = log.assign(user_id=log.user_id.mask(log.user_id == "1"), clicked=random.integers(0, 2, 9000, np.int8))
    rows, past, files = log[:3000], log[3000:], [tmp_path / "empty.parquet", tmp_path / "past.parquet"]
    past[:0].to_parquet(files[0])
    past.to_parquet(files[1], row_group_size=1000)
    pair = LogLayout.of(Clicks(logs="unused", user="device", ad_fields=["ad"])).pairs[0]
    expected = Counter()
    for user, ad, clicked in past.fillna("").itertuples(index=False):
        expected[user, ad] += clicked * CLICK + 1
    [found] = counting.count_pairs(pa.table(rows), columns.ParquetColumns(files), [pair], threads=2).values()
    assert list(found) == [expected[user, ad] for user, ad, _ in rows.fillna("").itertuples(index=False)]


@pytest.mark.parametrize(("tags", "limit", "joins"), [(1, "100MB", 0), (100, "100MB", 1), (100, "1GB", 0)])
def test_a_week_beyond_the_memory_limit_is_joined(project, make_log, monkeypatch, tags, limit, joins):
    monkeypatch.setattr(features, "pair_counts", spy := Mock(wraps=joining.pair_counts))
    cell = "|".join(map(str, range(tags)))
    project.write("log.csv", make_log([1], rows=60).assign(likes=cell, words=cell))
    project.configure(f"""
        [clicks]
        logs = "log.csv"
        user_fields = ["likes"]
        ad_fields = ["words"]
        multi_valued = {{ likes = "|", words = "|" }}
        [compute]
        memory_limit = "{limit}"
        threads = 1
    """)
    project.build("statistical_features")
    assert spy.call_count == joins


def test_joins_keep_to_a_memory_limit_that_the_result_exceeds(tmp_path):
    users, ads, rows = ["age", "os"], [f"ad{number}" for number in range(22)], 200_000
    layout = LogLayout.of(Clicks(logs="unused", user="device", user_fields=users, ad_fields=ads))
    db = connect({"memory_limit": "100MB", "threads": "1", "temp_directory": str(tmp_path)})
    cells = ", ".join(f"cast(n // 2 as varchar) as {field.column}" for field in layout.texts)
    db.execute(f"""
        create view log as select hash(n) // 2 as impression_key, {cells}, 0 as hour, 0 as minute, n // 2 % 2 as clicked
        from range({rows}) as numbers(n)
    """)
    counts = joining.pair_counts(DuckDBEngine(db), layout, rows="log", history="log")
    db.execute(f"create table counts as {counts.text}")
    columns = ", ".join(pair.column for pair in layout.pairs)
    found = db.sql(f"""
        select clicked, low, high, count(*) from log
        join (select impression_key, least({columns}) as low, greatest({columns}) as high from counts)
        using (impression_key) group by all order by all
    """)
    assert found.fetchall() == [(0, 2, 2, rows // 2), (1, 2 * CLICK + 2, 2 * CLICK + 2, rows // 2)]


@pytest.mark.parametrize("in_memory", [True, False])
def test_a_sample_gets_its_counts_in_its_own_order(tmp_path, monkeypatch, in_memory):
    monkeypatch.setattr(features, "_fits_in_memory", lambda *_, **__: in_memory)
    monkeypatch.setattr(features, "_threads", lambda _: 1)
    past = {"user_id": ["a", "a", None], "hour": [1, 2, 1], "minute": [0, 0, 0], "clicked": [1, 0, 0]}
    pd.DataFrame(past).to_parquet(file := tmp_path / "past.parquet")
    (engine := DuckDBEngine(connect())).attach("cleaned_logs", [file], {})
    rows = pa.table({"impression_key": [9, 2, 5], "user_id": [None, "b", "a"], "hour": [1] * 3, "minute": [0] * 3})
    layout = LogLayout.of(Clicks(logs="unused", user="device"))
    found = features.count_sample(Mock(engine=engine, files_of=lambda _: [file]), layout, rows)
    assert [list(counts) for counts in found.values()] == [[1, 0, CLICK + 1], [1, 0, CLICK + 2]]


def test_a_day_of_bots_alone_has_no_features(project, make_log):
    people = make_log([1], rows=400).assign(click=0)
    project.write("log.csv", pd.concat([people, make_log([2]).assign(device="bot", click=1), make_log([3])]))
    project.configure('[clicks]\nlogs = "log.csv"\nuser = "device"\nuser_fields = ["age"]\nabnormal_clicks = 20')
    project.build("statistical_features")
    assert project.rows("select count(*) from statistical_features group by day order by day") == [[400], [40]]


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
    joined = project.query("from cleaned_logs join statistical_features using (day, impression_id) order by line")
    last = joined.iloc[-1]
    assert list(last[["select", "user_id", "log_day", "hour", "clicked"]]) == [0, "u", "Sun", "late", "a"]
    seconds = ["log_day", "log_impression_id", "hour", 'it\'s "odd"', "clock_hour"]
    assert [last[f"user_id__{name}__mean"] for name in seconds] == [0.5, 0.5, 0.5, 0.5, 1]


@pytest.mark.parametrize(("fields", "width"), [("", 2), ('user = "device"', 8), ('user_fields = ["age"]', 8)])
def test_any_set_of_fields_works(project, make_log, fields, width):
    project.write("log.csv", make_log([1, 2]))
    project.configure(f'[clicks]\nlogs = "log.csv"\n{fields}')
    project.build("statistical_features")
    assert project.query("from statistical_features").shape == (80, width)
