"""How a log's fields are stored, and which pairs they form.

Fields are stored under positional names, so that no header can clash with a name of ours or trouble an engine.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product
from typing import Literal, Self

from adtarget_dagster.settings.clicks import Clicks

Role = Literal["user", "context", "ad"]

WINDOW_DAYS = 7

DECIMAL_ID = r"-?\d+\.0+"
"""pandas writes the id 11 as 11.0 once its column has a blank. It is stored as 11."""

VALUE_PADDING = " []\"'"
"""What is trimmed from the values of a multi-valued cell, since JSON and Parquet lists arrive with it."""

IMPRESSION_BITS = 34
CLICK = 2**IMPRESSION_BITS
"""A pair's history is one number, clicks * CLICK + impressions, so that one sum and one column serve both."""


@dataclass(frozen=True)
class LogField:
    """A field's public name, its stored column, and the separator of its values if it holds several."""

    name: str
    column: str
    separator: str | None = None
    header: str = ""
    """The name in the settings, which differs from the public one only where it clashes with one of ours."""
    role: Role = "context"


@dataclass(frozen=True)
class Pair:
    """A field of the user beside one of the context, the ad or the time."""

    first: LogField
    second: LogField

    @property
    def name(self) -> str:
        return f"{self.first.name}__{self.second.name}"

    @property
    def column(self) -> str:
        return f"{self.first.column}__{self.second.column}"

    @property
    def multi_valued(self) -> bool:
        return bool(self.first.separator or self.second.separator)


@dataclass(frozen=True)
class LogLayout:
    """The configured columns, and the paper's two sets of fields."""

    time: LogField
    label: LogField
    user: LogField | None
    fields: tuple[LogField, ...]
    first: tuple[LogField, ...]
    second: tuple[LogField, ...]
    key: tuple[str, ...] = ()
    """The headers of the columns that identify an impression."""
    has_click_files: bool = False

    @classmethod
    def of(cls, clicks: Clicks) -> Self:
        headers = {name.casefold() for name in [clicks.time, clicks.label, clicks.user or "", *clicks.fields]}
        features = {name.casefold() for name in clicks.fields}

        roles: dict[str | None, Role] = dict.fromkeys([clicks.user, *clicks.user_fields], "user")
        roles |= dict.fromkeys(clicks.ad_fields, "ad")

        def field(name: str, column: str) -> LogField:
            ours = name.casefold() in ("day", "impression_id")
            public = _unused(f"log_{name}", headers) if ours else name
            return LogField(public, column, clicks.multi_valued.get(name), header=name, role=roles.get(name, "context"))

        def clock(unit: str) -> LogField:
            return LogField(_unused(f"clock_{unit}", features) if unit in features else unit, unit)

        user = field(clicks.user, "user_id") if clicks.user else None
        fields = tuple(field(name, f"field_{number}") for number, name in enumerate(clicks.fields, 1))
        of_user, others = fields[: len(clicks.user_fields)], fields[len(clicks.user_fields) :]
        return cls(
            time=field(clicks.time, "shown_at"),
            label=field(clicks.label, "clicked"),
            user=user,
            fields=fields,
            first=(user, *of_user) if user else of_user,
            second=(*others, clock("hour"), clock("minute")),
            key=(clicks.key,) if isinstance(clicks.key, str) else tuple(clicks.key or ()),
            has_click_files=bool(clicks.click_logs),
        )

    @property
    def pairs(self) -> list[Pair]:
        return [Pair(first, second) for first, second in product(self.first, self.second)]

    @property
    def texts(self) -> list[LogField]:
        """The user and the fields: all that is read but the time and the label."""
        return [*filter(None, [self.user]), *self.fields]

    @property
    def key_field(self) -> LogField | None:
        """The key's columns are stored as one hash."""
        return LogField("key", "join_key", header=f"key: {' + '.join(self.key)}") if self.key else None

    @property
    def stored_fields(self) -> list[LogField]:
        return [*self.fields, *filter(None, [self.key_field])]

    @property
    def stored_texts(self) -> list[LogField]:
        return [*filter(None, [self.user]), *self.stored_fields]

    @property
    def schema(self) -> dict[str, str]:
        """The stored columns of an impression."""
        return {
            "day": "DATE",
            "impression_key": "BIGINT",
            "shown_at": "TIMESTAMP",
            "hour": "TINYINT",
            "minute": "TINYINT",
            "clicked": "TINYINT",
            "user_id": "VARCHAR",
        } | {field.column: "VARCHAR" for field in self.stored_fields}

    @property
    def feature_schema(self) -> dict[str, str]:
        """The stored columns of an impression's statistical features."""
        return {"day": "DATE", "impression_key": "BIGINT"} | {pair.column: "BIGINT" for pair in self.pairs}


def fields_in(pairs: Iterable[Pair]) -> list[LogField]:
    return list(dict.fromkeys(field for pair in pairs for field in (pair.first, pair.second)))


def _unused(name: str, taken: Collection[str]) -> str:
    while name.casefold() in taken:
        name += "_"
    return name
