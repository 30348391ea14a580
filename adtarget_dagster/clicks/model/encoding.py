"""A day's impressions in the form that every model reads: users as keys, and fields as codes.

Reading and hashing a day's text costs more than learning from its sample, and a day serves a week or two of models.
So it is done once, into an Arrow file that is mapped into memory rather than read.
"""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.clicks.logs.columns import ParquetColumns
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.model.keys import Keys, distinct
from adtarget_dagster.clicks.model.rows import USER
from adtarget_dagster.clicks.model.threads import thread_count

_FILE = "impressions.arrow"


def encode_day(build: Build, layout: LogLayout) -> Outcome:
    stored = ParquetColumns(build.files_of("impressions"))
    columns = [*(field.column for field in layout.texts), "impression_key", "shown_at", "clicked"]
    with ThreadPoolExecutor(thread_count(build.compute)) as pool:
        day = pa.table(list(pool.map(lambda column: encode(column, stored[column]), columns)), columns)
    day = day.append_column("abnormal", pa.array(is_abnormal(build, day)))
    with pa.ipc.new_file(str(build.folder / _FILE), day.schema) as file:
        file.write_table(day)
    build.store_rows([(build.day, len(day))])
    return Outcome(summary=f"{len(day):,} impressions.")


def encode(column: str, cells: pa.ChunkedArray) -> pa.Array:
    """One of the stored columns of `impressions`."""
    if column == USER:
        return pa.array(Keys.of(cells).values)
    if not pa.types.is_dictionary(cells.type):
        return cells.combine_chunks()
    texts, codes = distinct(cells)
    return pa.DictionaryArray.from_arrays(np.asarray(codes, np.min_scalar_type(-len(texts) - 1)), texts)


def is_abnormal(build: Build, day: pa.Table) -> np.ndarray:
    """Which rows are of those in the view `abnormal_users`."""
    users = build.db.sql("select user_id from abnormal_users where user_id is not null").to_arrow_table()[USER]
    return np.isin(day[USER], Keys.of(users).values) if len(users) else np.zeros(len(day), bool)


def open_days(build: Build) -> dict[date, pa.Table]:
    """The days of the input `encoded_logs`."""
    return {day: _open(build.folder_of("encoded_logs", day)) for day in build.days_of("encoded_logs")}


def take_rows(day: pa.Table, places: np.ndarray) -> pa.Table:
    """Some rows, with only their own values in the dictionaries, and of types that are the same on every day."""

    def take(column: str) -> pa.Array:
        cells = day[column].take(places).combine_chunks()
        if not isinstance(cells, pa.DictionaryArray):
            return cells
        used = cells.indices.dictionary_encode()
        return pa.DictionaryArray.from_arrays(used.indices, cells.dictionary.take(used.dictionary).cast(pa.string()))

    return pa.table({column: take(column) for column in day.column_names})


def _open(folder: Path) -> pa.Table:
    with pa.memory_map(str(folder / _FILE)) as file:
        return pa.ipc.open_file(file).read_all()
