"""What commands and sensors do around a fetch."""

import sqlite3
from contextlib import closing
from typing import get_args

import dagster as dg
import pandas as pd
import pytest

from adtarget_dagster import runner
from adtarget_dagster.cli.forget import forget
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.cells import read_cells
from adtarget_dagster.remote import people
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import Section
from tests.audiences.shop import email_hash, listed, open_shop, upload, user
from tests.defs.deployment import Deployment
from tests.servers import PASSWORD, free_port, postgres_url


@pytest.fixture
def shop(project, monkeypatch):
    """Gives a function that moves some of the shop's files into a database."""
    monkeypatch.setenv("SHOP_URL", "sqlite:///shop.db")

    def move(*names):
        settings = (open_shop(project).folder / "adtarget.toml").read_text()
        with closing(sqlite3.connect(project.folder / "shop.db")) as database:
            for name in names:
                pd.read_csv(project.folder / f"in/{name}.csv", dtype=str).to_sql(name, database, index=False)
                source = f'{{ database = "SHOP_URL", query = "select * from {name}" }}'
                settings = settings.replace(f'"in/{name}.csv"', source)
        project.configure(settings)

    return move


def cut_off(monkeypatch):
    monkeypatch.setenv("SHOP_URL", postgres_url(free_port()))


def test_unreachable_contacts_withdraw_nothing_add_nobody_and_delay_no_removal(project, shop, fetch, monkeypatch):
    shop("contacts")
    fetch()
    project.run("exports")
    upload(project)
    before = listed(project, "beans/meta.csv")
    cut_off(monkeypatch)
    with pytest.raises(UserError, match="`contacts` was not fetched"):
        runner.run(project.folder, ["exports"])
    assert listed(project, "beans/meta.csv") == before != set()

    project.write("in/opt_outs.csv", f"user_id\n{user(0)}\n")
    with pytest.raises(UserError, match="`contacts` was not fetched"):
        runner.run(project.folder, ["exports"])
    assert email_hash(0) in listed(project, "beans/remove/meta.csv")
    assert listed(project, "beans/meta.csv") == set()
    assert not project.files_holding(PASSWORD.encode())


def test_other_unreachable_inputs_serve_as_they_last_were(project, shop, fetch, monkeypatch):
    shop("follows")
    fetch()
    cut_off(monkeypatch)
    assert fetch()
    project.run("exports")
    assert email_hash(0) in listed(project, "beans/meta.csv")


def test_forget_reaches_the_copies_and_no_fetch_brings_the_person_back(project, shop, fetch, copies):
    def cells():
        return {cell.lower() for path in copies() for row in read_cells(path) for cell in row}

    shop("follows", "contacts", "identities")
    theirs = {user(0), "p0@example.com", "device-zero"}
    fetch()
    assert theirs <= cells()
    forget([user(0)], project.folder, rebuild=False)
    assert not theirs & cells()
    with closing(sqlite3.connect(project.folder / "shop.db")) as database, database:
        database.execute("update contacts set phone = null")
    assert (fetch(), theirs & cells(), user(1) in cells()) == ("", set(), True)


def test_every_input_says_which_of_its_columns_hold_people():
    def keys(kind):
        if isinstance(kind, type) and issubclass(kind, Section):
            for key, field in kind.model_fields.items():
                is_input = "Path" in str(field.annotation) and not any(keys(field.annotation))
                yield from [key] if is_input else keys(field.annotation)
        yield from (key for inner in get_args(kind) for key in keys(inner))

    assert set(keys(Settings)) - {*people.FIELDS, *people.LOGS} == {"file", "folder", "taxonomy", "report"}


def test_a_sensor_fetches_at_the_interval_and_so_does_a_run_by_hand(project, shop, copies, monkeypatch):
    shop("follows")
    with dg.instance_for_test() as instance:
        deployment = Deployment(project, instance)
        assert "to fetch `follows` for the first time" in deployment.tick("interests_inputs")
        assert isinstance(deployment.tick("remote_inputs"), dg.RunRequest)
        assert deployment.run("fetch_inputs").success
        assert (len(copies()), deployment.tick("remote_inputs")) == (1, "No fetch is due.")
        assert deployment.run(asset_selection=[dg.AssetKey("follows")]).success
        cut_off(monkeypatch)
        for failed in (deployment.run("fetch_inputs"), deployment.run(asset_selection=[dg.AssetKey("follows")])):
            said = str(instance.all_logs(failed.run_id))
            assert (failed.success, "was not fetched" in said, PASSWORD in said) == (False, True, False)
        assert deployment.run(asset_selection=[dg.AssetKey("identities")]).success
