"""Counting pairs of values in SQL, for a week that is too large for memory. It spills to disk, or runs on Spark."""

from collections.abc import Iterable, Sequence
from itertools import cycle

from adtarget_dagster.clicks.logs.layout import CLICK, VALUE_PADDING, LogLayout, Pair, fields_in
from adtarget_dagster.warehouse.engine import Engine
from adtarget_dagster.warehouse.sql import Query, query

TALLY_SCHEMA = {"pair_number": "SMALLINT", "pair_key": "BIGINT", "counts": "BIGINT"}

# Every join of a query holds its hash table at once, and copies the columns that the joins before it added.
_JOINS_PER_QUERY = 30


def pair_counts(engine: Engine, layout: LogLayout, *, rows: str, history: str, tallies: str | None = None) -> Query:
    """The query for each of `rows`' impression_key, and a packed count of `history` for each pair.

    Both are views in the stored schema; `rows` needs no label. `tallies` may name this engine's `daily_tallies` of
    the history's days, which spares counting those again. Run the query before the next call: it reads staged tables.
    """
    pairs = layout.pairs
    engine.stage("row_keys", _keys(layout, pairs, rows, labelled=False))
    if of_user := [pair for pair in pairs if pair.first == layout.user]:
        engine.stage("history_keys", _keys(layout, of_user, history, labelled=True, users_of=rows))
        engine.stage(
            "user_tallies", query("clicks/logs/pair_tallies", pairs=_numbered(layout, of_user), only_wanted=True)
        )
        engine.drop("history_keys")
    if shared := _shared_pairs(layout):
        if tallies:
            engine.stage("shared_tallies", query("clicks/logs/window_tallies", tallies=tallies))
        else:
            engine.stage("shared_tallies", _tally(engine, layout, shared, history))
            engine.drop("history_keys")
    return _look_up(engine, layout, pairs)


def _shared_pairs(layout: LogLayout) -> list[Pair]:
    """The pairs without the user's id. Many rows share their values, so a day's counts are far smaller than the day."""
    return [pair for pair in layout.pairs if pair.first != layout.user]


def daily_tallies(engine: Engine, layout: LogLayout, day: str) -> Query:
    """The query that counts the shared pairs in the view `day`. Its keys mean nothing to another engine."""
    return _tally(engine, layout, _shared_pairs(layout), day)


def _tally(engine: Engine, layout: LogLayout, pairs: Sequence[Pair], source: str) -> Query:
    engine.stage("history_keys", _keys(layout, pairs, source, labelled=True))
    return query("clicks/logs/pair_tallies", pairs=_numbered(layout, pairs), only_wanted=False)


def _look_up(engine: Engine, layout: LogLayout, pairs: Sequence[Pair]) -> Query:
    def step(source: str, start: int) -> Query:
        end = start + _JOINS_PER_QUERY
        return query(
            "clicks/logs/pair_counts",
            source=source,
            carried=[pair.column for pair in pairs[:start]] + [field.column for field in fields_in(pairs[end:])],
            pairs=_numbered(layout, pairs[start:end]),
            tallies_of=lambda pair: "user_tallies" if pair.first == layout.user else "shared_tallies",
        )

    source = "row_keys"
    *earlier, last = range(0, len(pairs) or 1, _JOINS_PER_QUERY)
    for start, staged in zip(earlier, cycle(["counts_a", "counts_b"])):
        engine.stage(staged, step(source, start))
        source = staged
    return step(source, last)


def _keys(
    layout: LogLayout, pairs: Sequence[Pair], source: str, *, labelled: bool, users_of: str | None = None
) -> Query:
    given = {"source": source, "labelled": labelled, "users_of": users_of, "padding": VALUE_PADDING}
    return query("clicks/logs/field_keys", fields=fields_in(pairs), first=layout.first, click=CLICK, **given)


def _numbered(layout: LogLayout, pairs: Iterable[Pair]) -> list[tuple[int, Pair]]:
    numbers = {pair: number for number, pair in enumerate(layout.pairs)}
    return [(numbers[pair], pair) for pair in pairs]
