"""Columns become questions: tick boxes and repeats are joined, and the respondent's age and gender are found."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adtarget_dagster.language.demographics import ABOUT_OTHERS, ASKS_AGE, ASKS_GENDER, ages_of, gender_of
from adtarget_dagster.language.folding import fold
from adtarget_dagster.language.markup import without_entities
from adtarget_dagster.surveys.exports.columns import Content
from adtarget_dagster.surveys.exports.headers import Heading
from adtarget_dagster.surveys.exports.options import spelling_key
from adtarget_dagster.surveys.responses import Role

_TICKS = "1 1.0 x ✓ ✔ true checked selected on y yes ja oui si да wahr vrai verdadero"
TICKED = frozenset(_TICKS.split())
UNTICKED = frozenset({"0", "0.0", "false", "unchecked", "not selected", "off", "falsch", "faux", "falso"})
_NOT_SHOWN = re.compile(r"[^\W\d][./] ?[^\W\d]\.?")  # N/A, N/D, k.A.
_INSTRUCTION = re.compile(r"\s*\(?(please )?(select|check|tick|choose|mark) all that apply\.?\)?\.?", re.IGNORECASE)


@dataclass
class SurveyColumn:
    """One column of an export, and what has been decided about it."""

    position: int
    heading: Heading
    codes: NDArray[np.intp]  # for each row, the place of its cell in `distinct`
    distinct: list[str]
    content: Content
    overruled: bool = False
    question: str = ""
    group: str = ""
    row: str = ""
    role: Role | None = None

    @classmethod
    def of(cls, position: int, heading: Heading, cells: NDArray[np.object_]) -> "SurveyColumn":
        codes, distinct = pd.factorize(cells)
        merged, plain = pd.factorize(np.array([without_entities(cell).strip() for cell in distinct], dtype=object))
        return cls(position, heading, merged[codes], plain.tolist(), Content("empty", ""))

    @cached_property
    def cells(self) -> dict[str, int]:
        counts = dict(zip(self.distinct, np.bincount(self.codes).tolist(), strict=True))
        counts.pop("", None)
        if self.heading.code:
            counts.pop("-99", None)  # Qualtrics: seen, but not answered
        return counts

    def rows_where(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        return np.array([bool(cell and test(cell)) for cell in self.distinct], dtype=bool)[self.codes]

    def share(self, test: Callable[[str], object]) -> float:
        """The share of those who answered whose first answer passes."""
        options = self.content.options
        return sum(self.cells[c] for c in options if options[c] and test(options[c][0])) / sum(self.cells.values())


def form_questions(read: Sequence[SurveyColumn]) -> list[SurveyColumn]:
    """Give each column its question, its group and its role. A ranking becomes a column for each option."""
    columns = [each for column in read for each in (_ranks(column) if column.content.kind == "ranking" else [column])]
    for _, run in groupby(columns, key=lambda column: column.heading.question):
        _name_run(list(run))
    _join_loose_ticks(columns)
    _number_repeats([column for column in columns if column.content.options])
    single = [column for column in columns if column.content.kind in ("choice", "number") and not column.row]
    _give_role("gender", columns, [column for column in single if _asks_gender(column)])
    _give_role("age", columns, [column for column in single if _asks_age(column)])
    return columns


def _ranks(ranking: SurveyColumn) -> Iterator[SurveyColumn]:
    """A grid with each option's place, which is how most tools export a ranking."""
    orders = ranking.content.options
    for option in sorted({option for order in orders.values() for option in order}):
        places = {cell: [str(order.index(option) + 1)] for cell, order in orders.items() if option in order}
        heading = Heading(ranking.heading.text, option, spanned=True)
        yield replace(ranking, heading=heading, content=replace(ranking.content, options=places))


def _name_run(run: list[SurveyColumn]) -> None:
    """Neighbours under one question are its tick boxes, or the rows of its grid."""
    _drop_not_shown(run)
    _drop_joined(run)
    boxes = [column for column in run if len(run) > 1 and _is_tick_box(column)]
    answered = [column for column in run if column.content.options]
    are_boxes = len(boxes) > len(answered) / 2 or len(boxes) == len(answered) - 1 > 1
    for column in run:
        column.group = _INSTRUCTION.sub("", column.heading.question) or f"Column {run[0].position}"
        column.question = _INSTRUCTION.sub("", column.heading.text) or f"Column {column.position}"
    for column in answered if are_boxes else ():
        if _is_tick_box(column):
            _tick(column, column.group, column.heading.part)
        elif not column.overruled and 1 in column.cells.values():
            column.content = Content("text", "free text among tick boxes")
    for column in () if are_boxes else answered:
        others = (other for other in answered if other is not column)
        if any(_share_a_scale(column, other) for other in others):
            column.row = column.heading.part
        elif len(answered) == 1 and column.heading.spanned:  # "Response", in some language, beside an "Other" box
            column.question = column.group
        elif not column.heading.spanned:  # "About you - Age" and "About you - Town" only start alike
            column.group = column.question


def _drop_joined(run: list[SurveyColumn]) -> None:
    """Tally and KoboToolbox give the ticks twice: joined in one column, and then as a column for each option."""
    joined, *boxes = run
    if len(boxes) < 2 or joined.heading.part or not joined.cells or any(column.overruled for column in run):
        return
    ticked = np.any([box.rows_where(lambda cell: fold(cell) in TICKED) for box in boxes], axis=0)
    answered = joined.rows_where(bool)
    if (ticked & answered).sum() >= 0.9 * (ticked | answered).sum() and all(len(box.cells) <= 3 for box in boxes):
        joined.content = Content("repeat", "the tick boxes beside it give the same answers")
        for box in boxes:
            box.cells = {cell: count for cell, count in box.cells.items() if fold(cell) in TICKED | UNTICKED}


def _drop_not_shown(run: list[SurveyColumn]) -> None:
    """A mark such as N/A that always fills a whole row of yes-or-no columns says that they were never shown."""
    for mark in filter(_NOT_SHOWN.fullmatch, list(run[0].cells)):
        marked = [column for column in run if mark in column.cells]
        together = len({column.rows_where(mark.__eq__).tobytes() for column in marked}) == 1
        if together and len(marked) > 1 and all(len(column.cells) <= 3 for column in marked):
            for column in marked:
                del column.cells[mark]
                column.content.options.pop(mark, None)


def _share_a_scale(one: SurveyColumn, other: SurveyColumn) -> bool:
    return one.content.kind == other.content.kind == "number" or not one.cells.keys().isdisjoint(other.cells)


def _is_tick_box(column: SurveyColumn) -> bool:
    ticks = set(map(spelling_key, column.cells)) - UNTICKED
    is_scale = "0" in column.cells and any(fold(tick) not in TICKED for tick in ticks)  # as with 0 or 5
    return column.content.kind in ("choice", "choices") and not column.overruled and len(ticks) <= 1 and not is_scale


def _tick(column: SurveyColumn, question: str, option: str) -> None:
    ticks = [cell for cell in column.cells if cell.casefold() not in UNTICKED]
    options = {tick: [option if option and (tick.isdigit() or fold(tick) in TICKED) else tick] for tick in ticks}
    column.question = column.group = question
    column.content = Content("tick box", "one of a question's tick boxes", options)


def _join_loose_ticks(columns: Sequence[SurveyColumn]) -> None:
    """Neighbours that each hold one option's wording or nothing are one question, whatever their headers."""

    def is_loose(column: SurveyColumn) -> bool:
        worded = len(column.cells) == 1 and fold(next(iter(column.cells))) not in TICKED
        return worded and "" in column.distinct and _is_tick_box(column)

    for loose, neighbours in groupby(columns, key=is_loose):
        run = list(neighbours)
        for column in run if loose and len(run) > 1 else ():
            _tick(column, run[0].question, "")


def _number_repeats(columns: Sequence[SurveyColumn]) -> None:
    """A form's branches repeat a question for different people. A repeat that the same people answer is another."""
    answered: dict[str, NDArray[np.bool_]] = {}
    repeats: Counter[str] = Counter()
    for column in columns:
        if column.content.kind == "tick box":
            continue
        rows = column.rows_where(column.content.options.get)
        earlier = answered.setdefault(column.question, np.zeros_like(rows))
        if (earlier & rows).any():
            repeats[column.question] += 1
            column.question += f" ({repeats[column.question] + 1})"
        else:
            earlier |= rows


def _asks_gender(column: SurveyColumn) -> bool:
    if {"H", "M"} <= set(map(str.upper, column.cells)):  # M is then for mujer or mulher, and would be read as male
        return False
    genders = {gender_of(cell) for cell in column.cells} - {None}
    named = ASKS_GENDER.search(fold(column.heading.text + " " + column.heading.code))
    return len(genders) >= (1 if named else 2) and column.share(gender_of) >= (0.5 if named else 0.85)


def _asks_age(column: SurveyColumn) -> bool:
    named = ASKS_AGE.search(fold(f"{column.heading.text} {column.heading.code}").replace("_", " "))
    return bool(named) and column.share(lambda answer: (ages_of(answer) or (0, 0))[1] >= 13) >= 0.7


def _give_role(role: Role, columns: Sequence[SurveyColumn], candidates: list[SurveyColumn]) -> None:
    """The user's choice wins; else the plainest question, since "Age" is the respondent's and "Age of car" is not."""
    own = [c for c in candidates if not c.overruled and not ABOUT_OTHERS.search(fold(c.heading.text))]
    configured = [column for column in columns if column.content.kind == role]
    best = min(configured or own, key=lambda column: len(column.question), default=None)
    for column in columns:
        if best and column.question == best.question:
            column.role = role
    for column in own if best else ():
        column.group = role  # an age and an age group restate each other
    for column in configured:
        column.group = role
