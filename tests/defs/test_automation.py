import dagster as dg
import pytest

from adtarget_dagster.defs.automation import automation_definitions
from adtarget_dagster.defs.jobs import MAIN_JOB, asset_definitions
from adtarget_dagster.defs.liveness import alive, fail_killed_runs
from adtarget_dagster.errors import UserError
from tests.defs.logs import SETTINGS, day, write_log

AT_ONCE = "[automation]\nquiet_seconds = 0\nattempts = 2"


def definitions(project):
    return dg.Definitions.merge(asset_definitions(project.plan()), automation_definitions(project.plan()))


@pytest.fixture
def tick(project):
    """Evaluates a sensor as the daemon would, keeping its cursor."""
    instance, cursors = dg.DagsterInstance.ephemeral(), {}

    def tick(name="clicks_inputs"):
        loaded = definitions(project)
        context = dg.build_sensor_context(instance, cursors.get(name), sensor_name=name, definitions=loaded)
        result = loaded.resolve_sensor_def(name).evaluate_tick(context)
        cursors[name] = result.cursor
        return result.run_requests[0] if result.run_requests else result.skip_message

    return tick


def test_a_file_that_just_changed_is_left_alone(project, tick):
    project.configure(SETTINGS)
    write_log(project, 0)
    assert tick() == f"{day(0)}.csv may still be being copied."


def test_the_days_are_learnt_first_and_then_only_stale_ones_are_asked_for(project, tick):
    project.configure(SETTINGS + AT_ONCE)
    write_log(project, 0)
    project.build("statistical_features")
    write_log(project, 20)
    assert tick().asset_selection == [dg.AssetKey("log_files")]
    assert tick("report_inputs") == "Waiting for the clicks tables."
    project.build("log_files")
    request = tick()
    assert dg.AssetKey("statistical_features") in request.asset_selection
    assert request.tags["dagster/asset_partition_range_end"] == str(day(20))


def test_the_same_work_is_tried_a_bounded_number_of_times_until_a_file_changes(project, tick):
    project.configure(SETTINGS + AT_ONCE)
    project.write("logs/a.csv", "no,such,columns\n1,2,3")
    assert [type(tick()), type(tick())] == [dg.RunRequest, dg.RunRequest]
    with pytest.raises(UserError, match="log_files failed 2 times"):
        tick()
    write_log(project, 0, "a")
    assert isinstance(tick(), dg.RunRequest)


def test_the_schedule_asks_for_what_is_stale(project):
    project.configure(SETTINGS + AT_ONCE)
    write_log(project, 0)
    loaded = definitions(project)
    context = dg.build_schedule_context(repository_def=loaded.get_repository_def())
    [request] = loaded.resolve_schedule_def("daily_run").evaluate_tick(context).run_requests
    assert request.asset_selection == [dg.AssetKey("log_files")]


def test_the_partitions_are_the_days_of_the_logs_and_the_window_is_a_mapping(project):
    project.configure(SETTINGS)
    write_log(project, 0)
    write_log(project, 3)
    project.build("log_files")
    features = definitions(project).resolve_assets_def("statistical_features")
    assert features.partitions_def.get_partition_keys() == [str(day(number)) for number in range(4)]
    window = features.get_partition_mapping(dg.AssetKey("cleaned_logs"))
    assert (window.start_offset, window.end_offset) == (-7, 0)


def test_a_killed_run_is_marked_as_failed_and_a_live_one_is_not(project):
    project.configure(SETTINGS)
    opened, instance = project.plan().project, dg.DagsterInstance.ephemeral()
    job = definitions(project).resolve_job_def(MAIN_JOB)
    live, killed = (instance.create_run_for_job(job, status=dg.DagsterRunStatus.STARTED).run_id for _ in range(2))
    project.write(f".adtarget/runs/{killed}.started", "")
    with alive(opened, live):
        fail_killed_runs(opened, instance)
    assert [instance.get_run_by_id(run).is_failure for run in (live, killed)] == [False, True]
