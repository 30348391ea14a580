"""Once sensors have ticked, Dagster shows what the warehouse holds."""

import random
import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import date

import dagster as dg
import pytest

from adtarget_dagster import catalog, safeguard
from adtarget_dagster.build import Build
from adtarget_dagster.defs.automation import STATUS_SENSOR
from adtarget_dagster.defs.instance import dagster_home
from adtarget_dagster.defs.jobs import selection
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.manifest import Partition
from tests.build import toy
from tests.defs.deployment import Deployment
from tests.scratch import ScratchProject

SETTINGS = 'seed = {}\n[survey]\nresponses = "amounts.txt"\n[automation]\nquiet_seconds = 0\nattempts = 99\n'
DAYS = [f"2014-10-0{number}" for number in range(1, 5)]


class World:
    """The toy pipeline on a project's own instance, and what may happen to it."""

    def __init__(self, folder, seed=0):
        self.project, self.random = ScratchProject(folder, tables=toy.TABLES), random.Random(seed)
        self.amounts = dict.fromkeys(DAYS, 1)
        self.project.configure(SETTINGS.format(0))
        self.restore()
        self.project.build("log_files")
        self.restart()

    def restart(self):
        self.dagster = Deployment(self.project, dg.DagsterInstance.from_config(str(dagster_home(self.plan.project))))

    @property
    def plan(self):
        return self.project.plan()

    def restore(self):
        self._write(self.amounts)

    def edit_a_day(self):
        self.amounts[self.random.choice(DAYS)] = self.random.choice([2, 3, 200, 300])
        self.restore()

    def withdraw_a_day(self):
        self.amounts.pop(self.random.choice(DAYS[1:]), None)
        self.restore()

    def edit_a_setting(self):
        self.project.configure(SETTINGS.format(self.random.randrange(3)))

    def fail_a_check(self):
        self._write(self.amounts | {DAYS[0]: -1})
        self.materialize()

    def break_the_file(self):
        self.project.write("amounts.txt", "no amounts here")
        self.materialize()

    def restart_with_a_typo(self):
        settings = (self.project.folder / "adtarget.toml").read_text()
        self.project.configure(settings + "[oops")
        self.dagster = Deployment(self.project, self.dagster.instance)
        self.materialize()
        self.project.configure(settings)

    def materialize(self, *names, days=None):
        names = names or self.random.sample([table.name for table in toy.TABLES], 3)
        loaded = self.dagster.definitions.resolve_assets_def("capped").partitions_def.get_partition_keys()
        days = days or self.random.choices(loaded, k=2)
        return self.dagster.run(**selection([Partition(n, date.fromisoformat(day)) for n in names for day in days]))

    def let_the_sensor_work(self):
        while isinstance(request := self.dagster.tick("toy_inputs"), dg.RunRequest):
            self.dagster = Deployment(self.project, self.dagster.instance)  # a run's process loads anew
            if not self.dagster.run(asset_selection=request.asset_selection, tags=request.tags).success:
                break

    def build_without_dagster(self):
        with suppress(UserError, ValueError):
            self.project.build()

    def delete_a_table(self):
        shutil.rmtree(self.project.folder / ".adtarget/tables" / self.random.choice(toy.TABLES[1:]).name, True)

    def wipe_an_asset(self):
        self.dagster.instance.wipe_assets([dg.AssetKey(self.random.choice(toy.TABLES).name)])

    def shown(self):
        self.dagster.tick(STATUS_SENSOR)
        return self.dagster.shown()

    def _write(self, amounts):
        self.project.write("amounts.txt", "\n".join(f"{day} {amount}" for day, amount in amounts.items()))


EVENTS = [
    *(World.edit_a_day, World.withdraw_a_day, World.edit_a_setting, World.fail_a_check, World.break_the_file),
    *(World.restart, World.restart_with_a_typo, World.build_without_dagster, World.delete_a_table, World.wipe_an_asset),
    *(World.restore, World.materialize, World.let_the_sensor_work) * 2,
]


@pytest.fixture(autouse=True)
def toy_catalog(monkeypatch):
    monkeypatch.setattr(catalog, "TABLES", toy.TABLES)
    monkeypatch.setattr(safeguard, "TABLES", toy.TABLES)


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.let_the_sensor_work()
    return world


def assert_truthful(world):
    shown, checks, plan = world.shown(), world.dagster.checks(), world.plan
    outdated, stored = plan.outdated(), plan.project.warehouse.manifests()
    for (name, day), seen in shown.items():
        partition = Partition(name, day and date.fromisoformat(day))
        manifest = stored.get(partition)
        assert not seen.red or partition in outdated, partition
        if seen.red and day:
            continue  # the UI shows only the failure
        stale = partition in outdated and not (day and plan.is_current(partition))
        assert seen.status == ("STALE" if stale else "FRESH") or (seen.status == "MISSING" and not manifest), partition
        assert (seen.rows or 0) == (manifest.rows if manifest else 0), partition
        assert not manifest or name == "log_files" or seen.version == manifest.digest, partition
    for table in toy.TABLES:
        results = [check for each, manifest in stored.items() if each.table == table.name for check in manifest.checks]
        for name in {check.name for check in results}:
            if Partition("log_files") in outdated and table is toy.log_files:
                assert name in checks  # perhaps of a build that was refused
            else:
                assert checks[name] == all(check.passed for check in results if check.name == name), name
    if Partition("total") in stored:
        assert checks["files_in_place"] == (world.project.folder / "total.txt").exists()


@pytest.mark.parametrize("seed", range(2))
def test_after_any_events_dagster_shows_what_the_warehouse_holds(tmp_path, seed):
    world = World(tmp_path, seed)
    for event in world.random.sample(EVENTS, len(EVENTS)):
        print(event.__name__)
        event(world)
        assert_truthful(world)
        last = world.dagster.instance.event_log_storage.get_maximum_record_id()
        world.dagster.tick(STATUS_SENSOR)
        assert world.dagster.instance.event_log_storage.get_maximum_record_id() == last


def test_runs_leave_nothing_to_correct_and_an_unchanged_table_unsyncs_none(world):
    world.amounts[DAYS[0]] = 200
    world.restore()
    world.let_the_sensor_work()
    world.materialize("log_files", "capped", days=DAYS[-1:])
    assert {seen.status for (name, _), seen in world.dagster.shown().items() if name != "latest"} == {"FRESH"}
    assert world.dagster.checks()["under_cap"] is False  # of another day than was last materialised


def test_a_broken_file_is_red_until_it_is_restored(world):
    world.project.write("amounts.txt", f"{DAYS[0]} -1")
    world.let_the_sensor_work()
    shown = world.shown()
    assert (shown["log_files", None].red, shown["total", None].status) == (True, "STALE")
    assert world.dagster.checks() == {"positive": False, "several": False, "under_cap": True, "files_in_place": False}
    world.restore()
    assert world.shown()["log_files", None][:2] == ("FRESH", False)
    assert world.dagster.checks()["positive"]


def test_withdrawn_files_show_even_while_the_settings_have_a_typo(world):
    world.project.configure("[oops")
    (world.project.folder / "total.txt").unlink()
    with pytest.raises(UserError, match="not valid TOML"):
        world.shown()
    assert world.dagster.checks()["files_in_place"] is False


def test_a_source_observed_on_request_unsyncs_its_table_only_if_it_changed(world):
    def status_once_observed():
        assert world.dagster.run("__ASSET_JOB", asset_selection=[dg.AssetKey("log_files_source")]).success
        return world.dagster.shown()["log_files", None].status

    world.shown()
    assert status_once_observed() == "FRESH"
    world.edit_a_day()
    assert status_once_observed() == "STALE"


def test_groups_that_feed_each_other_take_turns(tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "TABLES", [*toy.TABLES[:2], replace(toy.recent, group="other"), *toy.TABLES[3:]])
    world = World(tmp_path)
    assert world.dagster.tick("other_inputs") == "Waiting for the toy tables."
    world.let_the_sensor_work()
    assert world.dagster.tick("toy_inputs") == "Waiting for the other tables."
    assert world.dagster.tick("other_inputs").asset_selection == [dg.AssetKey("recent")]


def test_run_config_forces_a_rebuild_within_other_limits(world, monkeypatch):
    def store(build, rows):
        threads.append((build.compute.threads, *build.fetch_one("select current_setting('threads')")))
        return original(build, rows)

    threads, original, before = [], Build.store, world.project.outcome("total").version
    monkeypatch.setattr(Build, "store", store)
    config = {
        "ops": {"total": {"config": {"force": True}}},
        "resources": {"duckdb": {"config": {"database": ":memory:", "connection_config": {"threads": 3}}}},
    }
    assert world.dagster.run(config=config, asset_selection=[dg.AssetKey("total")]).success
    assert world.project.outcome("total").version != before
    assert threads == [(3, 3)]
