"""When each ad ran, as far as its report shows."""

import re
from dataclasses import dataclass

import pandas as pd

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.reports.report import AdReport
from adtarget_dagster.experiments.reports.vocabulary import DAYS, ENDS, STARTS
from adtarget_dagster.inputs.times import date_order, has_year_last

_SAME_DAYS = 2 / 3  # the share of two ads' days that they must have in common, where only totals are given


@dataclass(frozen=True)
class Calendar:
    """For each row of a report: its day or week in a report that has them, and the dates that it covers."""

    period: pd.Series
    first: pd.Series
    last: pd.Series
    is_known: bool  # whether the report shows each ad's own days, and not just its own range

    @property
    def days(self) -> int | None:
        span = self.last.max() - self.first.min()
        return None if pd.isna(span) else span.days + 1

    def cohorts(self, ads: pd.Series, tests: pd.Series, impressions: pd.Series) -> pd.Series:
        """Number each test's ads by when they ran: 0 with its most shown ad, 1 with the most shown of the rest..."""
        rows = pd.DataFrame({"ad": ads, "test": tests, "period": self.period, "first": self.first, "last": self.last})
        cohort = pd.Series(0, rows.index)
        rows = rows.assign(shown=impressions.groupby(ads).transform("sum"))[impressions > 0]
        rows["first"], rows["last"] = (
            rows.groupby("ad")["first"].transform("min"),
            rows.groupby("ad")["last"].transform("max"),
        )
        while self.is_known and len(rows):
            leaders = rows.loc[rows.groupby("test")["shown"].transform("idxmax")].set_index(rows.index)
            if self.period.nunique() > 1:
                joins = (rows["ad"] == leaders["ad"]).groupby([rows["test"], rows["period"]]).transform("any")
            else:
                joins = ~(_overlap(rows, leaders) < _SAME_DAYS)
            rows = rows[~joins.groupby(rows["ad"]).transform("any")]
            cohort += ads.isin(rows["ad"])
        return cohort


def read_calendar(report: AdReport) -> Calendar:
    cells, columns, ads = report.cells, report.columns, report.rows["ad"]
    days, starts, ends = columns.places(DAYS), columns.places(STARTS), columns.places(ENDS)
    unknown = pd.Series(pd.NaT, cells.index, dtype="datetime64[us]")
    first, last = (
        pd.concat([unknown, *(_dates(cells[place]) for place in each)], axis=1) for each in (days + starts, ends)
    )
    first, last = first.max(axis=1), last.min(axis=1)
    for place in days:
        # Amazon's summaries give each row's first and last day, which are no periods.
        is_period = not ends or cells[ends[0]].groupby(cells[place]).nunique().max() == 1
        if is_period and cells[place].groupby(ads).nunique().max() > 1:
            dates = _dates(cells[place])
            step = dates.drop_duplicates().sort_values().diff().min() - pd.Timedelta(days=1)  # to a week's last day
            return Calendar(cells[place], dates, (dates + step).fillna(dates), True)
    if not ends and not starts and first.nunique() > 1:
        last = first  # a row for each ad, on one day
    is_known = first.notna().all() and bool(starts or first.nunique() > 1 or last.nunique() > 1)
    last = last.fillna(max(last.max(), first.max()) if last.notna().any() else pd.NaT)
    if is_known and last.isna().all() and first.nunique() > 1:
        is_known = False  # they began apart, and how long they then ran together is not shown
    return Calendar(pd.Series("", cells.index), first, last.mask(last < first, first), is_known)


def _overlap(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    firsts, lasts = (pd.concat([rows[end], others[end]], axis=1) for end in ("first", "last"))
    shared, either = lasts.min(axis=1) - firsts.max(axis=1), lasts.max(axis=1) - firsts.min(axis=1)
    return (shared.dt.days + 1) / (either.dt.days + 1)


def _dates(column: pd.Series) -> pd.Series:
    """NaT for words such as "Ongoing", and for all if they could be day-first or month-first."""
    texts = [cell for cell in column.unique() if re.search(r"\d{4}|\d[./-]\d+[./-]\d", cell)]
    try:
        day_first = has_year_last(texts) and date_order(texts, "") == "%d/%m"
    except UserError:
        day_first, texts = False, []
    starts = [re.split(r"T\d| \d\d?:| [-–] ", text)[0] for text in texts]  # without a time, or a week's end
    dates = [
        pd.to_datetime(each, dayfirst=day_first and has_year_last([each]), errors="coerce", format="mixed")
        for each in starts
    ]
    return pd.Series(dates, texts, dtype="datetime64[us]").reindex(column).set_axis(column.index)
