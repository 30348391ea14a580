"""One window of the evaluation: a week to learn from, and the day after it to be judged on."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit

from adtarget_dagster.build import Build
from adtarget_dagster.clicks.logs.features import pair_counts
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.model import paper
from adtarget_dagster.clicks.model.metrics import measure
from adtarget_dagster.clicks.model.model import CtrModel
from adtarget_dagster.clicks.model.regression import mean_log_odds
from adtarget_dagster.clicks.model.rows import Rows, fields_of
from adtarget_dagster.clicks.model.window import read_window
from adtarget_dagster.settings.click_model import BacktestOptions
from adtarget_dagster.warehouse.sql import query

MAX_JUDGED_ROWS = 250_000
MAX_BASELINE_ROWS = 150_000

_PAIRS_THAT_FIT = 150  # with more, fewer rows are read, so that the matrices stay as large


class Backtest:
    """Reads `impressions` (the tested day), `abnormal_users` (the day before it), and `cleaned_logs`, `pair_tallies`
    and `statistical_features` (the week before it).
    """

    def __init__(self, build: Build, day: date, layout: LogLayout, options: BacktestOptions, seed: int) -> None:
        engine = self._engine = build.engine
        self._layout, self._fields, self._options, self._seed = layout, fields_of(layout), options, seed
        same_hashes = not build.compute.spark_master
        self._tallies = "pair_tallies" if build.has("pair_tallies") and same_hashes else None
        self._pairs = [pair.column for pair in self._layout.pairs]
        shrinkage = max(1, -(-len(self._pairs) // _PAIRS_THAT_FIT))
        room, judged = min(MAX_BASELINE_ROWS // shrinkage, options.max_rows), MAX_JUDGED_ROWS // shrinkage
        self.week = read_window(engine, self._fields, day - timedelta(1), max_rows=room, seed=seed, pairs=self._pairs)
        columns, unlabelled = self._layout.schema, ["shown_at", *(field.column for field in self._fields)]
        tested = query("clicks/tested_day", columns=columns, unlabelled=unlabelled, max_rows=judged, seed=seed)
        self._day = engine.fetch(tested).combine_chunks()
        self.judged = Rows(self._day.filter(self._day["judged"]), self._fields)

    def predictions(self, default: CtrModel, threads: int = 1) -> dict[str, np.ndarray]:
        """Each model's probabilities for the judged rows. With only one label to learn from, a baseline is the mean."""
        mean = np.full(len(self.judged), mean_log_odds(self.week.rows.clicked))
        baselines = dict.fromkeys(["mean", "logistic_regression", "trees", "hybrid"], self._probabilities(mean))
        if self.can_learn:
            baselines["logistic_regression"] = self._probabilities(paper.regression_log_odds(self._features))
            baselines |= self.hybrid(self._options.trees, self._options.depth)
        # The whole day is scored, as a user would score it, since the rows not judged were exposures too.
        unlabelled, judged = self._day.drop_columns("clicked"), self._day["judged"].to_numpy()
        return baselines | {"default": default.predict(unlabelled, judged, threads)}

    @property
    def can_learn(self) -> bool:
        return len(self.judged) > 0 and 0 < self.week.rows.clicked.sum() < len(self.week.rows)

    def hybrid(self, trees: int, depth: int) -> dict[str, np.ndarray]:
        found = paper.hybrid_log_odds(self._features, self.selected, trees=trees, depth=depth, seed=self._seed)
        return {name: self._probabilities(log_odds) for name, log_odds in found.items()}

    def sweep(
        self, tree_counts: Sequence[int], depths: Sequence[int], progress: Callable[[str], None]
    ) -> list[dict[str, Any]]:
        """As in the paper, the number of trees varies at the configured depth, and then the depth."""
        options, found = self._options, []
        sizes = {(trees, options.depth) for trees in tree_counts}
        sizes |= {(options.trees, depth) for depth in [options.depth, *depths]}
        for trees, depth in sorted(sizes) if self.can_learn else []:
            progress(f"{trees} trees of depth {depth}")
            for model, probabilities in self.hybrid(trees, depth).items():
                found.append(
                    {"trees": trees, "depth": depth, "model": model} | measure(self.judged.clicked, probabilities)
                )
        return found

    @cached_property
    def importances(self) -> pd.Series:
        return paper.importances(self._features, self._seed) if self.can_learn else pd.Series(dtype=float)

    @cached_property
    def selected(self) -> Sequence[str]:
        return paper.select(self.importances, self._options.importance_share)

    @cached_property
    def _features(self) -> paper.Features:
        known, tested = self.week.rows.table.drop_columns("clicked"), self.judged.table
        if self._pairs:
            self._engine.register("judged", tested)
            counts = self._engine.fetch(
                pair_counts(self._engine, self._layout, rows="judged", history="cleaned_logs", tallies=self._tallies)
            ).sort_by("impression_key")
            for pair in self._pairs:
                tested = tested.append_column(pair, counts[pair])
        rows = Rows(pa.concat_tables([known, tested.select(known.column_names).cast(known.schema)]), self._fields)
        clicked = self.week.rows.clicked
        return paper.make_features(rows, clicked, self._layout.pairs, self._options.smoothing, self.week.shift)

    def _probabilities(self, log_odds: np.ndarray) -> np.ndarray:
        return expit(log_odds + self.week.shift)
