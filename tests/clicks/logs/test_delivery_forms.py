"""Logs as ad servers and data lakes deliver them."""

import tomllib

import pandas as pd
import pytest

from adtarget_dagster import api
from adtarget_dagster.cli.init import init
from adtarget_dagster.cli.score import score
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from tests.clicks.logs.stored import days_built, impressions

APART = 'click_logs = "clicks/*.csv"\nkey = "request"\n'


@pytest.fixture
def log(logs, make_log):
    """Two days whose impressions have no label. The first day's clicks have arrived."""
    rows = make_log([1, 2], rows=60).assign(request=range(120))
    logs.configure_logs(APART)
    for day in (1, 2):
        logs.write(f"logs/{day}.csv", rows[rows.timestamp.dt.day == day].drop(columns="click"))
    logs.write("clicks/1.csv", clicks_of(rows[:60]))
    return rows


def clicks_of(rows):
    return rows[rows.click == 1][["timestamp", "request"]]


def labels(project):
    return list(impressions(project).click)


def test_a_day_waits_for_its_clicks_and_a_late_click_redoes_only_its_day(logs, log):
    assert days_built(logs) == [1]
    assert "until their clicks arrive: 1, such as 2026-03-02" in logs.outcome("log_files").summary
    logs.write("clicks/2.csv", clicks_of(log[60:]).astype({"request": float}))
    assert days_built(logs) == [2]
    assert labels(logs) == list(log.click)
    late = log.click.idxmin()
    logs.write("clicks/3.csv", f"request\n{late}\n{late}\nunknown\n")
    assert days_built(logs) == [1]
    assert labels(logs) == list(log.click | (log.index == late))


def test_an_archived_day_keeps_its_clicks_and_takes_late_ones(logs, log):
    logs.configure_logs(APART + "archived_before = 2100-01-01")
    logs.write("clicks/2.csv", clicks_of(log[60:]))
    logs.build("impressions")
    for name in ("clicks/1.csv", "clicks/2.csv", "logs/1.csv"):
        (logs.folder / name).unlink()
    assert days_built(logs) == []
    late = log.click.idxmin()
    logs.write("clicks/3.csv", f"timestamp,request\n2026-03-09 10:00,{late}\n")
    Project(logs.folder).erased.add(["nobody"])
    logs.build("impressions")
    assert labels(logs) == list(log.click | (log.index == late))


def test_a_key_may_have_several_columns_and_scoring_needs_none(logs, log):
    logs.configure_logs('click_logs = "clicks/*.csv"\nkey = ["device", "timestamp"]')
    logs.write("clicks/1.csv", log[log.click == 1][["device", "timestamp"]])
    logs.build("ctr_model")
    assert labels(logs) == list(log.click)
    assert api.score(log.drop(columns="request"), project=logs.folder).p_click.notna().all()


@pytest.mark.parametrize(
    ("settings", "clicks", "message"),
    [
        ('click_logs = "clicks/*.csv"', "request\n1\n", "click_logs needs"),
        (APART, "request\nother\n", "No click in clicks/1.csv matches"),
        (APART, "id\n1\n", "no column 'request'"),
        (APART.replace("request", "ad"), "ad\n7\n", "does not tell impressions apart"),
        (APART.replace("clicks/", "klicks/"), "", r"No file matches klicks/\*.csv"),
        (APART.replace("clicks/", "*/"), "", "matches both"),
    ],
)
def test_mistakes_with_click_files_are_named(logs, log, settings, clicks, message):
    logs.configure_logs(settings)
    logs.write("clicks/1.csv", clicks)
    with pytest.raises(UserError, match=message):
        logs.build("log_files")


def test_init_joins_ad_managers_files(project, make_log):
    log = make_log([1]).assign(Time=lambda rows: rows.timestamp.dt.strftime("%Y-%m-%d-%H:%M:%S"), KeyPart=range(40))
    rows = log[["Time", "KeyPart", "ad"]]
    project.write("NetworkImpressions_1_20260301_00.csv", rows.to_csv(index=False, sep="^"))
    project.write("NetworkClicks_1_20260301_00.csv", rows[log.click == 1].to_csv(index=False, sep="^"))
    init(project=project.folder)
    clicks = tomllib.loads(project.toml)["clicks"]
    assert (clicks["key"], clicks["ad_fields"], clicks["context_fields"]) == ("KeyPart", ["ad"], [])
    project.build("impressions")
    assert labels(project) == list(log.click)


def test_folders_give_columns_even_to_files_that_are_alike(project, make_log):
    for folder in ("ios", "smart%20tv", "__HIVE_DEFAULT_PARTITION__"):
        project.write(f"logs/dt=2026-03-01/OS={folder}/part-0.csv", make_log([1]))
    init(project=project.folder)
    project.build("impressions")
    assert impressions(project).OS.fillna("").value_counts().to_dict() == {"ios": 40, "smart tv": 40, "": 40}


def test_nested_fields_are_scored_and_come_back_nested(project, make_log):
    log = make_log([1], rows=100)
    nested = log[["timestamp", "click"]].assign(ad=[{"id": ad} for ad in log.ad])
    nested.to_parquet(project.folder / "log.parquet")
    project.configure('[clicks]\nlogs = "log.parquet"\nad_fields = ["ad.id"]')
    project.build("ctr_model")
    assert list(impressions(project)["ad.id"]) == list(log.ad)
    score(project.folder / "log.parquet", project.folder / "out.parquet", project=project.folder)
    assert pd.read_parquet(project.folder / "out.parquet").ad.equals(nested.ad)


def test_a_late_click_does_not_pass_for_the_clicks_of_its_day(logs, make_log):
    log = make_log([1, 2, 3], rows=100).assign(request=range(300))
    logs.configure_logs(APART)
    logs.write("logs/all.csv", log.drop(columns="click"))
    logs.write("clicks/1.csv", clicks_of(log[:100]))
    logs.write("clicks/3.csv", pd.concat([clicks_of(log[100:200])[-1:], clicks_of(log[200:])]))
    assert days_built(logs) == [1, 3]


def test_init_finds_a_date_and_a_label_that_only_folders_give(project, make_log):
    log = make_log([1, 2])
    rows = log.assign(dt=log.timestamp.dt.date, hour=7).drop(columns="timestamp")
    rows.to_parquet(project.folder / "events", partition_cols=["dt", "hour", "click"])
    init(project=project.folder)
    project.build("impressions")
    assert list(impressions(project).groupby("day").click.sum()) == list(rows.groupby("dt").click.sum())


def test_init_finds_a_nested_time_and_label(project, make_log):
    log = make_log([1])
    events = [{"ts": 1_772_323_200 + second, "clicked": bool(click)} for second, click in enumerate(log.click)]
    log[["ad"]].assign(event=events).to_json(project.folder / "events.jsonl", orient="records", lines=True)
    init(project=project.folder)
    project.build("impressions")
    assert list(impressions(project)["event.clicked"]) == list(log.click)
