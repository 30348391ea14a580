"""An ad platform's report, without its totals and with every row given to its ad."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.reports.cells import fill_from_groups, is_unnamed, matching
from adtarget_dagster.experiments.reports.goals import UNKNOWN, find_results
from adtarget_dagster.experiments.reports.headers import ReportColumns, find_columns, header_row, missing_column
from adtarget_dagster.experiments.reports.identity import identify
from adtarget_dagster.experiments.reports.numbers import MONEY, NumberReader
from adtarget_dagster.experiments.reports.totals import find_totals
from adtarget_dagster.inputs.cells import read_cells
from adtarget_dagster.inputs.files import format_of
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.inputs.workbooks import read_sheets

POOL = ["result_type", "counted_by", "currency"]
"""Only variants that agree on these are compared."""

_RAW_SHEET = "Raw Data Report"


@dataclass(frozen=True)
class AdReport:
    path: Path
    columns: ReportColumns
    cells: pd.DataFrame  # the rows that are no totals, as text, by column position
    rows: pd.DataFrame  # the same rows: what `identify` gives, the POOL, impressions, results, spend, reach and revenue
    named_by: str  # the header of the column that names the variants
    total_rows: int
    mismatch: str | None  # how the report's own total differs from the sum of its rows


def read_report(path: Path, columns: Mapping[str, str] | None = None, encoding: str | None = None) -> AdReport:
    grid = best_sheet(path, columns or {}) if format_of(path) == "workbook" else read_cells(path, encoding)
    return parse_report(path, grid, columns or {})


def parse_report(path: Path, grid: Sequence[Sequence[str]], mapping: Mapping[str, str]) -> AdReport:
    columns = find_columns(path, grid, mapping)
    cells = pd.DataFrame(grid, index=range(1, len(grid) + 1), dtype=object).iloc[columns.row + 1 :]
    measures = columns.measures
    measured = [place for name in ("impressions", "results", "spend") for place in measures[name]]
    # Rows without any figure are notes, units, spacing or a repeated header.
    has_figure = matching(cells[list(set(measured))], re.compile(r"\d").search).any(axis=1)
    cells = cells[has_figure & (cells[measured[0]] != columns.header[measured[0]])]
    if cells.empty:
        raise UserError(f"{path} has no rows below its header. Export a period in which the ads ran.")
    # Google's own "Results" column holds text, such as "Purchase: 3.00".
    is_text = matching(cells[measures["results"]], re.compile(r"[^\W\d]: ").search).any()
    measures["results"] = [place for place in measures["results"] if not is_text[place]]
    if not measures["results"]:
        raise missing_column(path, "results")
    numbers = NumberReader(path, cells, columns)
    amounts = pd.DataFrame({name: numbers.of(name) for name in ("impressions", "spend", "results", "reach")})
    labels = find_totals(cells, columns, amounts.drop(columns="reach"))
    cells = cells.drop(labels.index)
    if cells.empty:
        raise UserError(f"{path} holds only totals. Export a row for each ad.")
    rows, named_by = identify(cells, columns)
    rows = rows.join(find_results(cells, columns, numbers, rows)).assign(
        currency=_currencies(cells, columns, rows["ad"]),
        impressions=amounts["impressions"].fillna(0),
        spend=amounts["spend"].fillna(0) if measures["spend"] else float("nan"),
        reach=amounts["reach"],
        revenue=numbers.of("revenue"),
    )
    totals = amounts.loc[labels.index, ["impressions", "spend"]].groupby(labels).sum()  # a report by day has one a day
    return AdReport(path, columns, cells, rows, named_by, len(labels), _mismatch(rows, totals))


def best_sheet(path: Path, columns: Mapping[str, str]) -> list[list[str]]:
    """The first sheet with a report. Meta's first merges the cells of names, so its raw one goes before that."""
    sheets = sorted(read_sheets(path), key=lambda sheet: sheet[0] != _RAW_SHEET)
    grids = ([list(map(str.strip, record.cells)) for record in records] for _, records in sheets)
    return next((grid for grid in grids if header_row(grid, columns) is not None), [])


def _currencies(cells: pd.DataFrame, columns: ReportColumns, ads: pd.Series) -> pd.Series:
    """From the spend's header, else a column of their own, else the signs in the spend's cells."""
    found = pd.Series(columns.currency, cells.index, dtype=object)
    for place in columns.measures["currency"][:1]:
        found = found.fillna(cells[place].map(normalise).str.upper().mask(cells[place].map(is_unnamed)))
    for place in columns.measures["spend"][:1] if found.isna().all() else []:
        found = cells[place].map(lambda cell: money[0] if (money := MONEY.search(cell)) else None)
    return fill_from_groups(found, ads, pd.Series(0, cells.index)).astype(object).fillna(UNKNOWN)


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
