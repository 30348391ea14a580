"""The sample's ad impressions."""

from datetime import date

import numpy as np
import pandas as pd
from numpy.random import Generator

from adtarget_dagster.sample import market

FIRST_DAY = date(2026, 3, 1)
DAYS = 16
HUMAN_ROWS = 60_000
BOTS = 5
BOT_ROWS = 500
BOT_CLICK_RATE = 0.9
PLACEHOLDER_DEVICE = "00000000-0000-0000-0000-000000000000"  # what a phone sends when not tracked
PLACEHOLDER_SHARE = 0.1


def draw_impressions(rng: Generator, people: pd.DataFrame, bots: pd.Index) -> pd.DataFrame:
    """Show people ads. They click about 1 in 20: more on their own topic, in the evening and on iOS.

    `bots` indexes the people whose device clicks nearly everything. `p_true` is each row's real chance.
    """
    activity = rng.lognormal(0, 0.7, len(people))
    activity[bots] = 0
    humans = rng.choice(len(people), HUMAN_ROWS, p=activity / activity.sum())
    person = np.r_[humans, rng.choice(bots, BOT_ROWS)]
    count = len(person)
    is_bot = np.arange(count) >= HUMAN_ROWS
    rows = people.iloc[person].reset_index(drop=True)

    ads = _list_ads().sample(count, replace=True, random_state=rng).reset_index(drop=True)
    hour = rng.triangular(0, 20, 24, count).astype(int)
    seconds = rng.integers(DAYS, size=count) * 86_400 + hour * 3600 + rng.integers(3600, size=count)
    log_odds = (
        -3.9
        + 1.6 * (rows.topic == ads.topic)
        + 0.5 * (hour >= 18)
        + 0.3 * (rows.os == "ios")
        + 0.5 * ((rows.gender == "female") & (ads.topic == "skincare"))
        + ads.appeal
        + rng.normal(0, 0.4, len(people))[person]
    )
    chance = np.where(is_bot, BOT_CLICK_RATE, 1 / (1 + np.exp(-log_odds)))
    untracked = ~is_bot & (rng.random(count) < PLACEHOLDER_SHARE)
    log = pd.DataFrame(
        {
            "timestamp": pd.Timestamp(FIRST_DAY) + pd.to_timedelta(seconds, unit="s"),
            "device": rows.device.mask(untracked, PLACEHOLDER_DEVICE),
            "gender": rows.gender,
            "age": rows.age_group,
            "os": rows.os,
            "adid": ads.adid,
            "keyword": ads.keyword,
            "click": (rng.random(count) < chance).astype(int),
            "p_true": chance,
        }
    )
    return log.sort_values("timestamp", kind="stable", ignore_index=True)


def _list_ads() -> pd.DataFrame:
    rows = []
    for name, topic in market.TOPICS.items():
        rows.append((f"{name}-video", name, ",".join(topic.keywords[:2]), 0.3))
        rows.append((f"{name}-banner", name, ",".join(topic.keywords[1:]), -0.3))
    return pd.DataFrame(rows, columns=["adid", "topic", "keyword", "appeal"])
