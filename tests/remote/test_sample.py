"""The sample project gives the same tables from PostgreSQL, SQLite and S3 as from its files."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import duckdb
import pytest

from adtarget_dagster.warehouse.sql import quote_name

pytestmark = pytest.mark.servers

INPUT = re.compile(r'"inputs/((\w+)[^"]*)"')
# It names the files that were read.
NOT_COMPARED = {"log_files": "file"}


@pytest.fixture
def moved(sample, project):
    """A built copy of the sample, so that tables are rebuilt only where what they are made from differs."""
    sample.build()
    shutil.copytree(sample.folder, project.folder, dirs_exist_ok=True, ignore=lambda *_: ["dagster"])
    return project


def move_inputs(project, setting_of):
    project.configure(INPUT.sub(setting_of, project.toml))
    shutil.rmtree(project.folder / "inputs")


def move_to_database(project, load):
    def setting_of(found):
        rows = duckdb.read_csv(str(project.folder / "inputs" / found[1]), all_varchar=found[2] != "logs")
        load(found[2], rows.select("*, row_number() over () as place"))
        # A table has no order of its own, and an impression's id follows its place in its day.
        sql = f"select {', '.join(map(quote_name, rows.columns))} from {found[2]} order by place"
        return f'{{ database = "SHOP_URL", query = {json.dumps(sql)} }}'

    move_inputs(project, setting_of)


def tables(project):
    with duckdb.connect(str(project.folder / "warehouse.duckdb"), read_only=True) as db:
        found = {}
        for (name,) in db.execute("show tables").fetchall():
            columns = f"* exclude {NOT_COMPARED[name]}" if name in NOT_COMPARED else "*"
            checksum = f"select count(*), sum(hash(each_row)) from (select {columns} from {name}) each_row"
            found[name] = db.execute(checksum).fetchone()
        return found


def assert_same_tables(moved, sample):
    assert {"profiles", "follows", "contacts", "log_files"} <= {partition.table for partition in moved.build()}
    assert tables(moved) == tables(sample)


def test_from_postgres_with_a_connection_cut(moved, sample, fetch, postgres):
    def load(name, rows):
        postgres.adbc_ingest(name, rows.to_arrow_table())

    move_to_database(moved, load)
    postgres.relay.cut_after = 200_000
    assert "connection was lost" in fetch()
    assert (fetch(), postgres.relay.cuts) == ("", 1)
    assert_same_tables(moved, sample)


def test_from_sqlite(moved, sample, fetch, monkeypatch):
    with closing(sqlite3.connect(moved.folder / "shop.db")) as database:
        move_to_database(moved, lambda name, rows: rows.df().to_sql(name, database, index=False))
    monkeypatch.setenv("SHOP_URL", "sqlite:///shop.db")
    assert fetch() == ""
    assert_same_tables(moved, sample)


def test_from_s3_with_a_connection_cut(moved, sample, fetch, s3):
    shutil.copytree(moved.folder / "inputs", s3.bucket / "inputs")
    move_inputs(moved, lambda found: f'"s3://bucket/inputs/{found[1]}"')
    s3.cut_after = 200_000
    assert (fetch(), s3.cuts) == ("", 1)
    assert_same_tables(moved, sample)
