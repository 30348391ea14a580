"""What the warehouse knows about one stored version of a table, or of one of its days."""

import json
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any, NamedTuple, Self

Checksums = dict[str, tuple[int, str]]
"""By the name of each file of a version, its bytes and its checksum."""


class Partition(NamedTuple):
    """The unit of storage and of work: a whole table, or one day of a daily table."""

    table: str
    day: date | None = None

    def __str__(self) -> str:
        return f"{self.table} {self.day}" if self.day else self.table


@dataclass(frozen=True)
class Check:
    """The result of one asset check. The table's declaration says whether its failure stops the build."""

    name: str
    passed: bool
    detail: str = ""


@dataclass(frozen=True)
class Manifest:
    """Kept as JSON beside the version's folder. Replacing it is what makes the version current."""

    version: str
    built_at: float
    seconds: float
    fingerprint: str  # of all that the version was made from, but for the SQL files
    sql: dict[str, str | None]  # each SQL file that it used, and that file's digest
    digest: str  # of the stored data
    parquet: list[str]
    schema: dict[str, str]
    rows: int
    public: bool = True
    view: str | None = None  # the public shape, as a SELECT over `stored` and the linked tables
    linked: dict[str, list[str]] = field(default_factory=dict)
    summary: str = ""
    figures: dict[str, Any] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    plots: dict[str, str] = field(default_factory=dict)  # title: file
    files: list[str] = field(default_factory=list)  # written into the project folder
    set_aside: dict[str, int] = field(default_factory=dict)  # input file: unreadable rows
    days: dict[str, str] = field(default_factory=dict)  # for the logs: each day, and its content's digest
    checksums: Checksums = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=json_scalar)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        checks = [Check(check["name"], check["passed"], check["detail"]) for check in fields["checks"]]
        return cls(**fields | {"checks": checks})


def json_scalar(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else str(value)  # NumPy's scalars, and dates
