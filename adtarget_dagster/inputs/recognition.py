"""How a feature tells `adtarget init` which files it can read. Each lists its `INPUTS` in its own recognition.py."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.cells import iter_records
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.headers import find_column, mentions
from adtarget_dagster.inputs.layout import find_layout, likely_header
from adtarget_dagster.inputs.rows import Row

_MAX_CHARACTERS = 10_000_000


class Evidence(IntEnum):
    """A file goes to the input with the strongest evidence, and among equals to the one that reads most columns."""

    SHAPE = 1  # such as two numbers on each line
    NAME = 2
    HEADER = 3
    HEADER_AND_NAME = 4
    CERTAIN = 5  # a tool's own export, or a file that would do harm as anything else


@dataclass(frozen=True)
class Match:
    """Why a file is taken for an input."""

    evidence: Evidence
    headers: dict[str, str] = field(default_factory=dict)
    """The file's header for each of our columns that it has."""
    problem: str = ""
    """Why it cannot be used although it is this input, such as "it has no column of times"."""


class Setting(NamedTuple):
    """A line of adtarget.toml. With no key it is a remark, which is shown on the terminal too."""

    key: str = ""
    value: object = None
    comment: str = ""
    commented_out: bool = False


@dataclass(frozen=True)
class FileHead:
    """The start of a file. It is read when first asked for, which raises UserError if it is no table."""

    path: Path
    max_rows: int = 200
    folders: str = ""
    """Those between the project's folder and the file, such as "crm/unsubscribed"."""

    @cached_property
    def records(self) -> list[Row]:
        """The rows that are not blank, titles and header included."""
        records, size = [], 0
        with closing(iter_records(self.path, key_lines=self.max_rows)) as everything:
            for record in islice(everything, self.max_rows):
                if any(record.cells):
                    records.append(record)
                if (size := size + sum(map(len, record.cells))) > _MAX_CHARACTERS:
                    break
        if not records:
            raise UserError(f"{self.path} is empty.")
        return records

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """Trimmed cells, by header."""
        header = likely_header(self.records)
        body = [record.cells for record in self.records[self.records.index(header) + 1 :] if not record.fault]
        cells = zip_longest(header.cells, *body, fillvalue="")
        return {name.strip(): list(map(str.strip, column)) for name, *column in cells if name.strip()}

    def is_named(self, pattern: str) -> bool:
        """Whether the file's name has such a word. `opt ?outs?` finds `OptOuts_2026.csv`."""
        return mentions(self.path.name, pattern)

    def find(self, names: Iterable[str]) -> str | None:
        """The file's own header for the first of these names."""
        header = list(self.columns)
        position = find_column(header, names)
        return None if position is None else header[position]

    def match(self, fields: Sequence[Field], *, named: str = "", any_of: Sequence[str] = ()) -> Match | None:
        """A match if `read_table` would find the required fields, and one of `any_of`. An apt name adds to it."""
        records = self.records
        try:
            layout = find_layout(self.path, records, fields, ReadOptions())
        except UserError:
            return None
        headers = {name: layout.header[position].strip() for name, position in layout.positions.items()}
        if any_of and headers.keys().isdisjoint(any_of):
            return None
        return Match(Evidence.HEADER_AND_NAME if named and self.is_named(named) else Evidence.HEADER, headers)


@dataclass(frozen=True)
class InputKind:
    """A key of adtarget.toml that names files."""

    section: str
    key: str
    holds: str
    """A few words for the key's comment, such as "user_id, item"."""
    recognise: Callable[[FileHead], Match | None]
    """It may raise UserError, whose message is shown if no other input takes the file."""
    files: Literal["one", "list", "pattern", "each"] = "one"
    """What the key gets when several files match: the best, all by name, a pattern that will take in tomorrow's
    file too, or a table each, as in [[campaigns]]."""
    needs: str = ""
    """The `section.key` that it is of no use without."""
    shares_with: str = ""
    """The `section.key` whose file may be this input as well."""
    more_settings: Callable[[Sequence[Path]], Iterable[Setting]] = lambda paths: ()
    """The section's other lines, given the files that were chosen."""

    @property
    def name(self) -> str:
        return f"{self.section}.{self.key}"
