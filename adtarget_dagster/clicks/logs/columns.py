"""Stored impressions, a column at a time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

_ROWS_PER_FILE, _ROWS_PER_GROUP = 2**19, 2**17


class ParquetColumns:
    """The columns of some files. Fields come dictionary-encoded, as they are stored, so that few texts are read."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._footers = [(file, pq.read_metadata(file)) for file in files]

    def __len__(self) -> int:
        return sum(footer.num_rows for _, footer in self._footers)

    def __getitem__(self, name: str) -> pa.ChunkedArray:
        encoded, parts = [name] if name.startswith("field_") else None, []
        for file, footer in self._footers:
            with pq.ParquetFile(file, metadata=footer, read_dictionary=encoded, pre_buffer=False) as stored:
                parts.append(stored.read([name], use_threads=False)[name])
        return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def write_parts(rows: pa.Table, folder: Path, threads: int) -> list[Path]:
    """Write the rows in order, as several files if they are many, since one thread writes a file."""

    def write(start: int) -> Path:
        file, part = folder / f"{start}.parquet", rows.slice(start, _ROWS_PER_FILE)
        pq.write_table(part, file, _ROWS_PER_GROUP, write_statistics=["day", "impression_key"], store_schema=False)
        return file

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(write, range(0, len(rows) or 1, _ROWS_PER_FILE)))
