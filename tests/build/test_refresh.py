import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import duckdb
import pytest

from adtarget_dagster.build import Outcome
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse import sql
from tests.build import toy
from tests.scratch import ScratchProject

SETTINGS = '[survey]\nresponses = "amounts.txt"\n'


def set_amounts(project, *amounts):
    lines = [f"2014-10-0{day} {amount}" for day, amount in enumerate(amounts, 1) if amount is not None]
    project.write("amounts.txt", "\n".join(lines))


def amounts(project, table):
    return project.query(f"select amount from {table} order by day").amount.tolist()


def names(parts):
    return [str(part).replace("2014-10-0", "") for part in parts]


@pytest.fixture
def project(tmp_path):
    project = ScratchProject(tmp_path / "ads [2026] o'clock", tables=toy.TABLES)
    project.configure(SETTINGS)
    set_amounts(project, 1, 200, 4, 8, 16)
    return project


def test_columns_are_stored_by_name_and_windows_hold_the_days_before(project):
    project.build()
    assert amounts(project, "recent") == [0, 1, 101, 104, 12]


def test_rewriting_the_same_content_redoes_nothing(project):
    project.build()
    set_amounts(project, 1, 200, 4, 8, 16)
    assert project.plan().outdated() == []
    assert project.build() == []


def test_a_corrected_day_redoes_only_what_depends_on_it(project):
    project.build()
    set_amounts(project, 2, 200, 4, 8, 16)
    assert sorted(names(project.build())) == ["capped 1", "log_files", "recent 2", "recent 3", "total"]


def test_work_stops_where_a_result_is_unchanged(project):
    project.build()
    set_amounts(project, 1, 300, 4, 8, 16)
    assert names(project.build()) == ["log_files", "capped 2"]


def test_a_changed_setting_redoes_only_its_readers(project):
    project.build()
    project.configure("seed = 1000\n" + SETTINGS)
    assert names(project.build()) == ["total"]
    assert amounts(project, "total") == [1129]


def test_changed_sql_redoes_its_table(project, tmp_path, monkeypatch):
    def total(build, seed):
        build.store(sql.query("total"))
        return Outcome()

    monkeypatch.setattr(sql, "SQL_FOLDER", tmp_path)
    monkeypatch.setattr(sql, "_templates", sql._templates.__wrapped__)
    project.tables = [*toy.TABLES[:-1], replace(toy.total, build=total)]
    (tmp_path / "total.sql").write_text("select max(day) as day, {% include 'amount.sql' %} as amount from capped")
    (tmp_path / "amount.sql").write_text("min(amount)")
    project.build()
    (tmp_path / "amount.sql").write_text("max(amount)")
    assert names(project.build()) == ["total"]
    assert amounts(project, "total") == [100]


def test_a_setting_that_only_a_view_or_the_columns_read_redoes_the_table(project, monkeypatch):
    monkeypatch.setattr(sql, "query", lambda name, amount: sql.Query(name, f"select 1 as day, {amount} as amount"))
    view = {"view": "view", "view_parameters": lambda settings: {"amount": len(settings.timezone)}}

    def columns(settings):
        return toy.AMOUNT[: settings.automation.attempts]

    project.tables = [*toy.TABLES[:3], replace(toy.latest, columns=columns), replace(toy.total, **view)]
    project.build()
    project.configure('timezone = "Etc/UTC"\n' + SETTINGS + "[automation]\nattempts = 1")
    assert sorted(names(project.build())) == ["latest 5", "log_files", "total"]
    assert amounts(project, "total") == [7]


def test_a_withdrawn_day_leaves_every_table(project):
    project.build()
    set_amounts(project, 1, 200, None, 8, None)
    project.build()
    assert [amounts(project, table) for table in ("recent", "latest", "total")] == [[0, 1, 100], [100], [109]]


def test_a_day_that_slid_out_of_range_stays_until_its_successor_exists(project):
    project.build()
    set_amounts(project, 1, 200, 4, 8, 16, 32)
    project.build("capped")
    assert amounts(project, "latest") == [12]
    project.build()
    assert amounts(project, "latest") == [24]


def test_a_day_asked_for_first_builds_its_own_inputs(project):
    with Refresher(project.plan()) as refresher:
        refresher.refresh("recent", [date(2014, 10, 4), date(2020, 1, 1)])
    assert names(refresher.built) == ["log_files", "capped 2", "capped 3", "recent 4"]


def test_parallel_runs_build_each_part_once(project):
    with ThreadPoolExecutor(3) as pool:
        built = [part for parts in pool.map(lambda _: project.build(), range(3)) for part in parts]
    assert len(built) == len(set(built)) == 13
    assert amounts(project, "total") == [129]


def test_a_blocking_check_keeps_the_tables_and_withdraws_delete_when_stale_files(project):
    project.build()
    set_amounts(project, -1)
    with pytest.raises(UserError, match="negative"):
        project.build()
    assert amounts(project, "total") == [129]
    assert not (project.folder / "total.txt").exists()
    set_amounts(project, 1, 200, 4, 8, 16)
    assert names(project.build()) == ["total"]


def test_an_open_reader_neither_blocks_a_run_nor_fails(project):
    project.build()
    with duckdb.connect() as analyst:
        analyst.execute(f"attach {sql.quote_value(project.folder / 'warehouse.duckdb')} as ads (read_only)")
        set_amounts(project, 7)
        project.build()
        assert analyst.execute("select count(*) from ads.capped").fetchall() == [(5,)]
    assert amounts(project, "capped") == [7]


def test_reruns_and_dead_drafts_do_not_grow_the_disk(project):
    sizes = []
    for amount in range(4):
        set_amounts(project, amount, 2, 3)
        project.write(f".adtarget/tables/total/all/dead-{amount}/part-0.parquet", "half a file")
        project.build()
        sizes.append(len(list(project.folder.rglob("*.parquet"))))
    assert sizes[1] == sizes[2] == sizes[3]


def test_a_moved_project_mends_itself_without_redoing_anything(project, tmp_path):
    project.build()
    project.folder = shutil.move(project.folder, tmp_path / "moved")
    assert project.build() == []
    assert amounts(project, "total") == [129]


def test_a_removed_section_takes_its_tables_and_files_along(project):
    project.build()
    project.configure("")
    project.build()
    assert project.query("show tables").name.tolist() == ["set_aside"]
    assert not (project.folder / "total.txt").exists()


def test_a_newer_format_is_refused(project):
    project.write(".adtarget/format_version", "99")
    with pytest.raises(UserError, match="Upgrade adtarget"):
        project.build()


def test_an_unknown_asset_suggests_the_nearest(project):
    with pytest.raises(UserError, match="Did you mean 'total'"):
        project.build("totl")
