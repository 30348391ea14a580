"""Which rows of a report belong to one ad, and what to call it."""

import re

import pandas as pd

from adtarget_dagster.experiments.reports.cells import has_both_genders, is_unnamed, with_names
from adtarget_dagster.experiments.reports.headers import ReportColumns
from adtarget_dagster.experiments.reports.vocabulary import BREAKDOWNS, COUNTING_RULES, FORMATS, LEVELS, TEXTS
from adtarget_dagster.inputs.numbers import ROUNDED

_ROUNDED_ID = ROUNDED + r"|\d{15}00+"  # a spreadsheet keeps 15 digits
_FIGURE = r"[-+<>]?\W*([A-Z]{2,3})?[\d\W]+([A-Z]{2,3})?"  # amounts, shares, dates and age bands
_NESTED = 0.7  # the share of a column's values that lie under one parent, if it names things of their own


def identify(cells: pd.DataFrame, columns: ReportColumns) -> tuple[pd.DataFrame, str]:
    """Each row's ad (a number), variant (its name), level, ad_id, ad_set and campaign, and the naming header."""
    names = {level: with_names(cells, places) for level, places in columns.names.items()}
    ids = {level: _intact(cells, with_names(cells, places)) for level, places in columns.ids.items()}
    if columns.chosen is not None:
        return _by_one_column(cells, columns.chosen, names), columns.header[columns.chosen]
    keys = [place for level in LEVELS for place in ids[level][:1] or names[level][:1]]
    if not ids["ad"]:
        keys += columns.ad_text + _other_ids(cells, columns)
    if not (names["ad"] or ids["ad"] or names["keyword"]):
        names["keyword"] = _unlisted_level(cells, columns, keys)
        keys += names["keyword"]
    naming = [place for level in LEVELS for place in names[level] + ids[level]] or keys
    level = next((level for level in LEVELS if names[level] or ids[level]), "ad")
    if not naming:  # a report by age or country alone compares audiences
        naming, level = columns.places(BREAKDOWNS)[:1], "ad_set"
    variant = _first_filled(cells, naming).fillna("(unnamed)")
    # Google's keywords and ads may have one id in several ad groups, and an id may be blank.
    unnumbered = variant.where(_first_filled(cells, ids[level]).isna(), "")
    ad = cells.groupby([*(cells[place] for place in keys), unnumbered], sort=False).ngroup()
    rows = pd.DataFrame({"ad": ad, "variant": variant, "level": level, "ad_id": _first_filled(cells, ids[level])})
    rows["ad_id"] = rows["ad_id"].str.strip("[]")  # Microsoft guards ids from spreadsheets so
    for parent in ("ad_set", "campaign"):
        rows[parent] = _parent(cells, names[parent], ids[parent])
    labels = ["variant", "ad_set", "campaign"]
    rows[labels] = rows.groupby("ad")[labels].transform("last")  # an ad that was renamed is still one ad
    return rows, columns.header[naming[0]] if naming else ""


def distinct_names(ads: pd.DataFrame, among: list[str]) -> pd.Series:
    """A name for each ad that no other in its group has: its own, then with its ad set, campaign, id or a number."""
    names = ads["variant"]
    for detail in ("ad_set", "campaign", "ad_id"):
        differs = ads[detail].groupby([names, *(ads[each] for each in among)]).transform("nunique") > 1
        names = names.mask(differs & ads[detail].notna(), names + " (" + ads[detail].fillna("") + ")")
    number = ads["ad"].groupby([names, *(ads[each] for each in among)]).rank("dense").astype(int)
    return names.where(number == 1, names + " (" + number.astype(str) + ")")


def _by_one_column(cells: pd.DataFrame, place: int, names: dict[str, list[int]]) -> pd.DataFrame:
    variant = _first_filled(cells, [place]).fillna("(unnamed)")
    level = next((level for level in LEVELS if place in names[level]), "ad")
    unknown = dict.fromkeys(("ad_id", "ad_set", "campaign"), _first_filled(cells, []))
    return pd.DataFrame({"ad": variant.factorize()[0], "variant": variant, "level": level, **unknown})


def _parent(cells: pd.DataFrame, names: list[int], ids: list[int]) -> pd.Series:
    """An ad set's or campaign's name, with its id where two share the name."""
    name, number = _first_filled(cells, names + ids), _first_filled(cells, ids)
    name = name.groupby(number).transform("last").fillna(name) if ids else name
    shared = number.groupby(name).transform("nunique") > 1
    return name.mask(shared, name + " (" + number.fillna("") + ")")


def _first_filled(cells: pd.DataFrame, places: list[int]) -> pd.Series:
    texts = pd.Series(None, cells.index, dtype="str")
    for place in places:
        tidy = {cell: " ".join(cell.split()) for cell in cells[place].unique() if not is_unnamed(cell)}
        texts = texts.fillna(cells[place].map(tidy).astype("str"))
    return texts


def _intact(cells: pd.DataFrame, ids: list[int]) -> list[int]:
    return [place for place in ids if not all(re.fullmatch(_ROUNDED_ID, cell) for cell in cells[place].unique())]


def _unknown(cells: pd.DataFrame, columns: ReportColumns) -> list[int]:
    known = {*columns.of_measures, *columns.of_names, *columns.of_ids, *columns.breakdowns}
    known.update(columns.places(TEXTS + COUNTING_RULES + FORMATS))
    return with_names(cells, [place for place in cells if place not in known])


def _other_ids(cells: pd.DataFrame, columns: ReportColumns) -> list[int]:
    """Ids under headers that no list has: whole numbers that are too long to be counts."""
    return [
        place
        for place in _unknown(cells, columns)
        if "micro" not in columns.header[place].lower() and cells[place].str.fullmatch(r"\[?\d{10,}\]?").all()
    ]


def _unlisted_level(cells: pd.DataFrame, columns: ReportColumns, keys: list[int]) -> list[int]:
    """A column under a header that no list has, whose words tell apart rows that the known columns do not.

    Keywords lie under one ad group each. A breakdown, such as the device, repeats its values under all of them.
    """

    def count(places: list[int]) -> int:
        return len(cells[list(dict.fromkeys(places))].drop_duplicates()) if places else 1

    known = keys + columns.breakdowns + columns.places(TEXTS)
    if count(known) == len(cells):
        return []
    worded = [
        place
        for place in _unknown(cells, columns)
        if not all(is_unnamed(cell) or re.fullmatch(_FIGURE, cell) for cell in cells[place].unique())
        and not has_both_genders(cells[place].unique()[:4])
        and count([place]) >= _NESTED * count([*keys, place])
    ]
    best = max(worded, key=lambda place: count([*known, place]), default=None)
    return [best] if best is not None and count([*known, best]) > count(known) else []
