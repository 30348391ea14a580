"""Scoring a user's file or DataFrame with a trained model."""

import logging
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.clicks.logs.reading import read_unlabelled
from adtarget_dagster.clicks.model.rows import USER
from adtarget_dagster.clicks.model.threads import thread_count
from adtarget_dagster.clicks.serving.booleans import respell
from adtarget_dagster.clicks.serving.file_gates import gate_file
from adtarget_dagster.clicks.serving.originals import (
    CHUNK_ROWS,
    output_format,
    read_original,
    scratch_database,
    write_rows,
)
from adtarget_dagster.clicks.serving.serving_model import ServingModel
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions, ReadReport, line_column
from adtarget_dagster.inputs.table import read_table

MAX_ROWS = 20_000_000

Unseen = dict[str, float]
"""For each field, the share of the scored values that the model has never seen."""

Prices: TypeAlias = pd.Series | float | None
"""The cost per click: by line, for all, or none."""

WORRYING_SHARE = 0.25  # new users are ordinary, but this many new values of another field suggest another spelling


class _Read(NamedTuple):
    rows: pa.Table
    prices: Prices
    reading: ReadReport
    notes: list[str]


def describe_unseen(unseen: Unseen) -> str:
    shares = ", ".join(f"{name} {share:.1%}" for name, share in unseen.items())
    return f"Share of values that the model has never seen, and gives an average effect: {shares}."


@dataclass(frozen=True)
class BatchScorer:
    """Without a `cost_per_click`, that of the settings is used. See `CtrModel` for `what_if`."""

    serving: ServingModel
    cost_per_click: float | str | None = None
    what_if: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.cost_per_click, int | float) and not 0 <= self.cost_per_click < np.inf:
            raise UserError(f"The cost per click is {self.cost_per_click}. Give a price of 0 or more.")

    def score_frame(self, impressions: pd.DataFrame) -> pd.DataFrame:
        """A copy with `p_click`. The rows go through a file, so that they are read exactly as the logs were."""
        self._refuse_scored("The DataFrame", list(impressions))
        with tempfile.TemporaryDirectory() as folder, scratch_database(self.serving.compute) as db:
            db.from_df(impressions.rename(columns=str)).write_parquet(str(path := Path(folder, "rows.parquet")))
            try:
                read = self._read(path, replace(self.serving.options, max_set_aside=0))
            except UserError as error:
                raise UserError(str(error).replace(str(path), "The DataFrame"), private=error.private) from None
        scores, unseen = self._scores(read)
        scores = scores.reindex(np.arange(len(impressions)) + 1)
        scored = impressions.assign(**{name: scores[name].to_numpy() for name in scores})
        scored.attrs["unseen"] = unseen
        others = [field.name for field in self.serving.model.fields if field.column != USER]
        worrying = any(unseen.get(name, 0) > WORRYING_SHARE for name in others)
        for note in read.notes + ([describe_unseen(unseen)] if worrying else []):
            logging.getLogger(__name__).warning(note)
        return scored

    def score_file(self, path: Path, out: Path) -> tuple[ReadReport, Unseen, list[str]]:
        """Write the file's rows, in order, with `p_click`. It is blank in a row that cannot be read."""
        output_format(out)
        layout, options = self.serving.layout, self.serving.options
        fields = [Field(layout.time.header), *(Field(each.header, required=False) for each in layout.texts)]
        read = self._read(path, options)
        with scratch_database(self.serving.compute) as db, ThreadPoolExecutor(1) as beside:
            original = beside.submit(read_original, db, path, fields, options)  # the model leaves a core idle at times
            scores, unseen = self._scores(read)
            rows, lines = original.result()
            self._refuse_scored(str(path), rows.schema.names)
            for name, values in scores.reindex(lines).items():
                rows = rows.append_column(name, pa.array(values))
            write_rows(db, rows, out)
        return read.reading, unseen, read.notes

    @property
    def _cost(self) -> float | str | None:
        return self.serving.cost_per_click if self.cost_per_click is None else self.cost_per_click

    def _read(self, path: Path, options: ReadOptions) -> _Read:
        with scratch_database(self.serving.compute) as db:
            reading = read_unlabelled(db, path, self.serving.layout, options, into="unlabelled")
            if reading.kept > MAX_ROWS:
                raise UserError(
                    f"{path} has {reading.kept:,} rows, and the limit is {MAX_ROWS:,}. Score it day by day."
                )
            stored = db.sql("select * exclude (day, hour, minute) from unlabelled")
            rows = respell(stored.to_arrow_table(CHUNK_ROWS), self.serving.model)
            rows, notes = gate_file(db, self.serving, reading, rows, rows["impression_key"])
            prices = self._prices(db, path, self._cost) if isinstance(self._cost, str) else self._cost
        return _Read(rows, prices, reading, notes)

    def _scores(self, read: _Read) -> tuple[pd.DataFrame, Unseen]:
        """The new columns, by line."""
        model, rows, prices = self.serving.model, read.rows, read.prices
        if self.what_if:
            probabilities = model.predict_what_if(self.serving.without_barred_history(rows))
        else:
            probabilities = model.predict(rows, threads=thread_count(self.serving.compute))
        scores = pd.DataFrame({"p_click": probabilities}, rows["impression_key"].to_numpy())
        if prices is not None:
            scores["ecpm"] = 1000 * scores.p_click * prices
        return scores, model.unseen_shares(rows)

    def _prices(self, db: duckdb.DuckDBPyConnection, path: Path, cost: str) -> pd.Series:
        fields = [Field(cost, "number", blank_ok=True), Field(self.serving.layout.time.header)]
        read_table(db, path, fields, into="prices", options=replace(self.serving.options, max_set_aside=0))
        return db.execute("from prices").df().set_index(line_column(fields))[cost]

    def _refuse_scored(self, name: str, header: list[str]) -> None:
        for column in ["p_click"] if self._cost is None else ["p_click", "ecpm"]:
            if column in header:
                raise UserError(f"{name} already has a column '{column}'. Rename or remove it.")
