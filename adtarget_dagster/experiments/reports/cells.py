"""Small operations on a report's columns of text."""

from collections.abc import Callable, Iterable

import pandas as pd

from adtarget_dagster.language.demographics import gender_of

UNNAMED = {"", "-", "--", "–", "—", "n/a", "#n/a"}


def is_unnamed(cell: str) -> bool:
    return cell.casefold() in UNNAMED


def blanks_as_null(column: pd.Series) -> pd.Series:
    return column.mask(column.map(is_unnamed))


def with_names(cells: pd.DataFrame, places: Iterable[int]) -> list[int]:
    """Those of these columns in which any cell names something."""
    return [place for place in places if not all(map(is_unnamed, cells[place].unique()))]


def passing(column: pd.Series, test: Callable[[str], object]) -> pd.Series:
    """Which cells pass a test. Cells repeat, so each distinct one is tried once."""
    return column.isin(list(filter(test, column.dropna().unique())))


def matching(cells: pd.DataFrame, test: Callable[[str], object]) -> pd.DataFrame:
    return pd.DataFrame({place: passing(cells[place], test) for place in cells}, cells.index, dtype=bool)


def has_both_genders(values: Iterable[str]) -> bool:
    return {"female", "male"} <= set(map(gender_of, values))


def fill_from_groups(values: pd.Series, *groups: pd.Series) -> pd.Series:
    """Give a blank the only value that its group has, trying the groups in turn."""
    for group in groups:
        of_group = values.groupby(group)
        values = values.fillna(of_group.transform("first").where(of_group.transform("nunique") == 1))
    return values
