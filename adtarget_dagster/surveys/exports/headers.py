"""Which rows of an export are its header, and which question each column belongs to."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby

from adtarget_dagster.inputs.headers import is_total
from adtarget_dagster.language.markup import without_entities, without_markup

Rows = list[list[str]]

SAMPLE_ROWS = 2000

# How tools join a question to one of its rows or tick boxes: Google Forms and LimeSurvey, REDCap, Qualtrics (now and
# formerly), KoboToolbox, and hand-made sheets.
_JOINED = [
    re.compile(pattern)
    for pattern in (
        r"(.*?) ?\[(.+)\]",
        r"(.+) \(choice=(.+)\)",
        r"(.+?) - (.+)",
        r"(.+?[?.:)])-(.+)",
        r"(.+?[?:)])\.? ?/ ?(.+)",
        r"(.+?\?)[.:]? (.+)",
        r"(.+?): (.+)",
        r"(\S+)/(.+)",
        r"(\w+?\d)_+(\w+)",
    )
]
_BRACKETED = re.compile(r"(.+?) ?[(（](?:choice=)?((?:[^()（）]|[(（][^()（）]*[)）])+)[)）]")  # Tally and REDCap
_UNNAMED = re.compile(r"Unnamed: \d+")  # what pandas leaves of a blank header


@dataclass(frozen=True)
class Heading:
    """What the header rows say of one column."""

    question: str
    part: str = ""  # a grid's row, or a tick box's option
    code: str = ""  # the tool's own name for the column
    added_by_tool: bool = False
    spanned: bool = False  # the file itself puts it under one question with its neighbours

    @property
    def text(self) -> str:
        return f"{self.question} [{self.part}]".strip() if self.part else self.question


def split_header(rows: Rows, header_rows: int | None = None) -> tuple[list[Heading], Rows]:
    """The columns' headings, and the rows of answers."""
    rows = [row for row in rows[_title_rows(rows) :] if any(row)]
    depth = header_rows or _header_depth(rows)
    header = [[_plain_text(cell) for cell in row] for row in rows[:depth] if not _are_import_ids(row)]
    repeats = rows[:depth]  # exports that were pasted together repeat their header
    body = [row for row in rows[depth:] if row not in repeats]
    if len(body) > 1 and is_total(body[-1]) and all(row[0] != body[-1][0] for row in body[:-1]):
        body.pop()
    if len(header) == 1:
        return _find_parts([Heading(text) for text in header[0]]), body
    if len(header) < depth or _are_codes(header[0], header[1]):
        texts = (text.replace(" - Selected Choice", "") for text in header[1])
        return _find_parts([Heading(t or code, code=code) for code, t in zip(header[0], texts, strict=True)]), body
    if _stands_alone(header[1], body):
        return _find_parts([Heading(text) for text in header[1]]), body
    return _spread_questions(header[0], header[1]), body


def _plain_text(cell: str) -> str:
    return "" if _UNNAMED.fullmatch(cell) else " ".join(without_entities(without_markup(cell)).split())


def _title_rows(rows: Rows) -> int:
    """Titles and notes above the header fill one cell, or a few that a blank row sets off."""
    filled = [sum(map(bool, row)) for row in rows[:20]]
    for place, count in enumerate(filled):
        set_off = 0 in filled[place : place + 4] and count <= 2 < max(filled)
        if count >= min(2, max(filled)) and not set_off:
            return place
    return 0


def _header_depth(rows: Rows) -> int:
    for depth, row in enumerate(rows[1:3], 2):
        if _are_import_ids(row):
            return depth
    if len(rows) > 1 and _is_header(rows[0], rows[1], rows[2:SAMPLE_ROWS]):
        return 3 if len(rows) > 2 and _is_header(rows[0], rows[2], rows[3:SAMPLE_ROWS]) else 2
    return 1


def _are_import_ids(row: list[str]) -> bool:
    """The last header row of Qualtrics."""
    return any(cell.startswith("{") and "ImportId" in cell for cell in row)


def _is_header(top: list[str], row: list[str], below: Rows) -> bool:
    """Is `row`, which follows the header row `top`, another one?"""
    firsts = [each[0] for each in below if each[0]]
    if firsts and sum(map(_is_numeric, firsts)) >= 0.9 * len(firsts):
        # Every response begins with its time or its id. SurveyMonkey's second header row has a blank there.
        if row[0] and _is_numeric(row[0]):
            return False
        if not row[0] and len(firsts) == len(below) and ("" in top or "Response" in row):
            return True
    elif _is_complete(top) and _is_complete(row) and not _may_be_explained(top, row):
        return False
    return _is_unlike_answers(top, row, below)


def _is_complete(row: list[str]) -> bool:
    return all(map(_plain_text, row)) and len(set(row)) == len(row)


def _may_be_explained(top: list[str], row: list[str]) -> bool:
    """Only names such as Q1 or fav_drink need a second row, which spells their questions out."""
    are_names = sum(" " not in cell for cell in top) > len(top) / 2
    are_coded = any(
        re.search(r"[\d_]", name) or name.lower() in text.lower() for name, text in zip(top, row, strict=True)
    )
    return are_names and (are_coded or len("".join(row)) > 2 * len("".join(top)))


def _is_unlike_answers(top: list[str], row: list[str], below: Rows) -> bool:
    """In any language, a header's cells are unlike the rest of their columns, while a respondent's are alike."""
    unlike = alike = 0
    for above, cell, column in zip(top, row, zip(*below, strict=True), strict=False):
        seen = Counter(filter(None, column))
        if not cell or not seen:
            continue
        if _is_numeric(cell):
            alike += any(map(_is_numeric, seen))
        elif cell in seen:
            if len(seen) > 1:
                alike += 1
            elif not _plain_text(above):  # a tick box, whose header is its one answer
                unlike += 1
        elif all(map(_is_numeric, seen)) or sum(count == 1 for count in seen.values()) <= 0.1 * seen.total():
            unlike += 1
    return unlike >= 2 and unlike > 2 * alike


def _is_numeric(cell: str) -> bool:
    """Numbers, dates and most ids."""
    return 2 * sum(map(str.isdigit, cell)) >= len(cell)


def _are_codes(first: list[str], second: list[str]) -> bool:
    """Qualtrics puts names such as Q1 above the questions, where SurveyMonkey puts options below them."""
    codes, texts = list(filter(None, first)), list(filter(None, second))
    complete = min(len(codes), len(texts)) >= 0.9 * max(len(codes), len(texts))
    varied = all(len(set(cells)) > len(cells) / 2 for cells in (codes, texts))
    return complete and varied and len("".join(texts)) >= len("".join(codes))


def _stands_alone(second: list[str], body: Rows) -> bool:
    """Is the second row a whole header, below the titles of sections? SurveyMonkey's is blank above the ids."""
    has_ids = len({row[0] for row in body if _is_numeric(row[0])}) > 0.9 * len(body)
    return "Response" not in second and (_is_complete(second) or (has_ids and all(second[:2])))


def _spread_questions(first: list[str], second: list[str]) -> list[Heading]:
    """SurveyMonkey writes a question once, above all its columns, and "Response" below one that stands alone."""
    questions: list[str] = []
    for text in first:
        questions.append(text or (questions[-1] if questions else ""))
    headings: list[Heading] = []
    labelled = any(label and questions.count(text) == 1 for text, label in zip(first, second, strict=True))
    leading = next((place for place, label in enumerate(second) if label), 0) if labelled else 0
    for question, run in groupby(enumerate(second), key=lambda pair: questions[pair[0]]):
        places, labels = zip(*run, strict=True)
        if len(labels) == 1:
            headings.append(Heading(question, added_by_tool=places[0] < leading))
        else:
            headings += [Heading(question, "" if label == "Response" else label, spanned=True) for label in labels]
    return headings


def _find_parts(headings: list[Heading]) -> list[Heading]:
    """Split `Rate us [Shipping]` and its like where a column nearby starts the same way."""
    readings = [
        [(found[1].strip(), found[2].strip()) for p in _JOINED if (found := p.fullmatch(heading.question[:2000]))]
        for heading in headings
    ]
    starts = [{h.question, *(start for start, _ in each)} for h, each in zip(headings, readings, strict=True)]
    bracketed = [_BRACKETED.fullmatch(heading.question[:2000]) for heading in headings]
    stems = Counter(stem for stem, _ in {found.groups() for found in bracketed if found})
    whole = {h.question for h in headings}
    parted = []
    for place, heading in enumerate(headings):
        near = range(max(place - 2, 0), min(place + 3, len(headings)))
        neighbours = [n for n in near if headings[n] != heading]
        shared = (pair for pair in readings[place] if any(pair[0] in starts[n] for n in neighbours))
        question, part = next(shared, (heading.question, ""))
        if (
            (found := bracketed[place])
            and stems[found[1]] > 1
            and (found[1] in whole or found[1].endswith(("?", "？")))
        ):
            question, part = found[1], found[2]
        parted.append(replace(heading, question=question, part=part))
    return parted
