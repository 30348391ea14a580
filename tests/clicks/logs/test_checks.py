from datetime import date

import pandas as pd
import pytest

from adtarget_dagster.clicks.logs.cache import LogFile
from adtarget_dagster.clicks.logs.checks import BLOCKING, check_logs
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.shards import Shard
from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.clicks import Clicks

WEEK = dict.fromkeys(range(1, 8), (1000, 50))


def failures(days, lost_rows=0):
    """The failed checks of a file that has these (impressions, clicks) on these days of March."""
    shards = [Shard(date(2026, 3, day), "", *volume, filled={}) for day, volume in days.items()]
    file = LogFile("", shards, rows_in=sum(shard.impressions for shard in shards) + lost_rows)
    checks = check_logs(LogLayout.of(Clicks(logs="logs")), {"log.csv": file}, {shard.day: [shard] for shard in shards})
    return {check.name: check.name in BLOCKING for check in checks if not check.passed}


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({8: (1400, 55)}, {}),
        ({9: (1000, 50)}, {"no_missing_day": False}),
        ({8: (4000, 200)}, {"steady_volume": False}),
        ({8: (2, 2)}, {"steady_volume": False}),
        ({8: (1000, 150)}, {"steady_click_rate": False}),
        ({8: (1000, 0)}, {"steady_click_rate": False}),
        ({8: (1000, 1000)}, {"steady_click_rate": False, "not_only_clicks": True}),
    ],
)
def test_odd_days_warn_and_wrong_days_block(more, expected):
    assert failures(WEEK | more) == expected


def test_lost_rows_block():
    assert failures(WEEK, lost_rows=1) == {"rows_reconcile": True}


def test_a_small_log_of_only_clicks_blocks():
    assert failures({1: (5, 5)}) == {"not_only_clicks": True}


def test_a_column_may_be_added_later(logs, make_log):
    logs.write("logs/1.csv", make_log([1, 2]).drop(columns="ad"))
    logs.write("logs/3.csv", pd.concat([make_log([1], rows=2, seed=1), make_log([3])]))
    logs.build("impressions")
    assert list(logs.query("select count(ad) as ads from impressions group by day order by day").ads) == [2, 0, 40]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda log: log.drop(columns="ad"), r"logs/2.csv has no column 'ad', which earlier logs have"),
        (lambda log: log.assign(ad=""), r"'ad' is blank in every row of 2026-03-02 \(logs/2.csv\)"),
    ],
)
def test_a_vanished_field_stops_the_run_and_leaves_the_warehouse(logs, make_log, spoil, message):
    logs.write("logs/1.csv", make_log([1], rows=100))
    logs.build("impressions")
    logs.write("logs/2.csv", spoil(make_log([2], rows=100)))
    with pytest.raises(UserError, match=message):
        logs.build("impressions")
    assert len(logs.query("from impressions")) == 100


def test_a_field_that_no_log_has_is_named(logs, make_log):
    logs.write("logs/1.csv", make_log([1]).drop(columns="age"))
    with pytest.raises(UserError, match="No log has a column 'age'"):
        logs.build("log_files")
