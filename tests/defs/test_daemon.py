"""Dagster's real daemon and command line, on a project's own instance."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from itertools import pairwise

import dagster as dg
import pytest

from adtarget_dagster.defs.instance import dagster_home
from adtarget_dagster.defs.jobs import MAIN_JOB
from tests.defs.logs import FEATURES, SETTINGS, clean_run, day, versions, write_log
from tests.scratch import program

pytestmark = pytest.mark.daemon

LOCATION = ["--module-name", "adtarget_dagster.definitions"]
PATIENCE_SECONDS = 900


def environment(project):
    home = dagster_home(project.plan().project)
    return os.environ | {"DAGSTER_HOME": str(home), "ADTARGET_PROJECT": str(project.folder)}


def dagster(project, *words):
    command = [program("dagster"), *words, *LOCATION]
    done = subprocess.run(command, env=environment(project), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]


@contextmanager
def daemon(project):
    command, variables = [program("dagster-daemon"), "run", *LOCATION], environment(project)
    with (
        dg.DagsterInstance.from_config(variables["DAGSTER_HOME"]) as instance,
        (project.folder / "daemon.log").open("w") as log,
    ):
        process = subprocess.Popen(command, env=variables, stdout=log, stderr=log, start_new_session=True)
        try:
            yield instance
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def wait_until(instance, condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (condition() and all(run.is_finished for run in instance.get_runs())):
        assert not [run for run in instance.get_runs() if run.is_failure]
        assert time.monotonic() < deadline
        time.sleep(1)
    assert all(run.is_success for run in instance.get_runs())


def test_sensors_refresh_just_the_days_that_a_new_or_late_file_touches(project, tmp_path_factory):
    project.configure(SETTINGS + "[clicks.model]\nwindows = 1\n[automation]\npoll_seconds = 5\nquiet_seconds = 1")
    for number in (0, 1, 2, 10):
        write_log(project, number)
    project.build()

    def days_refreshed_by(number, name):
        before = versions(project)
        write_log(project, number, name, seed=1)
        wait_until(instance, lambda: not project.plan().outdated(["statistical_features"]))
        return {each for each, version in versions(project).items() if before.get(each) != version}

    with daemon(project) as instance:
        wait_until(instance, lambda: instance.all_instigator_state())  # so the days below are beyond those loaded
        assert days_refreshed_by(11, "new") == {day(11)}
        assert days_refreshed_by(1, "late") == {day(1), day(2)}
        assert days_refreshed_by(-20, "early") == {day(-20)}
        assert str(day(11)) in instance.get_materialized_partitions(dg.AssetKey("statistical_features"))
    assert project.query(FEATURES).equals(clean_run(project, tmp_path_factory.mktemp("clean")))


def test_a_job_backfill_of_14_days_in_parallel_runs_matches_a_clean_run(project, tmp_path_factory):
    project.configure(SETTINGS + "[clicks.model]\nwindows = 1\n[automation]\nenabled = false")
    for number in range(14):
        write_log(project, number)
    with daemon(project) as instance:
        dagster(project, "job", "backfill", "--job", MAIN_JOB, "--all", "--noprompt")
        wait_until(instance, lambda: len(instance.get_runs()) == 14)
        runs = sorted(instance.get_run_records(), key=lambda run: run.start_time)
    assert any(later.start_time < earlier.end_time for earlier, later in pairwise(runs))
    assert project.query(FEATURES).equals(clean_run(project, tmp_path_factory.mktemp("clean")))


def test_a_partition_range_builds_its_days_and_their_windows(project):
    project.configure(SETTINGS)
    for number in (0, 1, 2, 4, 5):
        write_log(project, number)
    days = f"{day(2)}...{day(4)}"
    dagster(project, "asset", "materialize", "--select", "statistical_features", "--partition-range", days)
    assert list(versions(project)) == [day(2), day(4)]
    assert list(versions(project, "cleaned_logs")) == [day(0), day(1), day(2), day(4)]
