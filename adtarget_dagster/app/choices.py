"""What the builder's fields can offer. It holds names and totals, and never a person."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from adtarget_dagster.app.masking import masked
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.language.word_screen import WordScreen
from adtarget_dagster.warehouse.engine import connect, create_view
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.sql import query

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_NAMES = 2_000  # suggested in a field. Any other can be typed
MAX_VALUES = 200
MIN_PEOPLE = 10  # a rarer value might point at someone

Kind = Literal["text", "number", "date", "flag", "list"]
_KINDS: dict[str, Kind] = {"VARCHAR": "text", "DATE": "date", "BOOLEAN": "flag", "VARCHAR[]": "list"}
_LABELS = {
    "segment": "Customer type",
    "orders": "Orders so far",
    "spend": "Spent so far",
    "days_since_order": "Days since last order",
    "p_purchase": "Chance of ordering (0 to 1)",
    "interests": "Interest",
}

Stored = tuple[tuple[str, str], ...]
"""Tables' names, each with the SQL that reads it. A new version has new files, so this can be a cache's key."""


class Attribute(NamedTuple):
    """A column of the table `people`, and how it is spread over everyone."""

    column: str
    label: str
    kind: Kind
    shares: Mapping[str, float] = {}  # of its common values
    mean: float | None = None
    spread: float | None = None


class Choices(NamedTuple):
    attributes: Mapping[str, Attribute]
    items: Sequence[str]
    interests: Sequence[str]
    communities: Sequence[str]


def read_choices(plan: Plan) -> Choices:
    return Choices(
        read_attributes(plan),
        _names("items", _stored(plan, "items")),
        _names("interests", _stored(plan, "item_interests", "follows", "sensitive_topics")),
        _names("communities", _stored(plan, "user_communities", "sensitive_topics")),
    )


def read_attributes(plan: Plan) -> dict[str, Attribute]:
    return _attributes(
        _stored(plan, "people"), tuple(plan.settings.audience.sensitive if plan.settings.audience else ())
    )


def read_traits(db: "DuckDBPyConnection", table: str, kinds: Mapping[str, Kind]) -> list[tuple]:
    """Rows of column, value or None for a number, share or mean, and spread."""
    columns = [(column, kind) for column, kind in kinds.items() if kind != "date"]
    if not columns:
        return []
    rows = db.execute(query("app/traits", table=table, columns=columns, most=MAX_VALUES).text).fetchall()
    return [tuple(row) for *row, people in rows if people >= MIN_PEOPLE]


@lru_cache(maxsize=2)
def _attributes(people: Stored, own_words: tuple[str, ...]) -> dict[str, Attribute]:
    if not people:
        return {}
    with _connect(people) as db:
        [counts] = (filled := db.sql("select count(columns(*)) from people")).fetchall()
        known = {column for column, count in zip(filled.columns, counts, strict=True) if count} - {"user_id"}
        types = db.execute("select column_name, column_type from (describe people)").fetchall()
        kinds = {column: _KINDS.get(type_, "number") for column, type_ in types if column in known}
        traits = read_traits(db, "people", kinds)
    screen, found = WordScreen(own_words), {}
    for column, kind in kinds.items():
        own = [row[1:] for row in traits if row[0] == column]
        shares = {value: share for value, share, _ in own if value is not None and masked(value) == value}
        label = _LABELS.get(column, column.replace("_", " ").capitalize())
        if kind == "number" and own:
            found[column] = Attribute(column, label, kind, {}, *own[0][1:])
        else:  # a harmless header may hide sensitive values
            found[column] = Attribute(column, label, kind, {} if any(map(screen.topic_of, shares)) else shares)
    return found


@lru_cache(maxsize=3)
def _names(kind: str, tables: Stored) -> list[str]:
    if not tables:
        return []
    with _connect(tables) as db:
        return [
            name for (name,) in db.execute(query(f"app/{kind}", most=MAX_NAMES).text).fetchall() if masked(name) == name
        ]


def _stored(plan: Plan, *names: str) -> Stored:
    """All of them, or else none."""
    manifests = plan.manifests(Partition(name) for name in names if name in plan.tables)
    return tuple(
        (partition.table, plan.project.warehouse.select(partition, manifest))
        for partition, manifest in manifests.items()
        if len(manifests) == len(names)
    )


def _connect(tables: Stored) -> "DuckDBPyConnection":
    db = connect()
    for name, rows in tables:
        create_view(db, name, rows)
    return db
