"""Which ads are a test together, and which of them is its control."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from adtarget_dagster.errors import UserError, did_you_mean
from adtarget_dagster.experiments.ads.breakdowns import audience_columns, is_minor
from adtarget_dagster.experiments.ads.days import Calendar, read_calendar
from adtarget_dagster.experiments.reports.cells import passing
from adtarget_dagster.experiments.reports.headers import named_column
from adtarget_dagster.experiments.reports.identity import distinct_names
from adtarget_dagster.experiments.reports.report import POOL, AdReport
from adtarget_dagster.experiments.reports.vocabulary import OFF, STATUSES
from adtarget_dagster.inputs.headers import loose, normalise

FIGURES = ["impressions", "results", "spend"]

_CAVEATS = {  # by whether the audience and the days are known
    (True, True): None,
    (True, False): "The report does not show whether these ran on the same days.",
    (False, True): "The report does not show whether these reached the same audience.",
    (False, False): "The report does not show whether these reached the same audience on the same days.",
}
_EVERYTHING = {"ad": "All ads", "keyword": "All keywords", "ad_set": "All ad sets", "campaign": "All campaigns"}


@dataclass(frozen=True)
class AdTests:
    """A report's ads in their tests. An arm is an ad in one test, and a group is the arms that are compared."""

    report: AdReport
    rows: pd.DataFrame  # the report's rows, with their arm, period, stratum (period and breakdowns) and is_minor
    arms: pd.DataFrame  # numbered from 0, with group, budget_pool, is_control, is_off and the figures summed
    days: int | None  # how many the report covers
    span: tuple[pd.Timestamp, pd.Timestamp] | None  # the first and the last


def group_into_tests(report: AdReport, within: Sequence[str] | None = None, control: str | None = None) -> AdTests:
    calendar = read_calendar(report)
    test = _by_audience_and_days(report, calendar) if within is None else _by_columns(report, within)
    minor = is_minor(report)
    rows = report.rows.assign(
        test=test,
        period=calendar.period.factorize()[0],
        stratum=report.cells.groupby([calendar.period, *map(report.cells.get, audience_columns(report))]).ngroup(),
        is_minor=minor,
        adult_revenue=report.rows["revenue"] * ~minor,
        spend_on_minors=report.rows["spend"] * minor,
        adult_results=report.rows["results"] * ~minor,
        adult_impressions=report.rows["impressions"] * ~minor,
    )
    grouped = rows.groupby(["test", "ad", *POOL], sort=False)
    of_adults = ["adult_results", "adult_impressions", "adult_revenue"]
    arms = grouped[[*FIGURES, "reach", "revenue", "spend_on_minors", *of_adults]].sum(min_count=1)
    arms["reach"] = arms["reach"].where(grouped.size() == 1)  # one person may be in several rows
    arms = arms.join(grouped[["variant", "level", "ad_id", "ad_set", "campaign"]].first()).reset_index()
    arms["is_off"] = _is_off(report, calendar, grouped.ngroup())
    arms["name"], arms["variant"] = arms["variant"], distinct_names(arms, ["test"] if within else [])
    arms["group"] = arms.groupby(["test", *POOL], sort=False).ngroup()
    arms["budget_pool"] = arms["group"] if within else arms.groupby(POOL, sort=False).ngroup()  # one budget's ads
    arms["is_named"] = _is_named(arms, control) if control else False
    arms["is_control"] = first_by(arms, "group", ["is_named", "adult_impressions"])
    same_audience = bool(within) | ((arms["level"] == "ad") & arms["ad_set"].notna() & (within is None))
    arms["caveat"] = same_audience.map(lambda same: _CAVEATS[same, calendar.is_known])
    span = (calendar.first.min(), calendar.last.max()) if calendar.days else None
    return AdTests(report, rows.assign(arm=grouped.ngroup()), arms, calendar.days, span)


def first_by(arms: pd.DataFrame, group: str, criteria: list[str]) -> np.ndarray:
    """Marks each group's arm that is highest in these columns, the first of them deciding."""
    best = arms.sort_values(criteria, ascending=False, kind="stable").drop_duplicates(group)
    return np.asarray(arms.index.isin(best.index))


def _is_off(report: AdReport, calendar: Calendar, arm: pd.Series) -> pd.Series:
    """For each arm, whether its latest rows all say that it or its parent is paused, ended, removed or rejected."""
    off, words = pd.Series(False, report.cells.index), set(map(loose, OFF))
    for column in map(report.cells.get, report.columns.places(STATUSES)):
        off |= passing(column, lambda cell: loose(cell) in words)
    is_earlier = calendar.last < calendar.last.groupby(arm).transform("max")
    return (off | is_earlier).groupby(arm).all()


def _by_columns(report: AdReport, within: Sequence[str]) -> pd.Series:
    places = [named_column(report.path, report.columns.header, name, "within") for name in within]
    if not places:
        return report.rows["level"].map(_EVERYTHING)
    first, *others = (report.cells[place].replace("", "(blank)") for place in places)
    return first.str.cat(others, sep=" / ") if others else first


def _by_audience_and_days(report: AdReport, calendar: Calendar) -> pd.Series:
    """An ad set has one audience. Ad sets are compared within their campaign."""
    rows = report.rows
    level = rows["level"].iloc[0]
    campaign = rows["campaign"].where(np.full(len(rows), level != "campaign"))
    ad_set = rows["ad_set"].where(np.full(len(rows), level in ("ad", "keyword")))
    ambiguous = campaign.groupby(ad_set).transform("nunique") > 1
    test = ad_set.mask(ambiguous, campaign + " / " + ad_set).fillna(campaign).fillna(_EVERYTHING[level])
    for place in audience_columns(report) if level == "ad" else ():
        # A column that splits no ad is no breakdown. It says whom each ad was aimed at.
        if (aim := report.cells[place]).groupby(rows["ad"]).nunique().max() == 1:
            test = test.mask(aim.groupby(test).transform("nunique") > 1, test + ", " + aim)
    like = rows.assign(test=test).groupby(["test", *POOL], sort=False).ngroup()
    cohort = calendar.cohorts(rows["ad"].groupby([rows["ad"], like]).ngroup(), like, rows["impressions"])
    first = calendar.first.groupby([like, cohort]).transform("min").dt.strftime("from %Y-%m-%d")
    last = calendar.last.groupby([like, cohort]).transform("max").dt.strftime(" to %Y-%m-%d")
    when = (first + last).fillna("period " + (cohort + 1).astype(str))
    twins = cohort.groupby([like, when]).rank(method="dense").astype(int)
    when = when.where(twins == 1, when + " (" + twins.astype(str) + ")")
    return test.mask(cohort.groupby(like).transform("max") > 0, test + " " + when)


def _is_named(arms: pd.DataFrame, control: str) -> pd.Series:
    for spelling in (str, normalise):
        for column in ("variant", "name", "ad_id"):
            if (found := arms[column].map(spelling, na_action="ignore") == spelling(control)).any():
                return found
    names = list(arms["variant"].unique())
    remedy = did_you_mean(control, names, f"It has: {', '.join(names[:10])}.")
    raise UserError(f"control = '{control}' under [ad_results] is not in the report. {remedy}")
