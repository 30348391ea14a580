"""The rows that Qualtrics itself marks as no real response: previews, generated tests and spam."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.surveys.exports.questions import SurveyColumn

_PREVIEW, _TEST, _SPAM = 1, 2, 8  # bits of a numeric Status, which also tells imported and offline responses
_WORDED = re.compile(r"preview|\btest\b|spam", re.IGNORECASE)


def flagged_rows(columns: Sequence[SurveyColumn], rows: int) -> NDArray[np.bool_]:
    """Status is worded in the account's language, so the channel, which never is, counts too."""
    # The tool's columns come first, and the oldest exports name them in the second row, below V1, V2 and so on.
    named = {
        normalise(name): column
        for column in reversed(columns)
        if column.heading.code
        for name in (column.heading.code, column.heading.text)
    }
    flagged = np.zeros(rows, dtype=bool)
    if "status" in named and ("responseid" in named or "progress" in named):
        flagged |= named["status"].rows_where(_is_flag)
    if "distributionchannel" in named:
        flagged |= named["distributionchannel"].rows_where(_WORDED.fullmatch)
    return flagged


def _is_flag(status: str) -> bool:
    return bool(int(status) & (_PREVIEW | _TEST | _SPAM) if status.isdecimal() else _WORDED.search(status))
