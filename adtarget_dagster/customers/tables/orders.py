"""The orders, cleaned."""

from pathlib import Path

from adtarget_dagster.build import Build, Column, Outcome, required, table
from adtarget_dagster.settings.base import FileSection, find_files

_LINE = [
    Column("user_id", "VARCHAR", "The customer, by their own id and not an alias. NULL if the order names nobody."),
    Column("order_id", "VARCHAR", "The order, where the file names it."),
    Column("time", "TIMESTAMP", "When it was placed, in the project's time zone."),
    Column("day", "DATE", "The day of that time."),
    Column("item", "VARCHAR", "What was bought."),
    Column("category", "VARCHAR", "The item's category."),
    Column("quantity", "DOUBLE", "How many. Negative for a return."),
    Column("amount", "DOUBLE", "What was paid, less refunds. NULL in a currency that has no exchange rate."),
    Column("currency", "VARCHAR", "The amount's currency, where it is known."),
    Column("is_purchase", "BOOLEAN", "False for a return, a refund or something free."),
]


@table(
    when=lambda s: s.orders,
    inputs=["contacts", "identities"],
    settings=lambda s: (
        find_files(required(s.orders).lines),
        required(s.orders).format,
        required(s.orders).time_format,
        required(s.orders).currency,
        required(s.orders).exchange_rates,
    ),
    columns=_LINE,
    stored_columns=[
        *_LINE,
        Column("email_key", "BIGINT"),
        Column("account_id", "VARCHAR", "The order's own id of a customer who has taken a contact's."),
        Column("refuses_marketing", "BOOLEAN"),
    ],
    view="customers/order_lines_view",
    checks={"one_currency": "Every amount is in one currency, or has an exchange rate."},
)
def order_lines(
    build: Build,
    files: list[Path],
    file_format: FileSection,
    time_format: str | None,
    currency: str | None,
    rates: dict[str, float],
) -> Outcome:
    """Each line of each order that was not cancelled, once, with its customer. No address is stored."""
    from adtarget_dagster.customers.orders import store_order_lines

    return store_order_lines(build, files, file_format, time_format, currency, rates)
