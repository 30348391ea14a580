"""An attribute's values, as a few segments that are large enough to measure."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.numbers import BLANKS, decimal_mark, parse_number
from adtarget_dagster.inputs.times import INFINITE

MIN_PEOPLE = 30
"""In a segment with a name of its own. Rarer values, which could name a person, are never stored."""

_MAX_CATEGORIES, _FEW_NUMBERS, _RANGES = 12, 6, 4
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Segments(NamedTuple):
    codes: np.ndarray  # each person's place in `labels`
    labels: list[str]


def of_text(column: pa.ChunkedArray) -> Segments:
    """Numbers and dates give quarters. Words give the commonest, whatever their letter case, and the rest as one."""
    encoded = column.fill_null("").combine_chunks().dictionary_encode()
    codes = encoded.indices.to_numpy()
    of_distinct = _of_distinct(encoded.dictionary, np.bincount(codes))
    return Segments(of_distinct.codes.astype(np.uint8)[codes], of_distinct.labels)


def _of_distinct(texts: pa.Array, people: np.ndarray) -> Segments:
    lower = pc.utf8_lower(texts)
    known = pc.if_else(pc.is_in(lower, pa.array(BLANKS + INFINITE)), None, texts)
    if (numbers := _as_numbers(known)) is not None:
        return of_numbers(numbers, people)
    if all(_ISO_DATE.match(text) for text in known.drop_null()[:100].to_pylist()):
        days = pd.to_datetime(known.to_pandas().str[:10], format="%Y-%m-%d", errors="coerce")
        return of_numbers((days - pd.Timestamp(0)).dt.days.to_numpy(float), people, dates=True)
    folded = pc.utf8_rtrim(pc.utf8_normalize(lower, "NFKC"), ".").dictionary_encode().indices.to_numpy()
    counts = np.bincount(folded, people)
    common = [each for each in np.argsort(-counts, kind="stable")[:_MAX_CATEGORIES] if counts[each] >= MIN_PEOPLE]
    named = sorted((texts[int((folded == each).argmax())].as_py() or "(blank)", each) for each in common)
    places = np.full(len(counts), len(named))
    places[[each for _, each in named]] = range(len(named))
    return Segments(places[folded], [*(name for name, _ in named), "(other)"])


def of_numbers(
    values: np.ndarray, people: np.ndarray | None = None, *, dates: bool = False, missing: str = "(blank)"
) -> Segments:
    """`people` says how many have each value, unless there is a value for each person."""
    known = ~np.isnan(values)
    distinct, places = np.unique(values[known], return_inverse=True)
    counts = np.bincount(places, None if people is None else people[known])
    ranges = np.arange(len(distinct))
    if len(distinct) > _FEW_NUMBERS:
        ranges = ((counts.cumsum() - counts / 2) / counts.sum() * _RANGES).astype(int)
    starts = np.flatnonzero(np.diff(ranges, prepend=-1))
    lows, highs = distinct[starts], np.append(distinct[starts[1:] - 1], distinct[-1:])

    def shown(value: float) -> str:
        if dates:
            return str(np.datetime64(int(value), "D"))
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"

    labels = []
    for low, high in zip(lows, highs, strict=True):
        if low == high:
            labels.append(shown(low))
        elif high == highs[-1]:
            labels.append(f"{shown(low)} or {'later' if dates else 'more'}")
        else:
            labels.append(f"up to {shown(high)}" if low == lows[0] else f"{shown(low)} to {shown(high)}")
    return Segments(np.where(known, np.searchsorted(lows, values, "right") - 1, len(lows)), [*labels, missing])


def _as_numbers(texts: pa.Array) -> np.ndarray | None:
    try:
        return np.asarray(pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        try:
            mark = decimal_mark(texts.drop_null()[:1000].to_pylist(), usual=".")
            return np.array([parse_number(text.as_py() or "", mark) for text in texts], float)
        except (UserError, ValueError):
            return None
