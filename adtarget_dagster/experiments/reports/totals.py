"""Rows that sum up other rows, whether or not they say so."""

import re

import numpy as np
import pandas as pd

from adtarget_dagster.experiments.reports.vocabulary import ALL, TOTALS
from adtarget_dagster.inputs.headers import TOTAL_LABELS

_WORDS = "|".join([*TOTAL_LABELS, *TOTALS])
_BARE = re.compile(rf"({_WORDS}):?|total results|results from \d+ .*", re.IGNORECASE)
_QUALIFIED = re.compile(rf"({_WORDS})(\s*[:：(]|\s+[-–—] ).+", re.IGNORECASE)  # "Total: Account", not "Total Comfort"
_SCOPED = re.compile(r"[^\W\d][^:：]{1,20}(: |：)\D.*")  # the same in any language, on a row without a name
_UNNAMED = {"", "-", "--", "—", "#n/a"}
_ANY = {*_UNNAMED, *ALL}


def is_unnamed(cell: str) -> bool:
    return cell.casefold() in _UNNAMED


def find_totals(cells: pd.DataFrame, names: list[int], breakdowns: list[int], impressions: pd.Series) -> pd.Series:
    """The label of each row that totals others, indexed as those rows are. A pivot table's subtotals have None."""
    pivoted = [place for place in cells if any(cell.casefold() in ALL for cell in cells[place].unique())]
    keys = cells[list(dict.fromkeys(names + breakdowns + pivoted))]
    open_keys = keys.map(lambda cell: cell.casefold() in _ANY).astype(bool)
    labels = _labels(cells[list(dict.fromkeys([*cells.columns[:3], *keys]))], ~open_keys[names], impressions)
    unnamed = open_keys[names].all(axis=1) & labels.isna()
    named = impressions[~unnamed & labels.isna()]
    sums_up = (open_keys.all(axis=1) & (impressions >= named.max())) | (impressions == named.sum())
    labels[unnamed & sums_up & (len(named) > 0)] = ""
    rest = labels.isna()
    subtotals = _subtotals(keys[rest], open_keys[rest], impressions[rest])
    return labels[~rest | subtotals.reindex(labels.index, fill_value=False)]


def _labels(cells: pd.DataFrame, named: pd.DataFrame, impressions: pd.Series) -> pd.Series:
    bare, qualified = (cells.map(pattern.fullmatch).notna() for pattern in (_BARE, _QUALIFIED))
    # An ad may be called "Total: 50% off". Then it has a campaign too, or is too small to be a total.
    as_name = qualified[named.columns].any(axis=1)
    too_small = impressions[as_name].sum() < impressions[~(bare | qualified).any(axis=1)].max()
    qualified.loc[as_name & ((named.sum(axis=1) > 1) | too_small)] = False
    if not named.empty:
        first = cells.columns[0]
        qualified[first] |= ~named.any(axis=1) & cells[first].map(_SCOPED.fullmatch).notna()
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
