import dagster as dg
import pytest
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill

from adtarget_dagster.defs.jobs import MAIN_JOB
from adtarget_dagster.defs.liveness import alive, fail_killed_runs
from adtarget_dagster.errors import UserError
from tests.defs.deployment import Deployment, definitions
from tests.defs.logs import SETTINGS, day, write_log

AT_ONCE = "[automation]\nquiet_seconds = 0\nattempts = 2"


@pytest.fixture
def tick(project):
    return Deployment(project, dg.DagsterInstance.ephemeral(), reloads=True).tick


def test_a_file_that_just_changed_is_left_alone(project, tick):
    project.configure(SETTINGS)
    write_log(project, 0)
    assert tick("clicks_inputs") == f"{day(0)}.csv may still be being copied."


def test_the_days_are_learnt_first_and_then_only_stale_ones_are_asked_for(project, tick):
    project.configure(SETTINGS + AT_ONCE)
    write_log(project, 0)
    project.build("statistical_features")
    write_log(project, 20)
    assert tick("clicks_inputs").asset_selection == [dg.AssetKey("log_files")]
    assert tick("report_inputs") == "Waiting for the clicks tables."
    project.build("log_files")
    request = tick("clicks_inputs")
    assert dg.AssetKey("statistical_features") in request.asset_selection
    assert request.tags["dagster/asset_partition_range_end"] == str(day(20))


def test_the_same_work_is_tried_a_bounded_number_of_times_until_a_file_changes(project, tick):
    project.configure(SETTINGS + AT_ONCE)
    project.write("logs/a.csv", "no,such,columns\n1,2,3")
    assert [type(tick("clicks_inputs")), type(tick("clicks_inputs"))] == [dg.RunRequest, dg.RunRequest]
    with pytest.raises(UserError, match="log_files failed 2 times"):
        tick("clicks_inputs")
    write_log(project, 0, "a")
    assert isinstance(tick("clicks_inputs"), dg.RunRequest)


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


def test_loading_builds_nothing_and_still_knows_the_days(project):
    project.configure(SETTINGS)
    write_log(project, 0)
    write_log(project, 2)
    project.write("logs/bad.csv", "no,such,columns\n1,2,3")
    days = definitions(project).resolve_assets_def("impressions").partitions_def
    assert days.get_partition_keys() == [str(day(number)) for number in range(3)]
    assert not list(project.folder.rglob("*.parquet"))


def test_files_are_observable_sources_and_checks_say_whether_they_block(project):
    project.configure(SETTINGS)
    write_log(project, 0)
    graph = definitions(project).resolve_asset_graph()
    [source] = graph.get(dg.AssetKey("log_files")).parent_keys
    assert (source.to_user_string(), graph.get(source).is_observable) == ("log_files_source", True)
    blocking = {key.name: graph.get(key).blocking for key in graph.get(dg.AssetKey("log_files")).check_keys}
    assert (blocking["not_only_clicks"], blocking["steady_volume"]) == (True, False)


def test_sensors_outlive_a_typo_in_the_settings(project, tick):
    project.configure(SETTINGS + AT_ONCE)
    write_log(project, 0)
    definitions(project)
    project.configure(SETTINGS + "[oops")
    assert "not valid TOML" in tick("clicks_inputs")
    with pytest.raises(UserError, match="not valid TOML"):
        tick("warehouse_status")
    project.configure(SETTINGS + AT_ONCE)
    assert isinstance(tick("clicks_inputs"), dg.RunRequest)


def test_sensors_leave_the_work_to_a_run_or_a_backfill_that_has_it(project):
    project.configure(SETTINGS + AT_ONCE)
    write_log(project, 0)
    deployment = Deployment(project, dg.DagsterInstance.ephemeral())
    run = deployment.instance.create_run_for_job(deployment.definitions.resolve_job_def(MAIN_JOB))
    assert deployment.tick("clicks_inputs") == "Waiting for a run to finish."
    deployment.instance.report_run_canceled(run)
    assert isinstance(deployment.tick("clicks_inputs"), dg.RunRequest)
    backfill = PartitionBackfill("all", BulkActionStatus.REQUESTED, from_failure=False, tags={}, backfill_timestamp=0.0)
    deployment.instance.add_backfill(backfill)
    assert deployment.tick("clicks_inputs") == "Waiting for a backfill to finish."
