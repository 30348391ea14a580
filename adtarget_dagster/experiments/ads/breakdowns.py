"""The columns that split an ad's figures by who saw it, where, and with which text."""

import re

import pandas as pd

from adtarget_dagster.experiments.reports.report import Report
from adtarget_dagster.experiments.reports.vocabulary import BREAKDOWNS, TEXTS
from adtarget_dagster.language.demographics import ADULT, ages_of, gender_of

_AGE_BAND = re.compile(r"(?i)\D{0,12}(\d\d\s*(-|–|_|to|à|a|bis)\s*\d\d\D{0,8}|\d\d\s*\+|(under|<)\s*\d\d)")
_FEW_VALUES = 12


def audience_columns(report: Report) -> list[int]:
    """Known by their headers, and ages and genders by their cells in any language."""
    named = {place for places in report.columns.names.values() for place in places}
    by_cells = [place for place in report.cells if place not in named and _holds_people(report.cells[place])]
    return list(dict.fromkeys(report.columns.places(BREAKDOWNS) + by_cells))


def text_columns(report: Report) -> list[int]:
    return report.columns.places(TEXTS)


def is_minor(report: Report) -> pd.Series:
    """The rows whose age band lies below 18, or begins there."""
    found = pd.Series(False, report.cells.index)
    for place in audience_columns(report):
        if _holds_ages(values := report.cells[place].unique()):
            young = [cell for cell in values if _AGE_BAND.fullmatch(cell) and (ages_of(cell) or (ADULT,))[0] < ADULT]
            found |= report.cells[place].isin(young)
    return found


def _holds_people(column: pd.Series) -> bool:
    values = column.unique()
    return len(values) <= _FEW_VALUES and (_holds_ages(values) or {"female", "male"} <= set(map(gender_of, values)))


def _holds_ages(values: "pd.api.extensions.ExtensionArray") -> bool:
    """Bands such as 13-17 and 65+, beside a word or two for "unknown". No platform's bands begin below 12."""
    numbered = [cell for cell in values if re.search(r"\d", cell)]
    is_band = (_AGE_BAND.fullmatch(cell) and not re.match(r"0\d|1[01]", cell) for cell in numbered)
    return 0 < len(numbered) <= _FEW_VALUES and len(values) - len(numbered) <= 2 and all(is_band)
