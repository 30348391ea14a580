"""The installed command, as users call it."""

import subprocess
import sys

import dagster as dg
import pandas as pd
import pytest

from adtarget_dagster import api
from adtarget_dagster.build.refresh import Watcher
from adtarget_dagster.defs.instance import dagster_home
from adtarget_dagster.errors import UserError
from adtarget_dagster.sample.placing import place_sample
from tests.defs.logs import SETTINGS, day, write_log

PROFILES = '[social]\nprofiles = "profiles.csv"\n'


def history(project):
    return dg.DagsterInstance.from_config(str(dagster_home(project.plan().project)))


def test_a_run_is_in_dagsters_history_with_each_days_own_row_count(project):
    project.configure(SETTINGS)
    write_log(project, 0)
    write_log(project, 1)
    write_log(project, 1, "more", seed=1)
    done = project.command("run", "cleaned_logs")
    assert done.returncode == 0, done.stderr
    assert "DEBUG" not in done.stdout + done.stderr
    with history(project) as instance:
        events = instance.fetch_materializations(dg.AssetKey("cleaned_logs"), limit=9).records
        counts = {
            e.partition_key: e.asset_materialization.metadata["dagster/partition_row_count"].value for e in events
        }
        assert not instance.telemetry_enabled
    assert counts == {str(day(0)): 200, str(day(1)): 400}
    assert "Nothing was stale." in project.command("run", "cleaned_logs").stdout


def test_a_bad_file_gets_a_short_message_and_its_cells_stay_out_of_dagster(project):
    project.configure(SETTINGS)
    project.write("logs/bad.csv", "timestamp,device,ad,click\n" + "2014-10-01 10:00,device-7,1,ann@example.com\n" * 50)
    done = project.command("run")
    assert done.returncode == 1
    assert "bad.csv" in done.stderr
    assert "Traceback" not in done.stderr
    assert project.files_holding(b"bad.csv", inside=".adtarget/dagster")
    assert not project.files_holding(b"ann@example.com", inside=".adtarget/dagster")


def test_a_file_that_changes_during_a_run_is_read_again(project):
    class Meddler(Watcher):
        def done(self, part, *, built):
            project.write("profiles.csv", "user_id,text\nann,coffee\nbo,tea\n")

    project.configure(PROFILES)
    project.write("profiles.csv", "user_id,text\nann,coffee\n")
    api.runner.run(project.folder, ["profiles"], Meddler())
    assert api.connect(project.folder).sql("select count(*) from profiles").fetchall() == [(2,)]


def test_sql_prints_writes_and_explains(project):
    project.configure(PROFILES)
    project.write("profiles.csv", "user_id,text\n007,=coffee\n")
    assert "adtarget run" in project.command("sql", "from profiles").stderr
    project.build("profiles")
    assert "007" in project.command("sql", "from profiles").stdout
    project.command("sql", "select user_id, text from profiles", "--out", "out.csv")
    assert (project.folder / "out.csv").read_text("utf-8-sig").splitlines() == ["user_id,text", "007,'=coffee"]
    project.command("sql", "from profiles;", "--out", "out.parquet")
    assert pd.read_parquet(project.folder / "out.parquet").text.tolist() == ["=coffee"]
    mistaken = project.command("sql", "from profile")
    assert (mistaken.returncode, "profiles" in mistaken.stderr, "Traceback" in mistaken.stderr) == (1, True, False)


def test_the_demo_leaves_a_users_own_project_alone(project):
    project.configure(PROFILES)
    with pytest.raises(UserError, match="files of your own"):
        place_sample(project.folder)


def test_asking_what_is_stale_loads_no_heavy_library():
    code = "import sys, adtarget_dagster.cli.main, adtarget_dagster.runner; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"dagster", "duckdb", "pandas", "numpy", "pyarrow", "matplotlib"} & set(loaded)
