"""Scoring a user's file or DataFrame with a trained model."""

import logging
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.reading import read_unlabelled
from adtarget_dagster.clicks.model.model import CtrModel, thread_count
from adtarget_dagster.clicks.model.rows import USER
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions, ReadReport, line_column
from adtarget_dagster.inputs.files import format_of
from adtarget_dagster.inputs.sources import parquet_sql, sources
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect, duckdb_config
from adtarget_dagster.warehouse.files import replacing
from adtarget_dagster.warehouse.sql import query, quote_name, quote_value

MAX_ROWS = 20_000_000

Unseen = dict[str, float]
"""For each field, the share of the scored values that the model has never seen."""

_WORRYING_SHARE = 0.25  # new users are ordinary, but this many new values of another field suggest another spelling

_FORMATS = {
    ".csv": "format csv, header false",
    ".tsv": "format csv, header false, delimiter '\t'",
    ".csv.gz": "format csv, header false, compression gzip",
    ".tsv.gz": "format csv, header false, delimiter '\t', compression gzip",
    ".parquet": "format parquet",
    ".jsonl": "format json",
}


def describe_unseen(unseen: Unseen) -> str:
    shares = ", ".join(f"{name} {share:.1%}" for name, share in unseen.items())
    return f"Share of values that the model has never seen, and gives an average effect: {shares}."


@dataclass(frozen=True)
class ClickScorer:
    """A model, with the settings that say how impressions are read. See `CtrModel` for `what_if`."""

    model: CtrModel
    layout: LogLayout
    options: ReadOptions
    compute: Compute
    cost_per_click: float | str | None = None
    what_if: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.cost_per_click, int | float) and not 0 <= self.cost_per_click < np.inf:
            raise UserError(f"The cost per click is {self.cost_per_click}. Give a price of 0 or more.")

    def score_frame(self, impressions: pd.DataFrame) -> pd.DataFrame:
        """A copy with `p_click`. The rows go through a file, so that they are read exactly as the logs were."""
        self._refuse_scored("The DataFrame", list(impressions))
        with tempfile.TemporaryDirectory() as folder, self._connect() as db:
            db.from_df(impressions.rename(columns=str)).write_parquet(str(path := Path(folder, "rows.parquet")))
            try:
                scores, _, unseen = replace(self, options=replace(self.options, max_set_aside=0))._scores(db, path)
            except UserError as error:
                raise UserError(str(error).replace(str(path), "The DataFrame"), private=error.private) from None
        scores = scores.reindex(np.arange(len(impressions)) + 1)
        scored = impressions.assign(**{name: scores[name].to_numpy() for name in scores})
        scored.attrs["unseen"] = unseen
        if any(unseen.get(field.name, 0) > _WORRYING_SHARE for field in self.model.fields if field.column != USER):
            logging.getLogger(__name__).warning(describe_unseen(unseen))
        return scored

    def score_file(self, path: Path, out: Path) -> tuple[ReadReport, Unseen]:
        """Write the file's rows, in order, with `p_click`. It is blank in a row that cannot be read."""
        form = next((form for suffix, form in _FORMATS.items() if out.name.lower().endswith(suffix)), None)
        if form is None:
            raise UserError(f"{out} has no known ending. Give it one of {', '.join(_FORMATS)}.")
        with self._connect() as db, db.cursor() as second, ThreadPoolExecutor(1) as beside:
            staging = beside.submit(self._stage_original, db, path)
            scores, reading, unseen = self._scores(second, path)
            header = staging.result()
            self._refuse_scored(str(path), header)
            lines = db.execute("select line from original").fetchnumpy()["line"]
            db.register("scores", pa.Table.from_pandas(scores.reindex(lines), preserve_index=False))
            names, cells = [*header, *scores], [*(f"c{number}" for number in range(len(header))), *scores]
            if form.startswith("format csv"):  # as a row of cells, a header may have blank and repeated names
                first = f"select {quote_value([name or None for name in names])} union all "
                columns = [f"cast({cell} as varchar)" for cell in cells]
            else:
                first, columns = "", [f"{c} as {quote_name(name or c)}" for c, name in zip(cells, names, strict=True)]
            rows = f"{first}select {', '.join(columns)} from original positional join scores"
            with replacing(out) as draft:
                db.execute(f"copy ({rows}) to {quote_value(draft)} ({form})")
        return reading, unseen

    def _scores(self, db: duckdb.DuckDBPyConnection, path: Path) -> tuple[pd.DataFrame, ReadReport, Unseen]:
        """The new columns, by line."""
        reading = read_unlabelled(db, path, self.layout, self.options, into="unlabelled")
        if reading.kept > MAX_ROWS:
            raise UserError(f"{path} has {reading.kept:,} rows, and the limit is {MAX_ROWS:,}. Score it day by day.")
        rows = db.sql("from unlabelled").to_arrow_table().combine_chunks()
        db.execute("drop table unlabelled")
        threads = thread_count(self.compute)
        probabilities = self.model.predict_what_if(rows) if self.what_if else self.model.predict(rows, threads=threads)
        scores = pd.DataFrame({"p_click": probabilities}, rows["impression_key"].to_numpy())
        if self.cost_per_click is not None:
            scores["ecpm"] = 1000 * scores.p_click * self._prices(db, path, self.cost_per_click)
        return scores, reading, self.model.unseen_shares(rows)

    def _prices(self, db: duckdb.DuckDBPyConnection, path: Path, cost: float | str) -> float | pd.Series:
        if not isinstance(cost, str):
            return cost
        fields = [Field(cost, "number", blank_ok=True), Field(self.layout.time.header)]
        read_table(db, path, fields, into="prices", options=replace(self.options, max_set_aside=0))
        return db.execute("from prices").df().set_index(line_column(fields))[cost]

    def _stage_original(self, db: duckdb.DuckDBPyConnection, path: Path) -> list[str]:
        """Make the table `original`, with each row's line and its cells as they are, and return the header."""
        if format_of(path) == "parquet":
            header = db.sql(f"from {parquet_sql(path)}").columns
            renamed = ", ".join(f"{quote_name(name)} as c{number}" for number, name in enumerate(header))
            db.execute(f"create temp table cells as select {renamed} from {parquet_sql(path)}")
            db.execute("create temp view original as select *, row_number() over () as line from cells")
            return header
        fields = [Field(self.layout.time.header), *(Field(each.header, required=False) for each in self.layout.texts)]
        with closing(sources(db, path, fields, self.options)) as ways:
            for source in ways:
                header = source.layout.header
                cells = [f"c{number}" for number in range(len(header))]
                rows = query("clicks/original_cells", cells=cells, line=source.line, span=source.span, rows=source.rows)
                with suppress(duckdb.InvalidInputException):  # the next way is more lenient
                    DuckDBEngine(db).stage("cells", rows)
                    if db.execute("select coalesce(sum(span), 0) from cells").fetchall() == [(source.expected,)]:
                        break
        line = f"coalesce(number, rowid - (select min(rowid) from cells) + {source.layout.first_line})"
        is_filled = f"concat({', '.join(cells)}) <> ''"
        db.execute(f"create temp view original as select *, {line} as line from cells where {is_filled}")
        return list(header)

    def _refuse_scored(self, name: str, header: list[str]) -> None:
        for column in ["p_click"] if self.cost_per_click is None else ["p_click", "ecpm"]:
            if column in header:
                raise UserError(f"{name} already has a column '{column}'. Rename or remove it.")

    @contextmanager
    def _connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with (
            tempfile.TemporaryDirectory() as spill,
            connect(duckdb_config(self.compute) | {"temp_directory": spill}) as db,
        ):
            yield db
