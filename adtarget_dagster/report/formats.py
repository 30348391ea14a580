"""Figures and sentences as the reader sees them."""

import math
import re
from datetime import date
from typing import Any

from markupsafe import Markup, escape

from adtarget_dagster.charts import percent, significant

_CODE = re.compile(r"`(adtarget [\w -]+|[\w.]+)`")
_LONG_WORD = re.compile(r"[\w/]{20,}")


def shown(value: Any, style: str = "", currency: str | None = None) -> str:
    """`style` is money, rate, about, or one of Python's formats."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "–"
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, date) and not style:
        return f"{value.day} {value:%b %Y}"
    match style:
        case "money":
            return money(value, currency)
        case "rate":
            return percent(value)
        case "about":
            return f"{value:,.0f}" if value == round(value) else significant(value)
    return format(value, style)


def money(amount: float, currency: str | None) -> str:
    number = significant(amount) if abs(amount) < 0.1 or abs(amount) >= 100 else f"{amount:.2f}"
    return f"{number} {currency}" if currency else number


def prose(text: str) -> Markup:
    """Commands and settings in backticks become code. All else stays text."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(breakable(text))))


def breakable(text: str) -> Markup:
    """Lets a long name such as 2027_Q1_US_Prospecting wrap between its words."""
    return Markup(_LONG_WORD.sub(lambda word: re.sub(r"(?<=[_/])(?=\w)", "<wbr>", word[0]), str(escape(text))))
