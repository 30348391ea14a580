"""What counts as each row's result, and by which rules it was counted."""

import re

import pandas as pd

from adtarget_dagster.experiments.reports.cells import blanks_as_null, fill_from_groups
from adtarget_dagster.experiments.reports.headers import ReportColumns
from adtarget_dagster.experiments.reports.numbers import NumberReader
from adtarget_dagster.experiments.reports.vocabulary import COUNTING_RULES, FORMATS, INTERACTIONS, LEADS, MEASURES
from adtarget_dagster.language.folding import fold

UNKNOWN = "unknown"

_EXPOSURE = {fold(name) for name in [*MEASURES["reach"], *MEASURES["impressions"], "people reached"]}
_WINDOW = re.compile(r"(?i)(?=.*(cli[cq]|klic?k|клик|クリック|点击|클릭)).*(?<!\d)(1|7|28)\D.*|\W*")


def find_results(
    cells: pd.DataFrame, columns: ReportColumns, numbers: NumberReader, rows: pd.DataFrame
) -> pd.DataFrame:
    """Each row's results, result_type and counted_by. `rows` says which ad, ad set and campaign it belongs to."""
    own, *others = columns.measures["results"]
    counts = {place: numbers.at(place).reindex(cells.index).fillna(0) for place in (own, *others)}
    kinds = None
    if indicator := columns.measures["result_type"]:
        kinds = blanks_as_null(cells[indicator[0]])
        counts[own] = counts[own].mask(kinds.map(fold, na_action="ignore").isin(_EXPOSURE), 0)
    # A report of ads that track no conversions still has the column, so the first with any results counts.
    counted = next((place for place, count in counts.items() if count.any()), own)
    rules = _counting_rules(cells, columns, counted, rows)
    if kinds is None or counted != own:
        kinds = pd.Series(columns.header[counted], cells.index)
        # A campaign with leads and none of the report's results is after leads, and has not failed.
        for place in (place for place in columns.places(LEADS) if place in counts):
            results, leads = (counts[each].groupby(rows["campaign"]).transform("sum") for each in (counted, place))
            is_after_leads = results.eq(0) & leads.gt(0)
            counts[counted] = counts[counted].mask(is_after_leads, counts[place])
            kinds = kinds.mask(is_after_leads, columns.header[place])
    else:
        kinds = _fill_kinds(kinds, rows.assign(rules=rules), counts[own], [counts[place] for place in others])
    return pd.DataFrame({"results": counts[counted], "result_type": kinds, "counted_by": rules})


def result_name(kind: str) -> str:
    """Meta's `actions:link_click` is a link click."""
    name = re.split(r"[:.](?=\w)", kind)[-1].removeprefix("fb_pixel_").replace("_", " ").lower()
    name = re.sub(r"^(\d+ days? )?total ", "", name)
    return "result" if name == UNKNOWN else re.sub(r"\s*\(.*\)$", "", name).removesuffix("s")


def _fill_kinds(kinds: pd.Series, rows: pd.DataFrame, results: pd.Series, others: list[pd.Series]) -> pd.Series:
    """Meta leaves the kind of result blank on a row without results."""
    kinds = fill_from_groups(kinds, rows["ad"])
    guessed = fill_from_groups(kinds, rows["ad_set"], rows["campaign"], rows["rules"])
    for kind in kinds.dropna().unique():
        # If the kind's results are its link clicks, an ad with link clicks and no results is after something else.
        for other in (other for other in others if other.eq(results)[kinds == kind].all()):
            has_some = other.groupby(rows["ad"]).transform("sum") > 0
            guessed = guessed.mask(kinds.isna() & (guessed == kind) & has_some)
    return guessed.astype(object).fillna(UNKNOWN)


def _counting_rules(cells: pd.DataFrame, columns: ReportColumns, counted: int, rows: pd.DataFrame) -> pd.Series:
    """The attribution window, the objective and, for interactions, the format."""
    windows = [place for place in cells if place not in columns.of_names and _holds_windows(cells[place])]
    places, rules = columns.places(COUNTING_RULES) + windows, []
    if counted in columns.places(INTERACTIONS):
        places += (formats := columns.places(FORMATS))
        if not formats:
            rules.append(rows["campaign"])  # only within a campaign is the format sure to be the same
    rules += [blanks_as_null(cells[place]) for place in dict.fromkeys(places)]
    joined = pd.Series("", cells.index, dtype="str")
    for rule in rules:
        joined += (", " + fill_from_groups(rule.astype("str"), rows["ad"])).fillna("")
    return joined.str.removeprefix(", ")


def _holds_windows(column: pd.Series) -> bool:
    """Such as "7-day click or 1-day view", under a header in any language."""
    values = column.unique()
    return 1 < len(values) <= 10 and all(len(cell) < 200 and _WINDOW.fullmatch(cell) for cell in values)
