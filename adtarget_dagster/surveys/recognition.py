"""How `adtarget init` tells a survey's responses."""

import re

from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match
from adtarget_dagster.surveys.exports.baskets import find_layout
from adtarget_dagster.surveys.exports.headers import split_header
from adtarget_dagster.surveys.exports.tools import is_limesurvey

_QUESTION = re.compile(r"[?？؟]|^Q\d+(_\w+)?$")


def _responses(head: FileHead) -> Match | None:
    rows = [[cell.strip() for cell in record.cells] for record in head.records]
    is_named = head.is_named("surveys?|responses|answers|questionnaire|poll|baskets?|dat")
    by_name = Match(Evidence.NAME) if is_named else None
    if find_layout(head.path, rows, {}) == "baskets":
        return by_name or (Match(Evidence.SHAPE) if head.path.suffix.lower() == ".csv" else None)
    width = max(map(len, rows))
    headings, body = split_header([row + [""] * (width - len(row)) for row in rows])
    questions = sum(bool(_QUESTION.search(each.text) or _QUESTION.search(each.code)) for each in headings)
    if questions >= 2 or head.find(["RespondentID", "ResponseId", "SubmissionId"]) or is_limesurvey(body):
        return Match(Evidence.CERTAIN)
    return by_name


INPUTS = [InputKind("survey", "responses", "as the survey tool exported it", _responses)]
