"""Amounts as a reader expects them."""

from collections.abc import Callable

from duckdb import DuckDBPyConnection

SYMBOLS = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₴": "UAH"}


def currency_of(db: DuckDBPyConnection) -> str | None:
    """Of the amounts in `order_lines`."""
    found = db.execute("select currency from order_lines where amount is not null limit 1").fetchall()
    return found[0][0] if found else None


def money(db: DuckDBPyConnection) -> Callable[[float], str]:
    """A formatter in the currency of `order_lines`: $96, 96 CHF or, where no file names one, 96."""
    code = currency_of(db)
    symbol = next((symbol for symbol, its_code in SYMBOLS.items() if its_code == code), "")
    suffix = f" {code}" if code and not symbol else ""
    return lambda amount: f"{symbol}{max(amount, 0):,.{2 if 0 < amount < 10 else 0}f}{suffix}"
