"""A customer list's further columns: their headers, and what their cells hold."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from duckdb import DuckDBPyConnection

from adtarget_dagster.inputs.consent import REFUSAL, Answer, answer_of
from adtarget_dagster.inputs.fields import ReadReport
from adtarget_dagster.inputs.headers import words
from adtarget_dagster.language.folding import fold, word_pattern

_SAMPLE = 2_000  # filled cells
_ABOUT_ADS = word_pattern("ad ads advert* personali* target* retarget* remarketing sharing sale profiling")


@dataclass
class FileColumn:
    """A column that none of the standard headers claimed. Its cells are fetched only if a question needs them."""

    db: DuckDBPyConnection
    table: str
    name: str
    header: str

    @cached_property
    def label(self) -> str:
        """`HasOptedOut__c` gives `has opted out c`."""
        return fold(words(self.header))

    @cached_property
    def sample(self) -> Counter[str]:
        return self._count(f"(from {self.table} where {self.name} is not null limit {_SAMPLE})")

    @cached_property
    def cells(self) -> Counter[str]:
        """A blank cell counts as an empty text."""
        return self._count(self.table)

    @cached_property
    def answers(self) -> Counter[Answer]:
        answers: Counter[Answer] = Counter()
        for cell, count in self.cells.items():
            answers[answer_of(cell)] += count
        return answers

    @property
    def is_about_ads(self) -> bool:
        return bool(_ABOUT_ADS.search(self.label))

    def share(self, test: Callable[[str], object]) -> float:
        """Of the sample."""
        return sum(count for cell, count in self.sample.items() if test(cell)) / max(self.sample.total(), 1)

    def has_refusal(self) -> bool:
        found = f"select 1 from {self.table} where regexp_matches({self.name}, $1) limit 1"
        return bool(self.sample and self.db.execute(found, [REFUSAL]).fetchall())

    def _count(self, rows: str) -> Counter[str]:
        counts = f"select coalesce({self.name}, ''), count(*) from {rows} group by all"
        return Counter(dict(self.db.execute(counts).fetchall()))


def other_columns(db: DuckDBPyConnection, table: str, reading: ReadReport) -> list[FileColumn]:
    return [FileColumn(db, table, f"unused_{place}", header) for place, header in enumerate(reading.unused)]
