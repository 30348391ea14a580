"""A report's cells as numbers."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.reports.headers import ReportColumns
from adtarget_dagster.inputs.files import format_of
from adtarget_dagster.inputs.numbers import Mark, decimal_mark, parse_number

MONEY = re.compile(r"[A-Z]{0,3}[$€£¥￥₹₴]|\b[A-Z]{3}\b|[₽₺₩₫฿₱₪円]|zł|Kč|Rp|RM|TL|(kr|Rs|руб|грн)\.?")
_ONES = str.maketrans("23456789", "1" * 8)


class NumberReader:
    """Reads the columns of figures, all with the one decimal mark that the report uses."""

    def __init__(self, path: Path, cells: pd.DataFrame, columns: ReportColumns) -> None:
        self._path, self._cells, self._columns = path, cells, columns
        self._mark = self._decimal_mark()

    def of(self, measure: str) -> pd.Series:
        """A measure's best column, or NaN if the report has none."""
        places = self._columns.measures[measure]
        return self.at(places[0]) if places else pd.Series(np.nan, self._cells.index)

    def at(self, place: int) -> pd.Series:
        header, distinct = self._columns.header[place], self._cells[place].drop_duplicates()
        is_plain = distinct.str.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?" if self._mark == "." else "[0-9]{1,15}")
        values: dict[str, float | None] = {cell: float(cell) for cell in distinct[is_plain]}
        for row, cell in distinct[~is_plain].items():
            try:
                values[cell] = parse_number(unicodedata.normalize("NFKC", MONEY.sub("", cell)), self._mark)
                if (values[cell] or 0) < 0 and place not in self._columns.measures["revenue"]:  # refunds
                    raise ValueError
            except ValueError:
                raise UserError(
                    f"{self._path}, row {row}: '{header}' is not a number of 0 or more. "
                    "Correct it, or export the report again.",
                    private=f"It reads: {cell[:60]}",
                ) from None
        return self._cells[place].map(values).astype(float) / (1e6 if "micro" in header.lower() else 1)

    def _decimal_mark(self) -> Mark:
        """Impressions are whole, so a mark in them groups thousands. Failing that, the other figures tell."""
        measures, where = self._columns.measures, str(self._path)
        impressions = self._cells[measures["impressions"][0]].unique()
        if any(re.search(r"\d[.,]\d", cell) for cell in impressions):
            return decimal_mark(impressions, where=where, whole=True)
        places = [place for name in ("spend", "results", "reach") for place in measures[name]]
        shapes = {cell.translate(_ONES): cell for cell in pd.unique(self._cells[places].to_numpy().ravel())}
        figures = (MONEY.sub("", cell) for cell in shapes.values())
        ungrouped = any(re.fullmatch(r"\d{4,}", cell) for cell in impressions)  # then 7.125 is no thousand either
        is_plain = ungrouped or format_of(self._path) == "workbook"
        return decimal_mark(figures, where=where, usual="." if is_plain else None)
