"""The paper's statistical features: for each pair of fields, how the same values fared in the days before.

They are counted in memory if the week fits, which is several times as fast, and else by joins.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.build import Build
from adtarget_dagster.clicks.logs.columns import ParquetColumns, write_parts
from adtarget_dagster.clicks.logs.counting import count_pairs
from adtarget_dagster.clicks.logs.joining import pair_counts
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.warehouse.arrow import to_arrow
from adtarget_dagster.warehouse.sql import Query, query, quote_value

_MAX_THREADS = 8  # each holds a pair's working arrays


def store_features(build: Build, layout: LogLayout) -> int:
    """Store the packed counts of the last day of the input cleaned_logs, whose earlier days are its history."""
    today = build.files_of("cleaned_logs", build.day)
    history = [file for file in build.files_of("cleaned_logs") if file not in today]
    build.engine.attach("today", today, layout.schema)
    build.engine.attach("history", history, layout.schema)
    if build.compute.spark_master or not _fits_in_memory(build, layout, rows="today", history="history"):
        tallies = "pair_tallies" if build.has("pair_tallies") else None
        joined = pair_counts(build.engine, layout, rows="today", history="history", tallies=tallies)
        return build.store(Query(joined.name, f"select {quote_value(build.day)} as day, * from ({joined.text}) as c"))
    rows = ParquetColumns(today)
    counts = count_pairs(rows, ParquetColumns(history), layout.pairs, _threads(build))
    columns = [rows["day"], rows["impression_key"], *map(to_arrow, counts.values())]
    table = pa.Table.from_arrays(columns, list(layout.feature_schema))
    return build.store_files(write_parts(table, build.scratch, _threads(build)))


def count_sample(build: Build, layout: LogLayout, rows: pa.Table) -> dict[str, np.ndarray]:
    """By each pair's column, the packed counts of some impressions, whose history is the input cleaned_logs."""
    build.engine.register("sample", rows)
    if _fits_in_memory(build, layout, rows="sample", history="cleaned_logs"):
        return count_pairs(rows, ParquetColumns(build.files_of("cleaned_logs")), layout.pairs, _threads(build))
    joined = build.engine.fetch(pair_counts(build.engine, layout, rows="sample", history="cleaned_logs"))
    joined = joined.take(pc.index_in(rows["impression_key"], value_set=joined["impression_key"]))
    return {pair.column: joined[pair.column].to_numpy() for pair in layout.pairs}


def _fits_in_memory(build: Build, layout: LogLayout, *, rows: str, history: str) -> bool:
    given = {"rows": rows, "history": history, "threads": _threads(build)}
    sizes = {"result_bytes": 8 * len(layout.pairs), "history_bytes": 20 + 3 * len(layout.first + layout.second)}
    return bool(build.fetch_one(query("clicks/logs/fits_in_memory", layout=layout, **given, **sizes))[0])


def _threads(build: Build) -> int:
    """As many as DuckDB has, which is fewer where days are built side by side."""
    return int(build.fetch_one(f"select least(current_setting('threads'), {_MAX_THREADS})")[0])
