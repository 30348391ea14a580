"""How `adtarget init` tells a survey's responses."""

import re

from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match
from adtarget_dagster.surveys.exports.baskets import detect_layout
from adtarget_dagster.surveys.exports.columns import is_anonymous
from adtarget_dagster.surveys.exports.headers import split_header
from adtarget_dagster.surveys.exports.tools import is_limesurvey

_QUESTION = re.compile(r"[?？؟]|^Q\d+(_\w+)?$")


def _responses(head: FileHead) -> Match | None:
    rows = [[cell.strip() for cell in record.cells] for record in head.records]
    is_named = head.is_named("surveys?|responses|answers|questionnaire|poll|baskets?|dat")
    by_name = Match(Evidence.NAME) if is_named else None
    if detect_layout(head.path, rows, {}) == "baskets":
        return by_name or (Match(Evidence.SHAPE) if head.path.suffix.lower() == ".csv" else None)
    width = max(map(len, rows))
    headings, body = split_header([row + [""] * (width - len(row)) for row in rows])
    questions = sum(bool(_QUESTION.search(each.text) or _QUESTION.search(each.code)) for each in headings)
    is_microsofts = bool(body) and width > 4 and all(row[0].isdecimal() and is_anonymous(row[3]) for row in body)
    has_tool_column = head.find(["RespondentID", "ResponseId", "SubmissionId", "Completion time"])
    if questions >= 2 or has_tool_column or is_microsofts or is_limesurvey(body):
        return Match(Evidence.CERTAIN)
    return by_name


INPUTS = [InputKind("survey", "responses", "as the survey tool exported it", _responses)]
