"""Dates that cannot belong to a log, such as a reset clock's 1970."""

from collections.abc import Mapping
from datetime import date
from itertools import pairwise
from statistics import fmean

from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS
from adtarget_dagster.inputs.flagged import allowance

MAX_SPAN_DAYS = 3660
OUTLIER_GAP_DAYS = 180
_LONGEST_OUTLIER_RUN = 3
# Of a usual day's impressions. After more than a week, a model would learn from little else, so more are needed.
_SHARE_AFTER_NO_GAP, _SHARE_AFTER_GAP, _SHARE_AFTER_LONG_GAP = 0.01, 0.1, 0.5


def outlier_days(impressions: Mapping[date, int], allowed: int) -> list[date]:
    """The days that lie far from all others, as long as they hold no more than `allowed` impressions in all."""
    days = sorted(impressions)
    runs = [days[:1]]
    for before, day in pairwise(days):
        if (day - before).days > OUTLIER_GAP_DAYS:
            runs.append([])
        runs[-1].append(day)
    outliers = []
    for size, run in sorted((sum(impressions[day] for day in run), run) for run in runs)[:-1]:
        if size <= allowed and len(run) <= _LONGEST_OUTLIER_RUN:
            outliers += run
            allowed -= size
    return outliers


def days_ahead(impressions: Mapping[date, int]) -> list[date]:
    """The last days, if they hold too few impressions to show that the logs go on.

    The last day decides which model serves and where every "last 7 days" end, so a fast clock must not set it.
    """
    days = sorted(impressions)
    counts, left = [impressions[day] for day in days], sum(impressions.values())
    for position, (before, day) in enumerate(pairwise(days), 1):
        left -= impressions[before]
        usual, gap = fmean(counts[max(0, position - WINDOW_DAYS) : position]), (day - before).days
        if gap > WINDOW_DAYS:
            too_few = left < usual * _SHARE_AFTER_LONG_GAP
        elif gap > 1 or len(days) - position > _LONGEST_OUTLIER_RUN:
            too_few = left < usual * _SHARE_AFTER_GAP
        else:
            too_few = left <= allowance(round(usual), _SHARE_AFTER_NO_GAP)
        if too_few:
            return days[position:]
    return []


def span_problem(file_of_day: Mapping[date, str]) -> str | None:
    """What to tell the user if the days span more than a project may."""
    if not file_of_day or ((last := max(file_of_day)) - (first := min(file_of_day))).days < MAX_SPAN_DAYS:
        return None
    return (
        f"The logs run from {first} (in {file_of_day[first]}) to {last} (in {file_of_day[last]}), and the limit is "
        f"{MAX_SPAN_DAYS:,} days. Correct or remove the rows with wrong dates, or set time_format under [clicks]."
    )
