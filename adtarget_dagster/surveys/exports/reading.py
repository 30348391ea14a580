"""An untouched export becomes `Responses`."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from adtarget_dagster.errors import UserError, did_you_mean
from adtarget_dagster.inputs.cells import read_cells
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.settings.surveys import ReadAs, SurveyFile
from adtarget_dagster.surveys.exports.baskets import Erased, detect_layout, read_baskets, read_long, table_rows
from adtarget_dagster.surveys.exports.columns import read_column
from adtarget_dagster.surveys.exports.headers import SAMPLE_ROWS, Heading, split_header
from adtarget_dagster.surveys.exports.options import spelling_key
from adtarget_dagster.surveys.exports.questions import SurveyColumn, form_questions
from adtarget_dagster.surveys.exports.tools import flagged_rows, mark_limesurvey, mark_quiz_points
from adtarget_dagster.surveys.responses import ColumnReading, Responses, SurveyItem


def read_responses(survey: SurveyFile, erased: Erased = ()) -> Responses:
    """Read `survey.responses`, leaving out anyone whose id or e-mail address is in `erased`."""
    path = survey.responses
    head = list(islice(table_rows(path, survey.encoding), SAMPLE_ROWS))
    layout = survey.layout or detect_layout(path, head, survey.columns)
    if layout == "baskets":
        responses = read_baskets(path, survey.encoding, erased)
    elif layout == "long":
        responses = read_long(path, survey.encoding, survey.columns, erased)
    else:
        responses = _read_survey(survey, erased)
    if not responses.items:
        raise UserError(
            f"{path} holds no answers: its columns read as ids, times or free text. "
            'Say how to read one under [survey], such as read_as = { "Your question" = "choice" }.'
        )
    return responses


def _read_survey(survey: SurveyFile, erased: Erased) -> Responses:
    rows = read_cells(survey.responses, survey.encoding)
    headings, body = split_header(rows, survey.header_rows) if any(map(any, rows)) else ([], [])
    if not body:
        raise UserError(f"{survey.responses} has no rows below its header. Export the individual responses.")
    overrides = _overrides(headings, survey.read_as)
    grid, numbers = np.array(body, dtype=object), np.arange(1, len(body) + 1)
    _blank_missing(grid)
    headings = mark_quiz_points(mark_limesurvey(headings, grid))
    columns = _read_columns(headings, grid, overrides)
    flagged = flagged_rows(columns, len(grid))
    if survey.keep_flagged or flagged.all():  # a file of nothing but tests is itself a trial
        flagged[:] = False
    if (left_out := flagged | _erased_rows(columns, erased)).any():
        grid, numbers = grid[~left_out], numbers[~left_out]
        columns = _read_columns(headings, grid, overrides)  # afresh, so that their answers shape nothing
    columns = form_questions(columns)
    items, chosen = _tabulate(columns, len(grid))
    answered = np.bincount(chosen.indices, minlength=len(grid)) > 0
    return Responses(numbers[answered], items, chosen[answered], list(map(_describe, columns)), int(flagged.sum()))


def _blank_missing(grid: NDArray[np.object_]) -> None:
    """R saves every blank as NA. In a file that has blanks, or in one column alone, NA is somebody's answer."""
    top = grid[:SAMPLE_ROWS]
    if (top == "NA").any(axis=0).sum() > 1 and not (top == "").any():
        grid[grid == "NA"] = ""


def _overrides(headings: Sequence[Heading], read_as: Mapping[str, ReadAs]) -> dict[int, ReadAs]:
    """The settings' choices, by position."""
    overrides: dict[int, ReadAs] = {}
    for key, kind in read_as.items():
        places = [
            place
            for place, heading in enumerate(headings, 1)
            if normalise(key) in map(normalise, (str(place), heading.text, heading.question, heading.code))
        ]
        if not places:
            texts = [heading.text for heading in headings]
            remedy = did_you_mean(key, texts, "Use a header or a position from survey_columns.")
            raise UserError(f"read_as under [survey] names '{key}', which is no column of the survey. {remedy}")
        overrides |= dict.fromkeys(places, kind)
    return overrides


def _read_columns(
    headings: Sequence[Heading], grid: NDArray[np.object_], overrides: Mapping[int, ReadAs]
) -> list[SurveyColumn]:
    columns = [SurveyColumn.of(place, heading, grid[:, place - 1]) for place, heading in enumerate(headings, 1)]
    for column in columns:
        column.content = read_column(column.heading, column.cells, len(grid), overrides.get(column.position))
        column.overruled = column.position in overrides
    return [column for column in columns if column.cells or column.heading.text]


def _erased_rows(columns: Sequence[SurveyColumn], erased: Erased) -> NDArray[np.bool_]:
    rows = np.zeros(len(columns[0].codes), dtype=bool)
    for column in columns if erased else ():
        if column.content.kind in ("id", "email", "text", "metadata", "ignore") and _may_identify(column):
            rows |= column.rows_where(lambda cell: cell in erased or cell.lower() in erased)
    return rows


def _may_identify(column: SurveyColumn) -> bool:
    """A progress of 100 or a duration of 17 seconds is not user 100 or user 17."""
    return column.content.kind in ("id", "ignore") or not all(map(str.isdigit, column.cells))


def _tabulate(columns: Sequence[SurveyColumn], rows: int) -> tuple[list[SurveyItem], sparse.csc_array]:
    numbers: dict[tuple[str, str], int] = {}
    items: list[SurveyItem] = []
    people, choices = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for column in columns:
        options = [column.content.options.get(cell, []) for cell in column.distinct]
        for answer in sorted(set(chain.from_iterable(options))):
            if numbers.setdefault((column.question, spelling_key(answer)), len(items)) == len(items):
                items.append(SurveyItem(column.question, answer, column.group, column.row, column.role))
        if held := [numbers[column.question, spelling_key(answer)] for answer in chain.from_iterable(options)]:
            ends = np.cumsum([0, *map(len, options)])
            of_cell = sparse.csr_array((np.ones(len(held), bool), held, ends), (len(options), len(items)))
            of_row = of_cell[column.codes].tocoo()
            people.append(of_row.row.astype(np.int32))
            choices.append(of_row.col.astype(np.int32))
    places = (np.concatenate(people), np.concatenate(choices))
    return items, sparse.csc_array((np.ones(len(places[0]), bool), places), (rows, len(items)))


def _describe(column: SurveyColumn) -> ColumnReading:
    content = column.content
    options = set(chain.from_iterable(content.options.values()))
    unread = sum(count for cell, count in column.cells.items() if cell not in content.options)
    left_out = f"; {unread:,} unreadable left out" if unread and content.kind in ("number", "age") else ""
    return ColumnReading(
        position=column.position,
        header=column.heading.text,
        question=column.question if options else None,
        read_as=column.role or content.kind,
        reason=content.reason + left_out,
        answered=sum(column.cells.values()),
        options=len(options),
    )
