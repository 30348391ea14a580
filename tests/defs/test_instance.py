import dagster as dg
import pytest

from adtarget_dagster import api
from adtarget_dagster.defs.instance import dagster_home
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from tests.scratch import ScratchProject


def fill(project):
    project.configure('[social]\nprofiles = "profiles.csv"\n')
    project.write("profiles.csv", "user_id,text\nann,coffee\n")


def history(folder):
    return dg.DagsterInstance.from_config(str(dagster_home(Project(folder))))


def test_a_folder_with_any_name_keeps_its_history_and_has_no_telemetry(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    project = ScratchProject(tmp_path / "what now? [2026] My%20Ads")
    fill(project)
    api.run("profiles", project=project.folder)
    assert api.connect(project.folder).sql("select user_id from profiles").fetchall() == [("ann",)]
    assert not history(project.folder).telemetry_enabled
    assert history(project.folder.rename(tmp_path / "plain")).get_runs_count() == 1


@pytest.mark.parametrize("file", ["history/runs.db", "history/runs/index.db"])
def test_a_damaged_history_starts_again(project, file):
    fill(project)
    api.run("profiles", project=project.folder)
    before = project.outcome("profiles").version
    project.write(f".adtarget/dagster/{file}", "damage" * 1000)
    api.run("profiles", project=project.folder, force=True)
    assert project.outcome("profiles").version != before
    assert [run.is_success for run in history(project.folder).get_runs()] == [True]


@pytest.mark.parametrize(
    ("file", "message"), [("history/runs.db/in the way", "history.*cannot be used"), ("dagster.yaml", "Correct it")]
)
def test_a_history_that_cannot_be_opened_gets_a_clear_message(project, file, message):
    fill(project)
    project.write(f".adtarget/dagster/{file}", "{[")
    with pytest.raises(UserError, match=message):
        api.run("profiles", project=project.folder)
