"""Both engines build the same tables from the same files, though Spark loses an executor on the way."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import duckdb
import pandas as pd
import pytest

from tests.scratch import ScratchProject

pytestmark = pytest.mark.spark

ORDER = {
    "abnormal_users": "day, user_id",
    "cleaned_logs": "day, impression_id",
    "statistical_features": "day, impression_id",
    "tfidf": "user_id, term",
    "affinity": "campaign, user_id",
    "utility_ranking": "campaign, rank",
}
SETTINGS = """
[social]
profiles = "profiles.csv"
edges = "edges.csv"

[[campaigns]]
name = "Joe's ${spark.master} café"
text = "espresso beans café"
alpha = 0.3

[[campaigns]]
name = "gravel"
text = "gravel bike ride"

[clicks]
logs = "log.csv"
user = "device"
user_fields = ["gender"]
ad_fields = ["key words"]
multi_valued = { "key words" = "|" }
abnormal_clicks = 20
"""


def lay_out(folder, compute=""):
    draw, project = random.Random(0), ScratchProject(folder)
    words = ["espresso", "beans", "Café,", "gravel", "bike", "ride", "serum", "skin", "咖啡", "it's", "and", "the"]
    texts = [" ".join(draw.choices(words, k=draw.randrange(7))) for _ in range(80)]
    project.write("profiles.csv", pd.DataFrame({"user_id": [f"{user:03}" for user in range(80)], "text": texts}))
    edges = [[f"{draw.randrange(85):03}" for _ in range(2)] for _ in range(150)]
    project.write("edges.csv", pd.DataFrame(edges, columns=["source", "target"]))
    impressions = []
    for day in ("2026-03-28", "2026-03-29"):
        for device in ["bot"] * 40 + [""] * 30 + [f"d{draw.randrange(150)}" for _ in range(1000)]:
            shown = f"{day} {draw.randrange(4):02}:{draw.randrange(5):02}:30"
            keywords = "|".join(draw.choices(["a", " b", "c.d", "é", "[]"], k=draw.randrange(3)))
            click = int(draw.random() < (0.95 if device == "bot" else 0.1))
            impressions.append([shown, device, draw.choice(["f", "m", ""]), keywords, click])
    project.write("log.csv", pd.DataFrame(impressions, columns=["timestamp", "device", "gender", "key words", "click"]))
    project.configure(SETTINGS + compute)
    return project


def kill_a_busy_executor(cluster, finished):
    """Wait until both executors are running tasks, and kill one."""
    from pyspark import SparkContext

    tracker = SparkContext.getOrCreate().statusTracker()
    while not finished.is_set():
        if sum(executor.numRunningTasks > 0 for executor in tracker.getExecutorInfos()) == 2:
            victim = cluster.executors()[0]
            victim.kill()
            return victim
        time.sleep(0.02)
    return None


@pytest.fixture(scope="module")
def on_duckdb(tmp_path_factory):
    project = lay_out(tmp_path_factory.mktemp("duckdb"))
    project.build(*ORDER)
    return project


@pytest.fixture(scope="module")
def on_spark(tmp_path_factory, cluster):
    project = lay_out(tmp_path_factory.mktemp("spark") / "ads [2026] 5%", f'[compute]\nspark_master = "{cluster.url}"')
    project.build("cleaned_logs")
    finished = Event()
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_a_busy_executor, cluster, finished)
        try:
            project.build(*ORDER)
        finally:
            finished.set()
    project.victim = killing.result()
    return project


def contents(project, table):
    with duckdb.connect(project.folder / "warehouse.duckdb", read_only=True) as db:
        rows = db.sql(f"from {table} order by {ORDER[table]}")
        return rows.df(), list(map(str, rows.types))


@pytest.mark.parametrize("table", ORDER)
def test_values_and_types_are_equal(on_duckdb, on_spark, table):
    (expected, expected_types), (found, found_types) = contents(on_duckdb, table), contents(on_spark, table)
    assert len(expected) > 0
    assert found_types == expected_types
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=2e-12)


@pytest.mark.parametrize("table", [table for table in ORDER if table != "tfidf"])
def test_spark_wrote_the_files(on_spark, table):
    plan = on_spark.plan()
    partition = plan.partitions(table)[-1]
    files = [str(file) for file in plan.project.warehouse.parquet(partition, plan.manifest(partition))]
    escaped = [file.replace("[", "[[]") for file in files]
    writers = duckdb.execute("select created_by from parquet_file_metadata(?)", [escaped]).fetchall()
    assert writers and all(writer.startswith("parquet-mr") for (writer,) in writers)


def test_an_executor_was_killed_while_it_worked(on_spark, cluster):
    assert on_spark.victim is not None
    assert on_spark.victim not in cluster.executors()


def test_small_tables_pass_both_ways(cluster, tmp_path):
    from adtarget_dagster.warehouse.spark import SparkEngine
    from adtarget_dagster.warehouse.sql import Query

    engine = SparkEngine(cluster.url, tmp_path)
    engine.register("given", pd.DataFrame({"n": [1, 2]}))
    assert engine.fetch(Query("sum", "select sum(n) as total from given")).to_pylist() == [{"total": 3}]
