from datetime import date

import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.clicks.logs.abnormal import click_curve, find_abnormal
from adtarget_dagster.clicks.logs.power_law import click_cut, fit
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect

WEEK = 7 * 86_400
LAW = {clicks: users for clicks in range(1, 101) if (users := round(100_000 * clicks**-2.5))}


def visits(user, impressions, rate, seconds=WEEK):
    clicked = np.arange(impressions) < impressions * rate
    return pd.DataFrame(
        {"user_id": user, "clicked": clicked.astype(int), "second": np.linspace(0, seconds, impressions)}
    )


def crowd():
    """Users of very unequal activity, who click at 10%."""
    random = np.random.default_rng(0)
    users = np.repeat(np.arange(3000), random.lognormal(2, 1, 3000).astype(int)).astype(str)
    clicked, seconds = (random.random(len(users)) < 0.1).astype(int), random.uniform(0, WEEK, len(users))
    return pd.DataFrame({"user_id": users, "clicked": clicked, "second": seconds})


def abnormal(*parts, threshold=None, resolution="s", zone="0min"):
    log = pd.concat([crowd(), *parts])
    times = (pd.Timestamp("2026-03-01") + pd.to_timedelta(log.second, unit="s")).dt.floor(resolution)
    times += pd.Timedelta(zone)
    engine = DuckDBEngine(connect())
    engine.register("impressions", log.assign(shown_at=times, minute=times.dt.minute))
    found = engine.fetch_rows(find_abnormal(engine, click_curve(engine, threshold), date(2026, 3, 7)))
    return {user: reason for _, user, reason, *_ in found}


def test_an_exact_power_law_breaks_where_it_expects_one_user():
    law = fit(LAW)
    assert law.exponent == pytest.approx(2.5, abs=0.15)
    assert click_cut(LAW, law) == pytest.approx(100, abs=8)


def test_a_crowd_of_bots_does_not_move_the_break():
    with_bots = LAW | dict.fromkeys(range(110, 400), 8)
    assert click_cut(with_bots, fit(with_bots)) == pytest.approx(100, abs=10)


@pytest.mark.parametrize(("curve", "cut"), [({}, 5), ({1: 3}, 5), (dict.fromkeys(range(101, 201), 1), 325)])
def test_without_a_law_the_cut_is_beyond_the_usual_spread(curve, cut):
    assert fit(curve) is None
    assert click_cut(curve, None) == cut


def test_bots_go_with_their_reasons():
    found = abnormal(visits("eager", 100, 0.9), visits("sly", 800, 0.3), visits("hasty", 600, 0.1, seconds=900))
    assert found.keys() == {"eager", "sly", "hasty"}
    assert found["eager"].startswith("90 clicks") and "in 100 impressions" in found["eager"]
    assert "in bursts" in found["hasty"]


def test_placeholders_and_heavy_ordinary_users_stay():
    shared, zeroed = visits("a99f214a", 100_000, 0.25), visits("00000000-0000-0000", 500, 0.5)
    assert not abnormal(shared, zeroed, visits(None, 500, 0.5), visits("reader", 3000, 0.13))


@pytest.mark.parametrize("zone", ["0min", "330min"])
def test_times_given_to_the_hour_make_no_bursts(zone):
    assert not abnormal(visits("reader", 1000, 0.1, seconds=86_400), resolution="h", zone=zone)


def test_a_threshold_replaces_the_break():
    assert abnormal(visits("few", 8, 1), visits("more", 12, 1), threshold=10).keys() == {"more"}


def test_a_bot_is_removed_from_the_day_it_shows_itself(logs, make_log):
    bot = make_log([2], rows=60, seed=1).assign(device="bot", click=1)
    before, after = (make_log([day], rows=3, seed=1).assign(device="bot") for day in (1, 10))
    logs.write("logs/all.csv", pd.concat([make_log([1, 2, 8, 10]), before, bot, after]))
    logs.build("cleaned_logs")
    assert list(logs.query("from abnormal_users order by day").day.dt.day) == [2, 8]
    assert set(logs.query("from cleaned_logs where device = 'bot'").day.dt.day) == {1, 10}


def test_the_samples_bots_are_found(sample):
    assert set(sample.query("from abnormal_users").user_id) == set(sample.world.bots)
    volumes = sample.query("from traffic_quality").set_index("users")
    assert volumes.impressions["normal"] + volumes.impressions["abnormal"] == volumes.impressions["all"]
    assert volumes.ctr["abnormal"] > 0.8 > 0.3 > volumes.ctr["all"] > volumes.ctr["normal"]
    assert sample.outcome("traffic_quality").plots
