"""Counting pairs of values in SQL, for a week that is too large for memory. It spills to disk, or runs on Spark."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from adtarget_dagster.clicks.logs.layout import CLICK, VALUE_PADDING, LogLayout, Pair, fields_in
from adtarget_dagster.warehouse.engine import DuckDBEngine, Engine
from adtarget_dagster.warehouse.sql import Query, query

TALLY_SCHEMA = {"pair_number": "SMALLINT", "pair_key": "BIGINT", "counts": "BIGINT"}

# A query holds the hash tables of all its pairs at once, and DuckDB cannot spill many together. Spark can, and pays
# for each query that it plans.
_PAIRS_PER_QUERY, _PAIRS_ON_SPARK = 4, 30


def pair_counts(engine: Engine, layout: LogLayout, *, rows: str, history: str, tallies: str | None = None) -> Query:
    """The query for each of `rows`' impression_key, and a packed count of `history` for each pair.

    Both are views in the stored schema; `rows` needs no label. `tallies` may name this engine's `daily_tallies` of
    the history's days, which spares counting those again. Run the query before the next call: it reads staged tables.
    """
    is_local, parts = isinstance(engine, DuckDBEngine), list[str]()
    size = _PAIRS_PER_QUERY if is_local else _PAIRS_ON_SPARK
    engine.stage("row_keys", _keys(layout, layout.pairs, rows, labelled=False))
    for of_user, same_kind in groupby(layout.pairs, lambda pair: pair.first == layout.user):
        pairs, daily = list(same_kind), None if of_user else tallies
        if not daily:
            users_of = rows if of_user else None
            engine.stage("history_keys", _keys(layout, pairs, history, labelled=True, users_of=users_of))
        for start in range(0, len(pairs), size):
            part, numbered = f"counts_{len(parts)}", _numbered(layout, pairs[start : start + size])
            if daily:
                engine.stage("tallies", query("clicks/logs/window_tallies", pairs=numbered, daily=daily))
            else:
                engine.stage("tallies", query("clicks/logs/pair_tallies", pairs=numbered, only_wanted=of_user))
            engine.stage(part, query("clicks/logs/pair_counts", pairs=numbered, ordered=is_local))
            engine.drop("tallies")
            parts.append(part)
        if not daily:
            engine.drop("history_keys")
    return query("clicks/logs/all_counts", pairs=layout.pairs, parts=parts, ordered=is_local)


def daily_tallies(engine: Engine, layout: LogLayout, day: str) -> Query:
    """The query that counts the view `day` for the pairs without the user's id, whose values many rows share.

    Its keys mean nothing to another engine.
    """
    shared = [pair for pair in layout.pairs if pair.first != layout.user]
    engine.stage("history_keys", _keys(layout, shared, day, labelled=True))
    return query("clicks/logs/pair_tallies", pairs=_numbered(layout, shared), only_wanted=False)


def _keys(
    layout: LogLayout, pairs: Sequence[Pair], source: str, *, labelled: bool, users_of: str | None = None
) -> Query:
    given = {"source": source, "labelled": labelled, "users_of": users_of, "padding": VALUE_PADDING}
    return query("clicks/logs/field_keys", fields=fields_in(pairs), first=layout.first, click=CLICK, **given)


def _numbered(layout: LogLayout, pairs: Iterable[Pair]) -> list[tuple[int, Pair]]:
    numbers = {pair: number for number, pair in enumerate(layout.pairs)}
    return [(numbers[pair], pair) for pair in pairs]
