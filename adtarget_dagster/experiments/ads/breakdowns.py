"""The columns that split an ad's figures by who saw it, where, and with which text."""

import re

import pandas as pd

from adtarget_dagster.experiments.reports.cells import has_both_genders, passing
from adtarget_dagster.experiments.reports.report import AdReport
from adtarget_dagster.experiments.reports.vocabulary import BREAKDOWNS, TEXTS
from adtarget_dagster.language.demographics import ADULT, ages_of

_AGE_BAND = re.compile(r"(?i)\D{0,16}(\d\d\s*([-–_~～]|to|à|a|bis)\s*\d{2,3}|\d\d\s*\+|(under|<)\s*\d\d)\D{0,16}")
_MONTH = (
    r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|t?ember|ober)?(?![a-z])"
)
_TEENS = r"(?<!\d)(?<!\d[-./])13 ?(-|–|_|to) ?17(?![-./]?\d)"
_TEEN_NAME = re.compile(rf"(?i)(?!.*({_MONTH}[\W_]*{_TEENS}|{_TEENS}[\W_]*{_MONTH})).*{_TEENS}")  # but not "May 13-17"
_FEW_VALUES = 30  # enough for ages and genders in one column


def audience_columns(report: AdReport) -> list[int]:
    """Known by their headers, and ages and genders by their cells in any language."""
    named = report.columns.of_names
    by_cells = [place for place in report.cells if place not in named and _holds_people(report.cells[place])]
    return list(dict.fromkeys(report.columns.places(BREAKDOWNS) + by_cells))


def text_columns(report: AdReport) -> list[int]:
    return report.columns.places(TEXTS)


def is_minor(report: AdReport) -> pd.Series:
    """The rows whose age band begins below 18. Where there is none, an ad set or campaign may be named for 13-17."""
    found = pd.Series(False, report.cells.index)
    ages = [report.cells[place] for place in audience_columns(report) if _holds_ages(report.cells[place].unique())]
    for column in ages:
        found |= passing(column, _is_young)
    for column in () if ages else (report.rows["ad_set"], report.rows["campaign"]):
        found |= passing(column, _TEEN_NAME.match)
    return found


def _is_young(cell: str) -> bool:
    band = _AGE_BAND.fullmatch(cell)
    return bool(band and (ages_of(band[1].replace("_", "-")) or (ADULT,))[0] < ADULT)


def _holds_people(column: pd.Series) -> bool:
    values = column.unique()
    return len(values) <= _FEW_VALUES and (_holds_ages(values) or has_both_genders(values))


def _holds_ages(values: "pd.api.extensions.ExtensionArray") -> bool:
    """Mostly bands such as 13-17 and 65+, beside "unknown" or "65 or more". No platform's bands begin below 12."""
    numbered = [cell for cell in values if re.search(r"\d", cell)]
    bands = [band[1] for cell in numbered if (band := _AGE_BAND.fullmatch(cell))]
    is_plausible = not any(re.match(r"0\d|1[01]", band) for band in bands)
    return len(values) <= _FEW_VALUES and 2 * len(bands) >= max(len(numbered), len(values) - 2, 1) and is_plausible
