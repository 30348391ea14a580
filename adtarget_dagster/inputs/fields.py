"""What a caller asks of the reader, and what it gets back."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from adtarget_dagster.erasure import ErasedUsers

Kind = Literal["text", "integer", "number", "flag", "time"]

USER_HEADERS = ("user", "uid", "customer_id", "member_id", "person_id", "visitor_id", "username")
"""What files of every kind call `user_id`."""


@dataclass(frozen=True)
class Field:
    """A column to read. It becomes VARCHAR, BIGINT, DOUBLE, BOOLEAN or TIMESTAMP, by its kind."""

    name: str
    kind: Kind = "text"
    required: bool = True
    """Whether the file must have the column. An optional field may also be blank."""
    blank_ok: bool = False
    aliases: tuple[str, ...] = ()
    person: bool = False
    """Whether it holds user ids, so that erased users' rows are dropped."""

    @property
    def may_be_blank(self) -> bool:
        return self.blank_ok or not self.required


def optional(name: str, aliases: str, kind: Kind = "text") -> Field:
    """A field that a file may lack, with its other headers between commas."""
    return Field(name, kind, required=False, aliases=tuple(aliases.split(", ")))


@dataclass(frozen=True)
class ReadOptions:
    """What the settings say about a file."""

    columns: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The file's header for each of our field names, where they differ."""
    encoding: str | None = None
    timezone: str = "UTC"
    time_format: str | None = None
    max_set_aside: float = 0.01
    """The share of rows that may be unreadable. Zero demands that every row is read."""
    erased: "ErasedUsers | None" = None
    scratch: Path | None = None
    header_optional: bool = False
    """Whether the file may be a bare list, as SNAP's are: # comments, spaces, and the fields in order."""
    keep_unused: bool = False
    """Whether to read the other columns too, as text named unused_0, unused_1... in the order of `unused`."""


class SetAside(NamedTuple):
    """A row that could not be read. Only `text` holds anything from the row."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class ReadReport:
    """Where each row went: rows_in = kept + skipped + erased + len(set_aside). The header is not a row."""

    path: Path
    rows_in: int
    kept: int
    skipped: int
    """Blank, title, comment and total rows, and repeats of the header."""
    erased: int
    set_aside: list[SetAside]
    header: tuple[str, ...]
    positions: Mapping[str, int]
    """Where in the header each field was found."""
    erased_lines: Sequence[int] = ()
    first_rows: Sequence[Sequence[str]] = ()
    """The cells of a few rows, as they are written."""
    may_have_points: bool = True
    """False if no cell has a full stop, and so none is a number with decimals."""

    @property
    def found(self) -> tuple[str, ...]:
        """The names of the fields whose columns the file has."""
        return tuple(self.positions)

    @property
    def unused(self) -> tuple[str, ...]:
        """The headers of the file's other columns."""
        return tuple(name for position, name in enumerate(self.header) if position not in self.positions.values())


def line_column(fields: Sequence[Field]) -> str:
    """The column of line numbers: `line`, with an underscore in front if a field has that name."""
    name = "line"
    while any(field.name.lower() == name for field in fields):
        name = f"_{name}"
    return name
