"""The cutoffs at which customers' histories are summed up, and the sums themselves."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.customers import HALF_LIVES
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.engine import Engine, fetch_value
from adtarget_dagster.warehouse.sql import Query, query

MAX_CUTOFFS = 17
SAMPLED_CUSTOMERS = 12_000
"""The models learn from about this many customers at each earlier cutoff."""

_OUTLIER_SHARE = 0.005
_OUTLIER_GAP_DAYS = 60


def store_windows(build: Build, as_of: date | None, horizon: int) -> Outcome:
    rows = [row for row in build.engine.fetch_rows(query("customers/buying_days")) if not as_of or row[0] < as_of]
    if not rows:
        raise UserError(f"No known customer bought anything before {as_of}. Correct or remove as_of under [orders].")
    days, lines, basket_lines = zip(*rows, strict=True)
    first, last = trading_span(days, lines)
    start = as_of or last + timedelta(days=1)
    build.store(_window_query(build.engine, first, start, horizon, has_baskets=any(basket_lines)))
    longest_pause = max(((later - day).days for day, later in pairwise(days) if first <= day < last), default=0)
    problem = ""
    if days[-1] >= start:
        problem = f"The forecasts ignore a few orders dated long after the rest, up to {days[-1]}. Correct their dates."
    elif (start - last).days > max(7, 2 * longest_pause):
        problem = f"The orders end on {last}, long before as_of, so everyone seems to have left. Export the rest."
    return Outcome(
        summary=f"Histories from {first} to {last}.",
        checks=[Check("dates_plausible", not problem, problem)],
    )


def read_windows(db: DuckDBPyConnection, days_back: int) -> pd.DataFrame:
    """The customers at one cutoff, in the order of their ids."""
    rows = db.sql(f"select * exclude (as_of) from customer_windows where days_back = {days_back} order by user_id")
    return rows.to_arrow_table().to_pandas()


def read_cutoffs(db: DuckDBPyConnection) -> list[int]:
    """How many days before as_of each earlier cutoff lies, the latest first."""
    rows = db.execute("select distinct days_back from customer_windows where days_back > 0 order by days_back")
    return [days for (days,) in rows.fetchall()]


def read_as_of(db: DuckDBPyConnection) -> date:
    return fetch_value(db, "select as_of from customer_windows limit 1")


def trading_span(days: Sequence[date], lines: Sequence[int]) -> tuple[date, date]:
    """The first and last day of trade, without a few lines that lie far from the rest, as a mistyped year does."""
    share = np.cumsum(lines) / np.sum(lines)
    gaps = np.diff([day.toordinal() for day in days])
    early, late = share[:-1] < _OUTLIER_SHARE, share[:-1] > 1 - _OUTLIER_SHARE
    is_far = gaps > max(_OUTLIER_GAP_DAYS, 3 * gaps[~early & ~late].max(initial=0))
    first = max(np.flatnonzero(is_far & early).tolist(), default=-1) + 1
    return days[first], days[min(np.flatnonzero(is_far & late).tolist(), default=-1)]


def earlier_cutoffs(history_days: int, horizon: int) -> list[int]:
    """How many days before as_of each cutoff lies. Each has a whole horizon after it, and some history before it."""
    furthest = history_days - max(7, horizon // 4)
    steps_per_horizon = next((steps for steps in (1, 2) if steps * furthest >= 6 * horizon), 4)
    days_back = sorted({horizon + horizon * step // steps_per_horizon for step in range(MAX_CUTOFFS)})
    return [days for days in days_back if days <= furthest]


def _window_query(engine: Engine, first: date, as_of: date, horizon: int, *, has_baskets: bool) -> Query:
    engine.stage("customer_days", query("customers/customer_days", as_of=as_of, has_baskets=has_baskets))
    engine.stage("further_orders", query("customers/further_orders", as_of=as_of))
    engine.stage("earlier_customers", query("customers/earlier_customers", horizon=horizon))
    [(customers,)] = engine.fetch_rows(Query("count", "select count(*) from earlier_customers"))
    share = SAMPLED_CUSTOMERS / max(customers, 1)
    return query(
        "customers/customer_windows",
        as_of=as_of,
        days_back=earlier_cutoffs((as_of - first).days, horizon),
        horizon=horizon,
        half_lives=HALF_LIVES,
        sample_below=f"{int(share * 16**8):08x}" if share < 1 else "g",  # compared with hexadecimal digests
    )
