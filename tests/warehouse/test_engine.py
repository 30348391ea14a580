from contextlib import suppress
from unittest.mock import Mock

import duckdb
import pandas as pd
import pytest

from adtarget_dagster.warehouse import engine
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect, reusing


@pytest.mark.parametrize(("usual", "rare"), [(1, 0.5), ([], ["x"]), (None, "x"), (None, True)])
def test_a_columns_type_is_not_guessed_from_a_sample(usual, rare):
    local = DuckDBEngine(connect())
    local.register("frame", pd.DataFrame({"cell": pd.Series([usual] * 5001 + [rare] + [usual] * 7, dtype=object)}))
    assert local.db.execute("from frame offset 5001").fetchone() == (rare,)


def test_a_reused_database_keeps_no_temporary_table_and_no_spill_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_SMALL_WORK_SECONDS", float("inf"))
    opened = Mock(side_effect=lambda: connect({"memory_limit": "20MB"}))
    with reusing(opened, threads=1) as cursor:
        for number, rows in enumerate([1, 5_000_000, 1]):
            with cursor() as db:
                db.execute(f"set temp_directory = '{tmp_path / str(number)}'")
                db.execute(f"create temp table keys as select hash(range) from range({rows})")
    assert opened.call_count == 2


@pytest.mark.parametrize(("small_seconds", "fails"), [(0, False), (float("inf"), True)])
def test_a_database_is_closed_after_long_work_or_a_failure(monkeypatch, small_seconds, fails):
    monkeypatch.setattr(engine, "_SMALL_WORK_SECONDS", small_seconds)
    db = connect()
    with reusing(lambda: db) as cursor:
        with suppress(duckdb.CatalogException), cursor() as own:
            own.execute("from absent" if fails else "select 1")
        with pytest.raises(duckdb.ConnectionException):
            db.execute("select 1")
