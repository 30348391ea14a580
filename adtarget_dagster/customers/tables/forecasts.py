"""Each customer's history and forecasts."""

from datetime import date

from adtarget_dagster.build import Build, Column, Outcome, required, table
from adtarget_dagster.customers import HALF_LIVES

CUSTOMER_COLUMNS = [
    Column("first_order", "DATE", "The day of their first order."),
    Column("last_order", "DATE", "The day of their last order before `as_of`."),
    Column("days_since_order", "INTEGER", "The days from then to `as_of`."),
    Column("orders", "BIGINT", "Their orders so far."),
    Column("spend", "DOUBLE", "What they have paid, less refunds. NULL if their orders have no amounts."),
    Column("segment", "VARCHAR", "new, one-time, occasional, loyal, slipping away or lapsed."),
    Column("p_purchase", "DOUBLE", "Their chance of ordering within the horizon."),
    Column("expected_orders", "DOUBLE", "The orders to expect of them within it."),
    Column("expected_spend", "DOUBLE", "The spend to expect of them within it. NULL if the orders have no amounts."),
]
_COUNTS = ("visits", "orders", "lines", "priced_visits", "refund_days", "age", "idle", "seasonal_visits", "next_orders")


@table(
    when=lambda s: s.orders,
    inputs=["order_lines"],
    settings=lambda s: (required(s.orders).as_of, required(s.orders).horizon_days),
    columns=[
        Column("as_of", "DATE"),
        Column("days_back", "INTEGER"),
        Column("user_id", "VARCHAR"),
        *(Column(name, "INTEGER") for name in _COUNTS),
        Column("active_periods", "BIGINT"),
        *(Column(name, "DOUBLE") for name in ("spend", "largest_spend", "next_spend")),
        *(Column(f"{name}_{measure}", "FLOAT") for name in HALF_LIVES for measure in ("visits", "spend")),
    ],
    checks={"dates_plausible": "No order lies far after the rest, and the orders reach up to as_of."},
    internal=True,
    distributed=True,
)
def customer_windows(build: Build, as_of: date | None, horizon: int) -> Outcome:
    """Each customer's history up to `as_of`, and a sample's up to earlier cutoffs, with what they did next."""
    from adtarget_dagster.customers.windows import store_windows

    return store_windows(build, as_of, horizon)


@table(
    when=lambda s: s.orders,
    inputs=["customer_windows", "order_lines"],
    settings=lambda s: (required(s.orders).horizon_days, s.seed),
    columns=[Column("user_id", "VARCHAR", "Someone who bought before `as_of`."), *CUSTOMER_COLUMNS],
    headline=True,
)
def customers(build: Build, horizon: int, seed: int) -> Outcome:
    """Each customer's history and segment, and what to expect of them over the horizon if nothing changes."""
    from adtarget_dagster.customers.customers import store_customers

    return store_customers(build, horizon, seed)
