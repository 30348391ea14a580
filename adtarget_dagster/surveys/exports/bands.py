"""Numbers become bands, since few people give the very same one."""

import re
from contextlib import suppress

import numpy as np

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.numbers import decimal_mark, parse_number
from adtarget_dagster.language.demographics import AGE_BANDS, ages_of
from adtarget_dagster.surveys.exports.options import Cells, Options

_NUMBER = re.compile(r"[-$€£¥₹]?\s?\d+([,. ]\d{3})*([.,]\d+)?(\s?[%€$])?")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def age_in(cell: str) -> int | None:
    """The age in `34` or `34 years old`, but not in a range or a sentence."""
    first, last = ages_of(cell) or (0, 0)
    return first if 0 < first == last and cell[0].isdigit() and len(cell.split()) <= 3 else None


def numbers_in(cells: Cells) -> dict[str, float]:
    """Respondents type 1.5 and 1,5 in one column, so a cell that cannot follow the column's mark keeps its own."""
    written = list(filter(is_number, cells))
    try:
        usual = decimal_mark(written, whole=True)
    except UserError:
        usual = "."
    numbers: dict[str, float] = {}
    for mark in (usual, ".", ","):
        for cell in written:
            with suppress(ValueError):
                numbers[cell] = numbers[cell] if cell in numbers else parse_number(cell, mark) or 0.0
    return numbers


def age_bands(cells: Cells) -> Options:
    ages = {cell: age for cell in cells if (age := age_in(cell))}
    bands = {cell: [AGE_BANDS[max(first for first in AGE_BANDS if first <= age)]] for cell, age in ages.items()}
    return _set_phrases(cells) | bands


def quantile_bands(cells: Cells) -> Options:
    """Up to four bands, each named by its least and greatest number."""
    numbers = numbers_in(cells)
    values, weights = np.array(list(numbers.values())), [cells[cell] for cell in numbers]
    edges = np.unique(np.quantile(values, [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf"))
    bands = edges.searchsorted(values)
    names = {}
    for band in np.unique(bands):
        ends = dict.fromkeys((values[bands == band].min(), values[bands == band].max()))
        names[band] = " to ".join(f"{end:.10g}" for end in ends)
    return _set_phrases(cells) | {cell: [names[band]] for cell, band in zip(numbers, bands, strict=True)}


def _set_phrases(cells: Cells) -> Options:
    """Among numbers, a repeated text such as "Prefer not to say" is an option."""
    return {cell: [cell] for cell, count in cells.items() if count > 1 and not is_number(cell)}
