"""An ad platform's report, summed up for each variant."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.reports.headers import ReportColumns, find_layout, header_row, missing_column
from adtarget_dagster.experiments.reports.totals import find_totals, is_unnamed
from adtarget_dagster.inputs.cells import read_cells
from adtarget_dagster.inputs.files import format_of
from adtarget_dagster.inputs.numbers import Mark, decimal_mark, parse_number
from adtarget_dagster.inputs.workbooks import read_sheets

UNKNOWN = "unknown"
POOL = ["result_type", "currency"]
"""Only variants that agree on these are compared."""

_MONEY = re.compile(r"[A-Z]{0,3}[$€£¥￥₹₴]|\b[A-Z]{3}\b|[₽₺₩₫฿₱₪円]|zł|Kč|Rp|RM|TL|(kr|Rs|руб|грн)\.?")
_RAW_SHEET = "Raw Data Report"


@dataclass(frozen=True)
class Report:
    variants: pd.DataFrame  # variant, result_type, currency, impressions, results, spend, reach, rows
    named_by: str  # the header of the column that names the variants
    total_rows: int
    mismatch: str | None  # how the report's own total differs from the sum of its rows


def read_report(path: Path, columns: Mapping[str, str] | None = None, encoding: str | None = None) -> Report:
    grid = _best_sheet(path, columns or {}) if format_of(path) == "workbook" else read_cells(path, encoding)
    layout = find_layout(path, grid, columns or {})
    cells = pd.DataFrame(grid, index=range(1, len(grid) + 1), dtype=object).iloc[layout.row + 1 :]
    measured = [place for name in ("impressions", "results", "spend") for place in layout.measures[name]]
    # Rows without any figure are notes, units, spacing or a repeated header.
    cells = cells[cells[measured].map(re.compile(r"\d").search).notna().any(axis=1)]
    if cells.empty:
        raise UserError(f"{path} has no rows below its header. Export a period in which the ads ran.")
    rows = _figures(path, cells, layout)
    filled = [place for place in layout.names if not cells[place].map(is_unnamed).all()]
    names = filled or layout.breakdowns or ([] if 0 in measured else [0])
    labels = find_totals(cells, names, layout.breakdowns, rows["impressions"])
    kept = ~rows.index.isin(labels.index)
    if not kept.any():
        raise UserError(f"{path} holds only totals. Export a row for each ad.")
    ads = rows[kept].assign(variant=_variant_names(cells[kept], names, layout.ad_text))
    named_by = next((layout.header[place] for place in names if not cells[place][kept].map(is_unnamed).all()), "")
    totals = rows.loc[labels.index, ["impressions", "spend"]].groupby(labels).sum()  # a report by day has one a day
    return Report(_sum_up(ads), named_by, int((~kept).sum()), _mismatch(ads, totals))


def by_size(variants: pd.DataFrame) -> list[pd.DataFrame]:
    """The groups of variants that can be compared, the most shown first."""
    return sorted((pool for _, pool in variants.groupby(POOL)), key=lambda pool: -pool["impressions"].sum())


def _best_sheet(path: Path, columns: Mapping[str, str]) -> list[list[str]]:
    """The first sheet with a report. Meta's first merges the cells of names, so its raw one goes before that."""
    sheets = sorted(read_sheets(path), key=lambda sheet: sheet[0] != _RAW_SHEET)
    grids = ([list(map(str.strip, record.cells)) for record in records] for _, records in sheets)
    return next((grid for grid in grids if header_row(grid, columns) is not None), [])


def _figures(path: Path, cells: pd.DataFrame, layout: ReportColumns) -> pd.DataFrame:
    # Google's own "Results" column holds text, such as "Purchase: 3.00".
    countable = [place for place in layout.measures["results"] if not cells[place].str.contains(r"[^\W\d]: ").any()]
    found, header = layout.measures | {"results": countable}, layout.header
    if not found["results"]:
        raise missing_column(path, "results")
    mark = _decimal_mark(path, cells, layout)

    def numbers(places: list[int]) -> pd.Series:
        return _numbers(path, cells[places[0]], header[places[0]], mark) if places else pd.Series(np.nan, cells.index)

    def texts(name: str) -> pd.Series:
        column = cells[found[name][0]] if found[name] else pd.Series("", cells.index)
        return column.mask(column.map(is_unnamed))

    # A report of ads that track no conversions still has the column, so the first with any results counts.
    counted = next((place for place in found["results"] if numbers([place]).sum() > 0), found["results"][0])
    indicated = found["result_type"] and counted == found["results"][0]
    spend, symbols = numbers(found["spend"]), pd.Series(None, cells.index, dtype=object)
    if found["spend"]:
        spend = spend.fillna(0) / (1e6 if "micros" in header[found["spend"][0]].lower() else 1)
        symbols = cells[found["spend"][0]].map(lambda cell: money[0] if (money := _MONEY.search(cell)) else None)
    return pd.DataFrame(
        {
            "result_type": texts("result_type") if indicated else header[counted],
            "currency": layout.currency or texts("currency").fillna(symbols),
            "impressions": numbers(found["impressions"]).fillna(0),
            "results": numbers([counted]).fillna(0),
            "spend": spend,
            "reach": numbers(found["reach"]),
        }
    )


def _decimal_mark(path: Path, cells: pd.DataFrame, layout: ReportColumns) -> Mark:
    """Impressions are whole, so a mark in them groups thousands. Failing that, the other figures tell."""
    impressions = cells[layout.measures["impressions"][0]].unique()
    if any(re.search(r"\d[.,]\d", cell) for cell in impressions):
        return decimal_mark(impressions, where=str(path), whole=True)
    places = [place for name in ("spend", "results", "reach") for place in layout.measures[name]]
    figures = (_MONEY.sub("", cell) for cell in pd.unique(cells[places].to_numpy().ravel()))
    ungrouped = any(re.fullmatch(r"\d{4,}", cell) for cell in impressions)  # then 7.125 is no thousand either
    return decimal_mark(figures, where=str(path), usual="." if ungrouped or format_of(path) == "workbook" else None)


def _numbers(path: Path, column: pd.Series, header: str, mark: Mark) -> pd.Series:
    values = {}
    for row, cell in column.drop_duplicates().items():
        try:
            values[cell] = parse_number(_MONEY.sub("", cell), mark)
            if (values[cell] or 0) < 0:
                raise ValueError
        except ValueError:
            raise UserError(
                f"{path}, row {row}: '{header}' is not a number of 0 or more. Correct it, or export the report again.",
                private=f"It reads: {cell[:60]}",
            ) from None
    return column.map(values).astype(float)


def _variant_names(cells: pd.DataFrame, names: list[int], ad_text: list[int]) -> pd.Series:
    """Each row's most exact name. Different ads that share a name or a first headline are numbered."""
    variants = pd.Series(None, cells.index, dtype=object)
    for place in names:
        variants = variants.fillna(cells[place].mask(cells[place].map(is_unnamed)))
    variants = variants.fillna("(unnamed)").str.split().str.join(" ")
    if not ad_text:
        return variants
    number = cells[ad_text].agg("\n".join, axis=1).groupby(variants).transform(lambda texts: pd.factorize(texts)[0] + 1)
    return variants.where(number == 1, variants + " (" + number.astype(str) + ")")


def _sum_up(ads: pd.DataFrame) -> pd.DataFrame:
    for column in POOL:
        # Meta leaves the kind of result blank on a row without results. It is the variant's or the report's only kind.
        of_variant = ads.groupby("variant")[column]
        ads[column] = ads[column].fillna(of_variant.transform("first").where(of_variant.transform("nunique") == 1))
        kinds = ads[column].dropna().unique()
        ads[column] = ads[column].astype(object).fillna(kinds[0] if len(kinds) == 1 else UNKNOWN)
    grouped = ads.groupby(["variant", *POOL], sort=False)
    variants = grouped[["impressions", "results", "spend", "reach"]].sum(min_count=1).assign(rows=grouped.size())
    variants["reach"] = variants["reach"].where(variants["rows"] == 1)  # one person may be in several rows
    return variants.reset_index()


def _mismatch(ads: pd.DataFrame, totals: pd.DataFrame) -> str | None:
    """Google adds totals of several scopes, so it is enough that one agrees."""
    totals = totals[totals.gt(0).any(axis=1)]
    if totals.empty:
        return None
    impressions, spend = ads["impressions"].sum(), ads["spend"].sum()
    spend_differs = ((totals["spend"] - spend).abs() > 0.01 * len(ads)) & (totals["spend"] > 0)  # rows are rounded
    if (totals["impressions"].isin([impressions, 0]) & ~spend_differs).any():  # 0 is a blank
        return None
    closest = totals.loc[(totals["impressions"] - impressions).abs().idxmin()]
    return (
        f"The rows add up to {impressions:,.0f} impressions and a spend of {spend:,.2f}, but the report's total has "
        f"{closest['impressions']:,.0f} and {closest['spend']:,.2f}. It may cover ads that were filtered out."
    )
