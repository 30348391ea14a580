"""One window of the evaluation: a week to learn from, and the day after it to be judged on."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit

from adtarget_dagster.build import Build
from adtarget_dagster.clicks.logs.features import count_sample
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.model import paper
from adtarget_dagster.clicks.model.encoding import is_abnormal, open_days, take_rows
from adtarget_dagster.clicks.model.metrics import measure
from adtarget_dagster.clicks.model.model import CtrModel
from adtarget_dagster.clicks.model.regression import mean_log_odds
from adtarget_dagster.clicks.model.rows import DAY, Rows, fields_of
from adtarget_dagster.clicks.model.window import draw_judged, read_window
from adtarget_dagster.settings.click_model import BacktestOptions
from adtarget_dagster.warehouse.sql import query

MAX_JUDGED_ROWS = 250_000
MAX_BASELINE_ROWS = 150_000

_PAIRS_THAT_FIT = 150  # with more, fewer rows are read, so that the matrices stay as large


class Backtest:
    """Reads `encoded_logs` and `statistical_features` (the tested day and the week before it), `abnormal_users` (the
    day before it), and the day's `impressions` and the week's `cleaned_logs` for rows that have no features.
    """

    def __init__(
        self, build: Build, day: date, layout: LogLayout, options: BacktestOptions, seed: int, pool: Executor
    ) -> None:
        self._build, self._layout, self._options, self._seed, self._pool = build, layout, options, seed, pool
        fields, week = fields_of(layout), open_days(build)
        self._day = week.pop(day)
        shrinkage = max(1, -(-len(layout.pairs) // _PAIRS_THAT_FIT))
        drawn = pool.submit(draw_judged, Rows(self._day, fields), MAX_JUDGED_ROWS // shrinkage, seed)
        room = min(MAX_BASELINE_ROWS // shrinkage, options.max_rows)
        self.week = read_window(week or {day: self._day[:0]}, fields, max_rows=room, seed=seed, pool=pool)
        self._is_judged = drawn.result() & ~is_abnormal(build, self._day)
        self.judged = Rows(take_rows(self._day, np.flatnonzero(self._is_judged)), fields)

    def default(self, model: CtrModel) -> np.ndarray:
        """The whole day is scored, as a user would score it, since the rows not judged were exposures too."""
        return model.predict(self._day.drop_columns(["clicked", "abnormal"]), self._is_judged)

    def baselines(self) -> dict[str, np.ndarray]:
        """Each one's probabilities for the judged rows. With only one label to learn from, each is the mean."""
        mean = self._probabilities(np.full(len(self.judged), mean_log_odds(self.week.rows.clicked)))
        if not self.can_learn:
            return dict.fromkeys(["mean", "logistic_regression", "trees", "hybrid"], mean)
        regression = self._pool.submit(paper.regression_log_odds, self._rows, self.week.rows.clicked)
        hybrid = self.hybrid(self._options.trees, self._options.depth)
        return {"mean": mean, "logistic_regression": self._probabilities(regression.result())} | hybrid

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
    def _rows(self) -> Rows:
        """The week's rows and then the judged ones, without labels."""
        both = pa.concat_tables([self.week.rows.table, self.judged.table]).drop_columns("clicked")
        return Rows(both.combine_chunks(), self.judged.fields)

    @cached_property
    def _features(self) -> paper.Features:
        clicked, smoothing = self.week.rows.clicked, self._options.smoothing
        return paper.make_features(self._rows, clicked, self._pair_counts(), smoothing, self.week.shift)

    def _pair_counts(self) -> dict[str, np.ndarray]:
        """Each pair's packed counts for `_rows`."""
        engine, pairs, keys = self._build.engine, self._layout.pairs, self._rows.table["impression_key"]
        if not pairs:
            return {}
        days, places = (self._rows.times // DAY).astype("datetime64[D]"), np.arange(len(keys))
        engine.register("sampled", sampled := pa.table({"day": days, "impression_key": keys, "place": places}))
        found = engine.fetch(query("clicks/sampled_pairs", pairs=[pair.column for pair in pairs]))
        counts = {pair.column: np.zeros(len(keys), np.int64) for pair in pairs}
        _fill(counts, np.array(found["place"]), found)
        # A user who turned abnormal on the tested day is still judged, but was given no features.
        if len(missing := np.setdiff1d(places, found["place"], assume_unique=True)):
            engine.register("sampled", sampled.take(missing))
            rows = engine.fetch(query("clicks/sampled_impressions", columns=self._layout.schema))
            _fill(counts, missing, count_sample(self._build, self._layout, rows))
        return {pair.name: counts[pair.column] for pair in pairs}

    def _probabilities(self, log_odds: np.ndarray) -> np.ndarray:
        return expit(log_odds + self.week.shift)


def _fill(counts: dict[str, np.ndarray], places: np.ndarray, found: pa.Table | dict[str, np.ndarray]) -> None:
    for column, values in counts.items():
        values[places] = found[column]
