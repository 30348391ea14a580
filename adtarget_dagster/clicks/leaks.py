"""Columns of a log that must not become features, and why."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from adtarget_dagster.inputs.headers import mentions, words

_OUTCOME = (
    r"(play|watch|view|stay|dwell|engagement|session|click) (time|duration|seconds|ms|ratio)|dwell|time on \w+|"
    r"long view|conversions?|converted|purchased?|revenue|order value|installed|bounced?|clicks?|clicked|ctr|"
    r"liked|shared|is (like|follow|comment|forward|share|hate|buy|install|profile enter)|attributed|attribution"
)
_ROW_ID = (
    r"((impression|imp|request|event|auction|bid|row|log|instance|transaction) ?)?(id|uuid|guid)|index|unnamed 0|"
    r"key part"
)
_PERSONAL = r"e ?mail|phone number|^phone$|ip|(first|last|full) name|street"
_TIME = r"timestamp|datetime|^(date|dt|ts|time|day|hour|minute|hourmin)( ms)?$"
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_TELLING_AUC = 0.9


def reason_to_leave_out(name: str, cells: Sequence[str], clicked: Sequence[bool]) -> str | None:
    filled = [cell for cell in cells if cell]
    distinct = set(filled)
    if mentions(name, _OUTCOME):
        return "its name suggests an outcome, known only after the impression"
    if mentions(name, _PERSONAL):
        return "it identifies a person"
    if _only_set_on_clicks(cells, clicked):
        return "it is only set on clicked rows, so it looks like an outcome"
    if _held_out_auc(_banded(cells, distinct), clicked) > _TELLING_AUC:
        return "it all but gives the click away, so it looks like an outcome"
    if mentions(name, _TIME) or (len(distinct) > 1 and all(map(_MOMENT.fullmatch, distinct))):
        return "it is a time; the hour and minute come from the time column"
    if len(distinct) > 100 and sum("." in cell and bool(_NUMBER.fullmatch(cell)) for cell in distinct) > 50:
        return "it is a measurement, and fields are categories; put it in bands to use it"
    is_unique = len(distinct) > 0.98 * len(filled)
    if is_unique and (len(filled) >= 100 or (filled and re.fullmatch(_ROW_ID, words(name)))):
        return "nearly every row has its own value, so it looks like a unique id"
    return "it is blank" if cells and not filled else None


def _only_set_on_clicks(cells: Sequence[str], clicked: Sequence[bool]) -> bool:
    unclicked = Counter(cell for cell, click in zip(cells, clicked, strict=True) if not click)
    if len(unclicked) != 1 or unclicked.total() < 50:
        return False
    # A rare value could fall on clicks alone by chance, with the click rate to the power of its count.
    others = sum(cell not in unclicked for cell in cells)
    return (sum(clicked) / len(clicked)) ** others < 1e-4


def _banded(cells: Sequence[str], distinct: set[str]) -> Sequence[Hashable]:
    """Numbers with many values, in twenty bands, so that each band has rows to learn from."""
    if len(distinct) <= 20 or not all(map(_NUMBER.fullmatch, distinct)):
        return cells
    band = {cell: 20 * rank // len(distinct) for rank, cell in enumerate(sorted(distinct, key=float))}
    return [band.get(cell) for cell in cells]


def _held_out_auc(values: Sequence[Hashable], clicked: Sequence[bool]) -> float:
    """How well each value's click rate in the even rows ranks the odd rows."""
    rows = list(zip(values, clicked, strict=True))
    shown = Counter(value for value, _ in rows[::2])
    clicks = Counter(value for value, click in rows[::2] if click)
    usual = clicks.total() / max(shown.total(), 1)
    by_rate: defaultdict[float, list[int]] = defaultdict(lambda: [0, 0])
    for value, click in rows[1::2]:
        by_rate[(clicks[value] + usual) / (shown[value] + 1)][click] += 1
    misses = hits = 0
    wins = 0.0
    for _, (missed, hit) in sorted(by_rate.items()):
        wins += hit * (misses + missed / 2)
        misses, hits = misses + missed, hits + hit
    return wins / (misses * hits) if min(misses, hits) >= 15 else 0.5
