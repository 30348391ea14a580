"""What is no response: Qualtrics' previews, tests and spam, LimeSurvey's own columns, and a quiz's points."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from adtarget_dagster.inputs.headers import normalise, words
from adtarget_dagster.language.markup import without_entities
from adtarget_dagster.surveys.exports.headers import Heading
from adtarget_dagster.surveys.exports.questions import SurveyColumn

_PREVIEW, _TEST, _SPAM = 1, 2, 8  # bits of a numeric Status, which also tells imported and offline responses
_WORDED = re.compile(r"preview|\btest\b|spam", re.IGNORECASE)
_LIMESURVEY_START = re.compile(r"[\d.]+\t(\d.{3,9}\d.*|[YN]?)\t-?\d*(\.0)?\t(?!no$)[a-z]{2}(-[\w-]+)?")
_LIMESURVEY_NAMES = re.compile(r"seed|token|accesscode|ipaddr|refurl|referrerurl|datestamp")
_LIMESURVEY_TIMINGS = re.compile(r"interviewtime|totaltime|(group|question)time(\d+|:.*)")


def is_limesurvey(rows: list[list[str]]) -> bool:
    """In any language, its rows start with an id, a time, the last page and a language's code."""
    alike = sum(len(row) > 4 and bool(_LIMESURVEY_START.fullmatch("\t".join(row[:4]))) for row in rows)
    return alike > 0.9 * len(rows)


def mark_limesurvey(headings: list[Heading], grid: NDArray[np.object_]) -> list[Heading]:
    """Flag its own columns, and blank the N/A that it writes for questions that were not shown."""
    if not is_limesurvey(grid[:100].tolist()):
        return headings
    grid[grid == "N/A"] = ""
    names = [normalise(heading.text) for heading in headings]
    timings = next((place for place, name in enumerate(names) if _LIMESURVEY_TIMINGS.fullmatch(name)), len(names))
    own = {2, 3, *range(timings, len(names)), *(n for n, name in enumerate(names) if _LIMESURVEY_NAMES.fullmatch(name))}
    own |= {place for place, heading in enumerate(headings) if _is_display(heading, grid[:, place])}
    return [replace(heading, added_by_tool=place in own) for place, heading in enumerate(headings)]


def _is_display(heading: Heading, cells: NDArray[np.object_]) -> bool:
    """LimeSurvey gives a text that was only shown as the answer to itself."""
    shown = set(cells) - {""}
    return len(shown) == 1 and normalise(without_entities(shown.pop()))[:20] == normalise(heading.text)[:20]


def mark_quiz_points(headings: list[Heading]) -> list[Heading]:
    """Microsoft Forms follows each question of a quiz with `Points - ...` and `Feedback - ...`."""
    names = [words(heading.text) for heading in headings]
    if "total points" not in names:
        return headings
    own = {"total points", "quiz feedback", *(f"{kind} {name}" for name in names for kind in ("points", "feedback"))}
    return [
        replace(each, added_by_tool=True) if name in own else each for each, name in zip(headings, names, strict=True)
    ]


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
