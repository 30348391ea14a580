"""Who chose what, whichever tool asked."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

Role = Literal["age", "gender"]


@dataclass(frozen=True)
class SurveyItem:
    """One answer to one question. A basket's item has no question."""

    question: str
    answer: str
    group: str  # shared by the rows of a grid, whose answers go together for dull reasons
    row: str = ""  # what a grid's row asks about
    role: Role | None = None

    @property
    def option(self) -> str:
        """What sets it apart within its group: a grid's row, or else the answer."""
        return self.row or self.answer

    @property
    def label(self) -> str:
        """`Gender: Female`, or `What is your age? 25-34`."""
        return f"{self.question}{': ' if self.question[-1:] not in '?？:' else ' '}{self.answer}".lstrip()


@dataclass(frozen=True)
class ColumnReading:
    """How one column of the file was read."""

    position: int
    header: str
    question: str | None
    read_as: str
    reason: str
    answered: int
    options: int


@dataclass(frozen=True)
class Responses:
    """`chosen` has a row for each respondent who answered anything, and a column for each item."""

    respondents: NDArray[np.int64]  # their numbers in the file, from 1; ids are not kept
    items: list[SurveyItem]
    chosen: sparse.csc_array
    columns: list[ColumnReading]
    flagged: int = 0  # rows left out as the tool's previews, tests or spam

    @cached_property
    def counts(self) -> NDArray[np.integer]:
        return np.diff(self.chosen.indptr)

    def answers(self) -> pa.Table:
        """A row for each option that a respondent chose."""
        by_respondent = self.chosen.tocsr()
        items = pa.array(by_respondent.indices)
        questions = pa.array([item.question or "item" for item in self.items]).dictionary_encode()
        answers = pa.array([item.answer for item in self.items]).dictionary_encode()
        respondents = self.respondents.repeat(np.diff(by_respondent.indptr))
        return pa.table({"respondent": respondents, "question": questions.take(items), "answer": answers.take(items)})

    def labels(self, items: NDArray[np.integer]) -> pa.Array:
        """Item numbers as text: a label for each number, or a list of labels for each row."""
        flat = pa.DictionaryArray.from_arrays(items.ravel().astype(np.int32), self._labels)
        if items.ndim == 1:
            return flat
        return pa.ListArray.from_arrays(np.arange(len(items) + 1, dtype=np.int32) * items.shape[1], flat)

    @cached_property
    def _labels(self) -> pa.Array:
        return pa.array([item.label for item in self.items], pa.string())

    def save(self, folder: Path) -> None:
        sparse.save_npz(folder / "chosen.npz", self.chosen, compressed=False)
        np.save(folder / "respondents.npy", self.respondents)
        (folder / "responses.json").write_text(json.dumps([self.items, self.columns, self.flagged], default=vars))

    @classmethod
    def load(cls, folder: Path) -> "Responses":
        items, columns, flagged = json.loads((folder / "responses.json").read_text())
        respondents, chosen = np.load(folder / "respondents.npy"), sparse.load_npz(folder / "chosen.npz")
        return cls(
            respondents, [SurveyItem(**i) for i in items], chosen, [ColumnReading(**c) for c in columns], flagged
        )
