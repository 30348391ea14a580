"""A database's rows as a stream of Arrow batches: through ADBC from PostgreSQL, and SQLAlchemy from any other."""

import json
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.sql import quote_name

_BATCH_ROWS = 50_000
_DAYS_TO_2000 = 10_957
# Left alone, libpq waits for ever to connect, and for hours on a connection that has silently died.
_POSTGRES_OPTIONS = {"connect_timeout": 15, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


class Connection(NamedTuple):
    dialect: str
    quote: Callable[[str], str]
    read: Callable[[str], pa.RecordBatchReader]


def connect(address: str, project: Path) -> AbstractContextManager[Connection]:
    if postgres := re.match(r"postgres(?:ql)?(?:\+\w+)?://(.*)", address):
        return _postgres(f"postgresql://{postgres[1]}")
    return _sqlalchemy(address, project)


@contextmanager
def _postgres(address: str) -> Iterator[Connection]:
    try:
        from adbc_driver_postgresql import dbapi
    except ImportError:
        raise UserError("PostgreSQL needs the extra `databases`: pip install '.[databases]'") from None

    options = "&".join(f"{name}={value}" for name, value in _POSTGRES_OPTIONS.items() if f"{name}=" not in address)
    address += ("&" if "?" in address else "?") + options
    with dbapi.connect(address, autocommit=True) as database, database.cursor() as cursor:
        database.adbc_connection.set_autocommit(False)
        cursor.executescript("set transaction read only")

        def read(sql: str) -> pa.RecordBatchReader:
            schema = cursor.adbc_execute_schema(sql)
            _require_distinct(schema.names)
            cursor.execute(f"select {', '.join(map(_readable, schema))} from (\n{sql}\n) as result")
            rows = cursor.fetch_record_batch()
            batches = (pa.record_batch(list(map(_keep_infinity, each.columns)), schema=rows.schema) for each in rows)
            return pa.RecordBatchReader.from_batches(rows.schema, batches)

        yield Connection("postgresql", quote_name, read)


def is_plain_type(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_timestamp, pa.types.is_date)
    return any(test(kind) for test in tests)


def _keep_infinity(column: pa.Array) -> pa.Array:
    """The driver moves times from 2000 to 1970 by adding, which wraps both infinities round to the remote past.

    They become the numbers that DuckDB reads as infinite.
    """
    if pa.types.is_date32(column.type):
        whole, shift = pa.int32(), _DAYS_TO_2000
    elif pa.types.is_timestamp(column.type):
        whole, shift = pa.int64(), _DAYS_TO_2000 * 86_400_000_000
    else:
        return column
    numbers, largest = column.view(whole), 2 ** (whole.bit_width - 1) - 1
    for wrapped, infinity in ((shift - largest - 2, largest), (shift - largest - 1, -largest)):
        numbers = pc.if_else(pc.equal(numbers, pa.scalar(wrapped, whole)), pa.scalar(infinity, whole), numbers)
    return numbers.view(column.type)


def _readable(column: pa.Field) -> str:
    """The driver gives types that Arrow lacks, such as uuid, inet and enums, as bytes, so the server writes them."""
    name, kind = quote_name(column.name), column.type
    if (column.metadata or {}).get(b"POSTGRESQL:type") == b"money":  # the driver would give cents
        return f"cast(trim_scale(cast({name} as numeric)) as text) as {name}"
    is_list = pa.types.is_list(kind)
    kind = kind.value_type if is_list else kind
    if kind == pa.string() or (is_plain_type(kind) and not (is_list and pa.types.is_temporal(kind))):
        return name
    if not is_list and getattr(kind, "type_name", "") == "numeric":
        return f"cast(trim_scale({name}) as text) as {name}"  # 2.000 could pass for two thousand
    return f"cast({name} as text{'[]' if is_list else ''}) as {name}"


@contextmanager
def _sqlalchemy(address: str, project: Path) -> Iterator[Connection]:
    import sqlalchemy

    url = sqlalchemy.make_url(address)
    if is_sqlite := url.get_backend_name() == "sqlite":  # read-only, so that a wrong path creates no empty database
        url = url.set(database=(project / (url.database or "")).as_uri(), query={"mode": "ro", "uri": "true"})
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as database:
        if is_sqlite and (driver := database.connection.driver_connection):
            driver.create_function("crc32", -1, lambda *cells: zlib.crc32(repr(cells).encode()))
        streaming = database.execution_options(stream_results=True, no_parameters=True)
        quote = database.dialect.identifier_preparer.quote
        yield Connection(database.dialect.name, quote, partial(_read_as_text, streaming))


def _read_as_text(database: Any, sql: str) -> pa.RecordBatchReader:
    """Every cell becomes text, since a column's type cannot be told from its first rows."""
    result = database.exec_driver_sql(sql)
    _require_distinct(names := list(result.keys()))
    schema = pa.schema([(name, pa.string()) for name in names])
    batches = (
        pa.record_batch([pa.array(map(_text, cells), pa.string()) for cells in zip(*rows, strict=True)], schema=schema)
        for rows in result.partitions(_BATCH_ROWS)
    )
    return pa.RecordBatchReader.from_batches(schema, batches)


def _text(value: object) -> str | None:
    match value:
        case str() | None:
            return value
        case float() if value.is_integer():
            return str(int(value))
        case Decimal():
            return re.sub(r"\.0+$", "", f"{value:f}")
        case bytes():
            return value.hex()
        case list():
            return ",".join(filter(None, map(_text, value)))
        case dict():
            return json.dumps(value, default=str)
    return str(value)


def _require_distinct(names: Sequence[str]) -> None:
    folded = [name.casefold() for name in names]
    if repeated := [name for name in names if folded.count(name.casefold()) > 1]:
        raise UserError(f"the query gives several columns named '{repeated[0]}'. Rename one with `as`")
