import shutil
import stat

import pytest

from adtarget_dagster import api
from adtarget_dagster.errors import UserError
from adtarget_dagster.safeguard import safeguard
from tests.audiences.shop import CAMPAIGN, INTERESTS, email_hash, listed, open_shop


def test_a_typo_withdraws_the_lists_and_marks_the_report_until_it_is_undone(project):
    open_shop(project).run()
    settings, report = project.folder / "adtarget.toml", project.folder / "report.html"
    valid = settings.read_text()
    assert "out of date" not in report.read_text()

    settings.write_text(valid + "[oops")
    with pytest.raises(UserError, match="not valid TOML") as raised:
        api.run(project=project.folder)
    assert "withdrawn" in raised.value.__notes__[0]
    assert not list(project.folder.glob("exports/**/*.*"))
    safeguard(project.folder)
    assert report.read_text().count("out of date") == 1

    settings.write_text(valid)
    project.run()
    assert len(listed(project, "beans/x.csv")) == 10
    assert "out of date" not in report.read_text()


def test_with_no_audience_section_everyone_is_removed_and_the_removal_lists_last(project):
    open_shop(project).run("exports")
    project.configure(INTERESTS + CAMPAIGN)
    for _ in range(2):
        project.run("audiences")
        assert not listed(project, "beans/x.csv")
        assert listed(project, "beans/remove/x.csv") == set(map(email_hash, range(10)))
        shutil.rmtree(project.folder / "exports")


def test_damaged_tables_and_caches_are_rebuilt(project):
    open_shop(project).run("exports")
    state = project.folder / ".adtarget"
    for file in [*state.glob("tables/contacts/*/*/*"), *state.glob("tables/members/*/*.json"), *state.glob("*.json")]:
        file.write_text("")
    (state / "format_version").write_text("")
    (project.folder / "warehouse.duckdb").write_text("")
    [follows] = state.glob("tables/follows/*/*/*.parquet")
    follows.write_bytes(bytes(follows.stat().st_size))  # its size does not show the damage
    project.run("exports")
    assert listed(project, "beans/x.csv") == set(map(email_hash, range(10)))
    assert project.query("select distinct user_id from follows").shape[0] == 40


def test_damage_is_noticed_in_a_file_that_was_restored_with_its_old_time(project):
    open_shop(project).run("follows")
    [follows] = project.folder.glob(".adtarget/tables/follows/*/*/*.parquet")
    (backup := project.folder / "backup").write_bytes(bytes(follows.stat().st_size))
    shutil.copystat(follows, backup)
    backup.replace(follows)
    project.run("follows")
    assert project.query("select distinct user_id from follows").shape[0] == 40


def test_personal_data_is_closed_to_other_users(project):
    open_shop(project).run("exports")
    state = project.folder / ".adtarget"
    for path in [state, *state.rglob("*.parquet"), *project.folder.glob("exports/**/*.csv")]:
        assert not path.stat().st_mode & stat.S_IRWXO, path
