"""How `adtarget init` tells a survey's responses."""

import re

from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match


# STARTER: use the survey's own reader.
def _responses(head: FileHead) -> Match | None:
    questions = sum(bool("?" in name or re.fullmatch(r"Q\d+(_\w+)?", name)) for name in head.columns)
    if questions >= 2 or head.find(["RespondentID", "ResponseId"]):
        return Match(Evidence.CERTAIN)
    if head.is_named("surveys?|responses|answers|questionnaire|poll|baskets?|dat"):
        return Match(Evidence.NAME)
    return Match(Evidence.SHAPE) if head.is_ragged and head.path.suffix.lower() == ".csv" else None


INPUTS = [InputKind("survey", "responses", "as the survey tool exported it", _responses)]
