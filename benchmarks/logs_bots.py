"""Injects generated bots into a project's own impressions, and counts the bots found and the real users lost.

Run `adtarget run impressions` in the project first. Nothing in the project is changed.
"""

import argparse
from datetime import date, timedelta

import numpy as np
import pandas as pd

from adtarget_dagster.catalog import open_plan
from adtarget_dagster.clicks.logs.abnormal import click_curve, find_abnormal
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect

BOTS_OF_A_KIND = 100
WEEK = 7 * 86_400


def kinds(rate: float) -> dict[str, tuple[tuple[int, int], float, int]]:
    """Each kind's range of clicks, its click rate, and the seconds that it is active for."""

    def with_odds(times: float) -> float:
        return times * rate / (times * rate + 1 - rate)

    return {
        "farm: 100 to 1,000 clicks at 95%": ((100, 1000), 0.95, WEEK),
        "steady: 100 to 300 clicks at 5 times the odds": ((100, 300), with_odds(5), WEEK),
        "sly: 300 to 1,000 clicks at 3 times the odds": ((300, 1000), with_odds(3), WEEK),
        "spree: 60 to 150 clicks at 90%, in an hour": ((60, 150), 0.9, 3600),
        "hasty: 100 to 300 clicks at the ordinary rate, in 5 minutes": ((100, 300), rate, 300),
        "small: 20 to 60 clicks at 100%": ((20, 60), 1.0, WEEK),
    }


def generate(rate: float, last_day: date) -> pd.DataFrame:
    random, end, bots = np.random.default_rng(0), pd.Timestamp(last_day + timedelta(1)), []
    for kind, (clicks, bot_rate, seconds) in kinds(rate).items():
        for number in range(BOTS_OF_A_KIND):
            size = int(random.integers(*clicks) / bot_rate)
            times = end - pd.to_timedelta(random.integers(1, seconds, size), unit="s")
            clicked = (random.random(size) < bot_rate).astype(int)
            bots.append(pd.DataFrame({"user_id": f"{kind}/{number}", "clicked": clicked, "shown_at": times}))
    return pd.concat(bots)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project")
    plan, engine = open_plan(parser.parse_args().project), DuckDBEngine(connect())
    warehouse, days = plan.project.warehouse, plan.log_days()
    files = [file for each in warehouse.manifests("impressions").items() for file in warehouse.parquet(*each)]
    engine.attach("real", files, {})
    [(rate, users)] = engine.db.execute("select avg(clicked), count(distinct user_id) from real").fetchall()
    bots = generate(rate, days[-1])
    engine.register("bots", bots)

    def abnormal(day: date, with_bots: bool) -> set[str]:
        engine.db.execute(f"""
            create or replace temp table impressions as
            select *, minute(shown_at) as minute
            from (select user_id, clicked, shown_at from real union all from bots where {with_bots})
            where shown_at::date between date '{day}' - 6 and date '{day}'
        """)
        return {user for _, user, *_ in engine.fetch_rows(find_abnormal(engine, click_curve(engine), day))}

    found = abnormal(days[-1], with_bots=True)
    lost = found.difference(bots.user_id).union(*(abnormal(day, with_bots=False) for day in days))
    for kind in kinds(rate):
        print(f"{sum(user.startswith(kind) for user in found) / BOTS_OF_A_KIND:5.0%} found of {kind}")
    print(f"{len(lost):,} of {users:,} real users ({len(lost) / users:.3%}) were abnormal on any of {len(days)} days")


if __name__ == "__main__":
    main()
