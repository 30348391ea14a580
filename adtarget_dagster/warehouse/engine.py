"""Where SQL runs: DuckDB by default, behind the few operations that Spark offers too."""

import glob
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.manifest import json_scalar
from adtarget_dagster.warehouse.sql import Query, quote_name, quote_value

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

Schema = Mapping[str, str]
"""Column names and their DuckDB types, in order."""

Connect = Callable[[], AbstractContextManager["DuckDBPyConnection"]]

_SMALL_WORK_SECONDS = 0.3  # after more, a database is closed, since only that gives all its memory back


class Engine(Protocol):
    """Runs the queries in sql/."""

    def attach(self, name: str, files: Sequence[Path], schema: Schema) -> None:
        """Make Parquet files, which may be none, a view."""

    def register(self, name: str, rows: Any) -> None:
        """Make a small DataFrame or Arrow table a view."""

    def stage(self, name: str, query: Query) -> None:
        """Compute a query once, as a temporary table."""

    def drop(self, name: str) -> None:
        """Free a staged table."""

    def fetch(self, query: Query) -> "pa.Table":
        """A small result."""

    def fetch_rows(self, query: Query) -> list[tuple[Any, ...]]:
        """A small result as tuples, which spares importing Arrow."""

    def write(self, query: Query, schema: Schema, folder: Path) -> None:
        """Store a query's result in `folder` as Parquet files named part-*.parquet."""


class DuckDBEngine:
    """The default engine."""

    def __init__(self, db: "DuckDBPyConnection") -> None:
        self.db = db
        # Left alone, DuckDB takes a DataFrame column's type from 1,000 of its rows, and then fails or rounds.
        db.execute(f"set pandas_analyze_sample = {2**31 - 1}")

    def attach(self, name: str, files: Sequence[Path], schema: Schema) -> None:
        create_view(self.db, name, select_files(files, schema))

    def register(self, name: str, rows: Any) -> None:
        self.db.register(name, rows)

    def stage(self, name: str, query: Query) -> None:
        self.db.execute(f"create or replace temp table {quote_name(name)} as {query.text}")

    def drop(self, name: str) -> None:
        self.db.execute(f"drop table {quote_name(name)}")

    def fetch(self, query: Query) -> "pa.Table":
        return self.db.sql(query.text).to_arrow_table()

    def fetch_rows(self, query: Query) -> list[tuple[Any, ...]]:
        return self.db.execute(query.text).fetchall()

    def write(self, query: Query, schema: Schema, folder: Path) -> None:
        target = quote_value(folder / "part-0.parquet")
        self.db.execute(f"copy ({conform(query, schema).text}) to {target} (format parquet)")


def conform(query: Query, schema: Schema) -> Query:
    """Pick columns by name and cast them, so that no two can be swapped and no type depends on the data."""
    columns = ", ".join(f"cast({quote_name(name)} as {kind}) as {quote_name(name)}" for name, kind in schema.items())
    return Query(query.name, f"select {columns} from (\n{query.text}\n) as result")


def select_files(files: Sequence[Path], schema: Schema) -> str:
    if not files:
        columns = ", ".join(f"cast(null as {kind}) as {quote_name(name)}" for name, kind in schema.items())
        return f"select {columns} where false"
    return f"select * from read_parquet({sql_paths(files)}, hive_partitioning = false)"


def select_rows(rows: Iterable[Mapping[str, Any] | Sequence[Any]], schema: Schema) -> str:
    """Python's rows as a SELECT, which spares importing a DataFrame library."""
    named = (row if isinstance(row, Mapping) else dict(zip(schema, row, strict=True)) for row in rows)
    text = json.dumps([{name: row[name] for name in schema} for row in named], default=json_scalar)
    return f"select unnest(from_json_strict({quote_value(text)}, {quote_value(json.dumps([schema]))}), max_depth := 2)"


def sql_paths(files: Sequence[Path]) -> str:
    """A list for DuckDB's readers, escaped so that a folder such as "ads [2026]" is not taken for a pattern."""
    return f"[{quote_value([glob.escape(str(file)) for file in files])}]"


def create_view(db: "DuckDBPyConnection", name: str, rows: Query | str) -> None:
    """Name a SELECT until the connection closes."""
    db.execute(f"create or replace temp view {quote_name(name)} as {rows.text if isinstance(rows, Query) else rows}")


def stage_rows(
    db: "DuckDBPyConnection", name: str, rows: Iterable[Mapping[str, Any] | Sequence[Any]], schema: Schema
) -> None:
    db.execute(f"create or replace temp table {quote_name(name)} as {select_rows(rows, schema)}")


def fetch_value(db: "DuckDBPyConnection", sql: str) -> Any:
    """The first cell of a statement's result."""
    return db.execute(sql).fetchall()[0][0]


def duckdb_config(compute: Compute) -> dict[str, Any]:
    limits = {"memory_limit": compute.memory_limit, "threads": compute.threads}
    return {"autoinstall_known_extensions": "false"} | {key: str(value) for key, value in limits.items() if value}


def connect(config: dict[str, Any] | None = None) -> "DuckDBPyConnection":
    """An in-memory DuckDB that downloads nothing."""
    import duckdb

    return duckdb.connect(":memory:", config=config or duckdb_config(Compute()))


@contextmanager
def reusing(connection: Connect, *, threads: int | None = None) -> Iterator[Connect]:
    """Cursors, each with a database to itself while it is open. Starting one takes longer than most small tables do.

    Temporary tables and views end with their cursor; anything else would be left to the next.
    """
    from duckdb import NotImplementedException

    idle: list[tuple[DuckDBPyConnection, ExitStack]] = []

    @contextmanager
    def cursor() -> Iterator["DuckDBPyConnection"]:
        with ExitStack() as closing:
            try:
                db, kept = idle.pop()
                closing.enter_context(kept)
            except IndexError:
                db = closing.enter_context(connection())
                if threads:
                    db.execute(f"set threads = {threads}")
            started = time.monotonic()
            with db.cursor() as own:
                yield own
            if time.monotonic() - started < _SMALL_WORK_SECONDS:
                with suppress(NotImplementedException):  # one that has spilled is tied to that folder
                    db.execute("reset temp_directory")
                    idle.append((db, closing.pop_all()))

    try:
        yield cursor
    finally:
        for _, kept in idle:
            kept.close()
