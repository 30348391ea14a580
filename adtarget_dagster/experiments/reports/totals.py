"""Rows that sum up other rows, whether or not they say so."""

import re

import numpy as np
import pandas as pd

from adtarget_dagster.experiments.reports.cells import UNNAMED, matching, passing, with_names
from adtarget_dagster.experiments.reports.headers import ReportColumns
from adtarget_dagster.experiments.reports.vocabulary import ALL, TOTALS
from adtarget_dagster.inputs.headers import TOTAL_LABELS

_WORDS = "|".join([*TOTAL_LABELS, *TOTALS])
_BARE = re.compile(rf"({_WORDS}):?|total results|(results from|total of) \d+ .*", re.IGNORECASE)
_QUALIFIED = re.compile(rf"({_WORDS})(\s*[:：(]|\s+[-–—] ).+", re.IGNORECASE)  # "Total: Account", not "Total Comfort"
_SCOPED = re.compile(r"[^\W\d][^:：]{1,20}(: |：)\D.*")  # the same in any language, on a row without a name
_ANY = {*UNNAMED, *ALL}


def find_totals(cells: pd.DataFrame, columns: ReportColumns, amounts: pd.DataFrame) -> pd.Series:
    """The label of each row that totals others, indexed as those rows are. Subtotals have None."""
    impressions, breakdowns = amounts["impressions"].fillna(0), columns.breakdowns
    chosen = [] if columns.chosen is None else [columns.chosen]
    filled = with_names(cells, chosen + columns.of_names + columns.of_ids)
    names = list(dict.fromkeys(filled or breakdowns or {0} - set(columns.of_measures)))
    pivoted = [place for place in cells if any(cell.casefold() in ALL for cell in cells[place].unique())]
    keys = cells[list(dict.fromkeys(names + breakdowns + pivoted))]
    open_keys = matching(keys, lambda cell: cell.casefold() in _ANY)
    labels = _labels(cells[list(dict.fromkeys([*cells.columns[:3], *keys]))], ~open_keys[names], impressions)
    unnamed = open_keys[names].all(axis=1) & labels.isna()
    named = impressions[~unnamed & labels.isna()]
    sums_up = (open_keys.all(axis=1) & (impressions >= named.max())) | (impressions == named.sum())
    labels[unnamed & sums_up & (len(named) > 0)] = ""
    rest = labels.isna()
    subtotals = _subtotals(keys[rest], open_keys[rest], impressions[rest])
    found = ~rest | subtotals.reindex(labels.index, fill_value=False)
    rest = ~found
    first_name = cells.loc[rest, names[0]] if names else pd.Series("", cells.index[rest])
    sums = _sums_of_others(amounts[rest], (~open_keys[rest]).sum(axis=1), first_name)
    return pd.concat([labels[found], sums])


def _sums_of_others(amounts: pd.DataFrame, keys_given: pd.Series, names: pd.Series) -> pd.Series:
    """Totals by their figures alone, whatever they are called, with their labels.

    One ad may equal two others by chance, so the row must also come first or last, or leave open what they fill.
    """
    values, given, count = amounts.to_numpy(), keys_given.to_numpy(), len(amounts)
    before = np.vstack([np.zeros(values.shape[1]), np.nancumsum(values, axis=0)])
    # Google ends with totals of several scopes, which share the word before the colon.
    last = count - 1
    word = re.match(r"[^:：]+[:：]", names.iloc[last]) if count else None
    while word and last > 0 and names.iloc[last - 1].startswith(word[0]):
        last -= 1
    found: dict[int, str | None] = {}
    start, counted_twice = 0, np.zeros(values.shape[1])
    for row in (np.flatnonzero(given[1:last] < given[: max(last - 1, 0)]) + 1).tolist():
        if _adds_up(values[row], before[row] - before[start], row - start):
            found[row], start, counted_twice = None, row + 1, counted_twice + np.nan_to_num(values[row])
    if count and any(_adds_up(each, before[last] - counted_twice, last - len(found)) for each in values[last:]):
        found |= {row: names.iloc[row] for row in range(last, count)}
    elif found and _adds_up(values[-1], before[-2] - before[start], count - 1 - start):
        found[count - 1] = None
    elif count and _adds_up(values[0], before[-1] - before[1], count - 1):
        found[0] = names.iloc[0]
    return pd.Series(list(found.values()), amounts.index[list(found)], dtype=object)


def _adds_up(row: np.ndarray, sums: np.ndarray, parts: int) -> bool:
    """Whether impressions and at least one more figure are the sums, and none differs by more than rounding."""
    given = ~np.isnan(row)
    return (
        parts > 1
        and row[0] == sums[0]
        and (row > 0).sum() > 1
        and (abs(row - sums)[given] <= 0.005 * parts + 1e-6).all()
    )


def _labels(cells: pd.DataFrame, named: pd.DataFrame, impressions: pd.Series) -> pd.Series:
    bare, qualified = (matching(cells, pattern.fullmatch) for pattern in (_BARE, _QUALIFIED))
    # An ad may be called "Total: 50% off". Then it has a campaign too, or is too small to be a total.
    as_name = qualified[named.columns].any(axis=1)
    too_small = impressions[as_name].sum() < impressions[~(bare | qualified).any(axis=1)].max()
    qualified.loc[as_name & ((named.sum(axis=1) > 1) | too_small)] = False
    if not named.empty:
        first = cells.columns[0]
        qualified[first] |= ~named.any(axis=1) & passing(cells[first], _SCOPED.fullmatch)
    labels = pd.Series(None, cells.index, dtype=object)
    for column in cells:
        labels = labels.fillna(cells[column].where(bare[column] | qualified[column]))
    return labels


def _subtotals(keys: pd.DataFrame, open_keys: pd.DataFrame, impressions: pd.Series) -> pd.Series:
    """A subtotal leaves keys open, and sums the fuller rows that share its other keys. It may be a little off."""
    found = pd.Series(False, index=keys.index)
    openness = open_keys.sum(axis=1)
    patterns = open_keys[(openness > openness.min()) & (openness < keys.shape[1])].drop_duplicates()
    for pattern in sorted(patterns.to_numpy(), key=np.sum):
        given = [keys[column] for column in keys.columns[~pattern]]
        fuller = impressions.where((openness < pattern.sum()) & ~found, 0).groupby(given).transform("sum")
        found |= (open_keys == pattern).all(axis=1) & (impressions > 0) & np.isclose(impressions, fuller, rtol=0.01)
    return found
