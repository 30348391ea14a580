"""Contacts' ages. Where a cell can be read in several ways, the age is the range that covers them all."""

import re
from calendar import month_abbr
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from adtarget_dagster.inputs.numbers import BLANKS
from adtarget_dagster.inputs.times import SERIAL_DAY_ZERO
from adtarget_dagster.language.demographics import ADULT, OLDEST, ages_of
from adtarget_dagster.language.folding import fold, word_pattern

_CLOCK = re.compile(r"[t ]\d\d?:\d\d.*|(?<=\d{4})[.,]0+$")
_MONTHS = [name.lower() for name in month_abbr]
_ERROR_CODE = re.compile(r"-1|-?99[89]|#.*[!?]|\?+")  # what databases and spreadsheets write for a missing value
_UNKNOWN = word_pattern("""
    unknown undisclosed unspecified missing not_given not_set not_provided not_specified not_stated not_known
    not_available prefer_not rather_not declined unbekannt keine_angabe inconnu* desconocid* onbekend
""")
_CHILD = word_pattern("minor* child* teen* kid* underage* youth junior adolescen* minderjährig* jugend* mineur* menor*")
_GROWN_UP = word_pattern("adult* senior* middle_aged middle-aged retired elderly erwachsen* volljährig* majeur*")


class Age(NamedTuple):
    """The youngest and the oldest that a person may be. Both are None if the cell does not say."""

    lowest: int | None = None
    highest: int | None = None
    unclear: bool = False  # the cell says something that may hide a minor


MINOR = Age(0, ADULT - 1)


def read_age(cell: str) -> Age:
    """Read an age or a band: `34`, `25-34`, `65+`, `under 18`, `teen`."""
    text = fold(cell)
    if _is_not_given(text):
        return Age()
    if ages := ages_of(text):
        return Age(*ages)
    return MINOR if _CHILD.search(text) else Age(unclear=not _GROWN_UP.search(text))


def age_from_birth(cell: str, today: date) -> Age:
    """Read `1990`, `1990-03-04`, `04/03/90`, `4 March 1990`, `19900304` or a spreadsheet's `32936`."""
    text = _CLOCK.sub("", fold(cell))
    numbers = re.findall(r"\d+", text)
    if _is_not_given(text) or (numbers and not any(map(int, numbers))):
        return Age()
    named = [str(_MONTHS.index(word[:3])) for word in re.findall(r"[a-z]{3,}", text) if word[:3] in _MONTHS]
    if len(numbers + named) == 2 and all(len(number) <= 2 and int(number) <= 31 for number in numbers):
        return Age()  # a birthday with no year
    readings = _full_dates(numbers, named, today.year, dashed="-" in text) or _years(numbers)
    ages = [_age(born, today) for born in readings if born <= today]
    if not ages:
        return Age(unclear=True)
    return Age(min(ages), min(max(ages), OLDEST)) if min(ages) <= OLDEST else Age()  # 0001-01-01 is a placeholder


def _is_not_given(text: str) -> bool:
    return text in BLANKS or bool(_ERROR_CODE.fullmatch(text) or _UNKNOWN.search(text))


def _full_dates(numbers: list[str], named_months: list[str], this_year: int, *, dashed: bool) -> list[date]:
    match numbers, named_months:
        case [serial], [] if len(serial) == 5:
            return [date.fromisoformat(SERIAL_DAY_ZERO) + timedelta(int(serial))]
        case [run], [] if len(run) == 8:
            orders = [(run[:4], run[4:6], run[6:]), (run[4:], run[2:4], run[:2]), (run[4:], run[:2], run[2:4])]
            orders = [order for order in orders if order[0] >= "1900"]
        case [first, last], [month]:
            orders = [(first, month, last) if len(first) == 4 else (last, month, first)]
        case [year, month, day], [] if len(year) == 4:
            orders = [(year, month, day)]
        case [first, second, last], []:
            orders = [(last, second, first), (last, first, second)]
            orders += [(first, second, last)] if dashed and len(last) == 2 else []
        case _:
            return []
    dates = []
    for year, month, day in orders:
        # Two digits mean the latest such year, so that no child passes for a centenarian.
        in_full = this_year - (this_year - int(year)) % 100 if len(year) == 2 else int(year)
        with suppress(ValueError, OverflowError):
            dates += [date(in_full, int(month), int(day))] if len(year) in (2, 4) else []
    return dates


def _years(numbers: list[str]) -> list[date]:
    """Failing a day, the first and the last of each year that is named."""
    years = [int(number) for number in numbers if re.fullmatch(r"(19|20)\d\d", number)]
    return [day for year in years for day in (date(year, 1, 1), date(year, 12, 31))]


def _age(born: date, today: date) -> int:
    return today.year - born.year - ((today.month, today.day) < (born.month, born.day))
