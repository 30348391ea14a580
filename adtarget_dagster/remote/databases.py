"""A query's rows as Parquet files: one in all, or one for each day."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.copies import Fetched
from adtarget_dagster.inputs.headers import find_column
from adtarget_dagster.inputs.sources import parquet_sql
from adtarget_dagster.remote.connections import Connection, connect, is_plain_type
from adtarget_dagster.remote.secrets import without_secrets
from adtarget_dagster.settings.remote import QUERY_FILE, DatabaseQuery
from adtarget_dagster.warehouse import engine
from adtarget_dagster.warehouse.sql import query, quote_value

MAX_DAYS = 20_000

_TEXT_TYPES = {"mysql": "char", "mariadb": "char", "bigquery": "string"}


def fetch_query(
    source: DatabaseQuery, by_day: str | None, project: Path, known: Mapping[str, str], into: Path
) -> Fetched:
    """Write the files whose versions are not the known ones."""
    if not (address := os.environ.get(source.database, "").strip()):
        raise UserError(f"the environment variable {source.database} is not set. Set it to the database's address")
    sql, connected = re.sub(r";\s*(--[^\n']*\s*)*\Z", "", source.query), False
    try:
        with connect(address, project) as database:
            connected = True
            return _fetch_days(database, sql, by_day, known, into) if by_day else _fetch_all(database, sql, into)
    except UserError:
        raise
    except Exception as error:  # each driver has errors of its own
        reason = without_secrets(str(getattr(error, "orig", None) or error), address)
    if not connected:
        raise UserError(f"the connection or the login failed ({reason})")
    # A database's complaint about a query may quote somebody's row.
    raise UserError("the query failed, or the connection was lost before its last row", private=reason)


def _fetch_all(database: Connection, sql: str, into: Path) -> Fetched:
    _write(database.read(sql), into / QUERY_FILE)
    # A database may give the same rows in another order, which is no change.
    version = f"select count(*), sum(hash(each_row)) from {parquet_sql(into / QUERY_FILE)} as each_row"
    with engine.connect() as db:
        [(count, checksum)] = db.execute(version).fetchall()
    return Fetched({QUERY_FILE: f"{count} {checksum} {pq.read_schema(into / QUERY_FILE).names}"}, has_rows=count > 0)


def _fetch_days(database: Connection, sql: str, by_day: str, known: Mapping[str, str], into: Path) -> Fetched:
    """Have the database sum up each day, and fetch those that differ from last time in one more query."""
    schema = database.read(f"select * from (\n{sql}\n) as user_rows limit 0").read_all().schema
    if (position := find_column(schema.names, [by_day])) is None:
        raise UserError(f"the query has no column '{by_day}'. Select it, or correct the name in adtarget.toml")
    # Only PostgreSQL's columns come with types. Writing every row's time as text would double the server's work.
    time, is_typed = database.quote(schema.names[position]), pa.types.is_temporal(schema.types[position])
    group = f"cast({time} as date)" if is_typed else _start_of_text(database, sql, time)
    day = f"coalesce(cast({group} as text), '')" if is_typed else group
    columns = {database.quote(column.name): is_plain_type(column.type) for column in schema}
    summing = query("remote/day_versions", dialect=database.dialect, rows=sql, columns=columns, day=day, group=group)
    if len(days := _rows(database, summing.text)) > MAX_DAYS:
        raise UserError(f"'{by_day}' has over {MAX_DAYS:,} days. Select it as a timestamp")
    files = {each: f"day-{quote(each, safe='')}.parquet" for _, _, each in days}
    versions = {files[each]: f"{count} {checksum or uuid4()} {schema.names}" for count, checksum, each in days}
    if changed := [each for each, file in files.items() if versions[file] != known.get(file)]:
        # Dialects escape text differently, so only plain days go into the query.
        is_plain = len(changed) < len(files) and all(re.fullmatch(r"[\w ./:,-]*", each) for each in changed)
        where = f"where {day} in ({quote_value(changed)})" if is_plain else ""
        if where and is_typed and all(changed):  # an index can serve this; midnight may come twice
            where += f" and {time} >= least({', '.join(f'date {quote_value(each)}' for each in changed)}) - 1"
        _write(
            database.read(f"select {day} as adtarget_day, user_rows.* from (\n{sql}\n) as user_rows {where}"),
            into / ".days",
        )
        with engine.connect() as db:
            for each in changed:
                rows = f"select * exclude adtarget_day from {parquet_sql(into / '.days')} where adtarget_day = ?"
                db.execute(f"copy ({rows}) to {quote_value(into / files[each])} (format parquet)", [each])
    return Fetched(versions, has_rows=bool(days))


def _start_of_text(database: Connection, sql: str, time: str) -> str:
    """An expression that the times of about one day share."""
    sample = _rows(database, f"select {time} from (\n{sql}\n) as user_rows where {time} is not null limit 1")
    width = _day_width(str(sample[0][0]) if sample else "")
    return f"coalesce(substr(cast({time} as {_TEXT_TYPES.get(database.dialect, 'text')}), 1, {width}), '')"


def _day_width(time: str) -> int:
    """How many characters the times of about one day share. The logs' reader finds each row's real day."""
    if re.fullmatch(r"1\d{9}(\d{3})*(\.\d+)?", time):
        return 5  # since 1970: 100,000 seconds
    if time.isdigit():
        return 8 if time.startswith("20") else 6
    return 10


def _rows(database: Connection, sql: str) -> list[tuple[Any, ...]]:
    return [tuple(row.values()) for row in database.read(sql).read_all().to_pylist()]


def _write(batches: pa.RecordBatchReader, path: Path) -> None:
    with pq.ParquetWriter(path, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
