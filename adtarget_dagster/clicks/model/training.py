"""Training the default model.

The window is cut into periods. Each is predicted by a regression fitted on those before it, just as tomorrow will
be, and the trees learn from those predictions. The latest periods are held out for the candidates to compete on.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.clicks.model.boosting import AMPLE_ROWS, MAX_ENCODED_ROWS, ResidualTrees, fit_encoded_trees
from adtarget_dagster.clicks.model.exposures import ExposureHistory, Exposures
from adtarget_dagster.clicks.model.factors import find_factors, stack_factors
from adtarget_dagster.clicks.model.linear import Linear, Numbers, Term, numbers_between
from adtarget_dagster.clicks.model.model import CtrModel, Kind
from adtarget_dagster.clicks.model.regression import LinearFitter, mean_log_odds
from adtarget_dagster.clicks.model.rows import DAY, USER, Rows
from adtarget_dagster.clicks.model.selection import ModelSelector
from adtarget_dagster.clicks.model.tastes import Tastes
from adtarget_dagster.clicks.model.terms import FieldProfile, placeholder_ids
from adtarget_dagster.clicks.model.trees import TreeInputs

_PERIODS = 6
_MIN_ROWS = 60
_HELD_OUT_CLICKS = 500


@dataclass(frozen=True)
class TrainingSample:
    """A window's rows in time order, with the shares of its clicks and of its other rows that they keep."""

    rows: Rows
    click_share: float = 1.0
    other_share: float = 1.0
    whole_day: Callable[[int, Sequence[str]], pa.Table] | None = None
    """Given a day's number since 1970, reads columns of its rows and then of the dropped ones, which were shown too."""

    @property
    def shift(self) -> float:
        return float(np.log(self.other_share / self.click_share))

    @property
    def weights(self) -> np.ndarray:
        """How many of the window's rows each row stands for."""
        return np.where(self.rows.clicked, 1 / self.click_share, 1 / self.other_share)


@dataclass(frozen=True)
class Training:
    """The winner, refitted on the whole window, and each candidate's log loss on the held-out rows."""

    model: CtrModel
    losses: dict[Kind, float]
    trees: int = 0


def train(sample: TrainingSample, seed: int = 0, threads: int = 1) -> Training:
    rows, clicked = sample.rows, sample.rows.clicked
    with ThreadPoolExecutor(threads) as pool:
        columns = [field.column for field in rows.fields]
        vocabulary = dict(
            zip(columns, pool.map(lambda column: pd.unique(rows.keys(column).values), columns), strict=True)
        )
        mean = CtrModel(rows.fields, Linear(mean_log_odds(clicked)), shift=sample.shift, vocabulary=vocabulary)
        if len(rows) < _MIN_ROWS or clicked.min() == clicked.max():
            return Training(mean, {})
        return _select_and_refit(sample, mean, seed, pool)


def _select_and_refit(sample: TrainingSample, mean: CtrModel, seed: int, pool: Executor) -> Training:
    rows, clicked, cuts = sample.rows, sample.rows.clicked, _cut_into_periods(sample.rows)
    first, held = cuts[0], _start_of_held_out(cuts, clicked)
    profile, held_out = FieldProfile(rows.fields, mean.vocabulary), rows.between(held, len(rows))
    tree_inputs = pool.submit(TreeInputs.of, rows, profile.varying, held)
    numbers, exposures = _follow_exposures(sample, profile, held, pool)
    fitter = LinearFitter(rows, numbers, profile.main_terms(rows, numbers), pool)
    _tune(fitter, profile, rows, held)
    features, log_odds, fitted = _predict_forward(fitter, tree_inputs.result(), rows, numbers, cuts, held)

    # The trees grow on one thread, so all else that can be done meanwhile is, before it is known to be wanted.
    growing = pool.submit(ResidualTrees, features, clicked[first:], log_odds, held - first, seed)
    early = partial(fit_encoded_trees, rows.between(0, held), numbers_between(numbers, 0, held), profile.varying, seed)
    encoded = early() if len(rows) <= MAX_ENCODED_ROWS else None
    selector, linear = ModelSelector(clicked[held:], sample.weights[held:], sample.shift), log_odds[held - first :]
    ad_columns = profile.of_role("ad") if USER in profile.varying else []
    factors = partial(find_factors, rows, columns=ad_columns, placeholders=exposures.placeholders, seed=seed)
    factor_count, taste = _try_factors(factors(fitted), held_out, linear, selector)
    fitter.learn_penalties(len(rows), sweeps=4)
    tastes = stack_factors(list(islice(factors(fitter.fit(len(rows), sweeps=2)), factor_count)))
    model = replace(mean, linear=fitter.model(), exposures=exposures, tastes=tastes)

    trees = growing.result()
    boosted = trees.held_out_log_odds()
    blended = encoded.blend(boosted, held_out, numbers_between(numbers, held, len(rows))) if encoded else boosted
    blends = encoded and not selector.clearly_beats(boosted, blended)
    winner, losses = selector.select(
        {
            "mean": mean_log_odds(clicked[:held]),
            "linear": linear + taste,
            "boosted": (blended if blends else boosted) + taste,
        }
    )
    if winner != "boosted":
        return Training(model if winner == "linear" else mean, losses)
    final = pool.submit(trees.final)
    encoded = fit_encoded_trees(rows, numbers, profile.varying, seed) if blends else None
    model = replace(model, tree_inputs=tree_inputs.result(), trees=final.result(), encoded_trees=encoded)
    return Training(model, losses, trees.count)


def _tune(fitter: LinearFitter, profile: FieldProfile, rows: Rows, held: int) -> None:
    """Find the pairs of fields and the penalties. An effect that ample rows cannot show is not worth its time."""
    prune = fitter.drop_idle_terms if held >= AMPLE_ROWS else lambda: None
    crosses = profile.cross_terms(rows, fitter.learn_penalties(held, sweeps=3))
    prune()
    fitter.add(crosses)
    fitter.learn_penalties(held, sweeps=2)
    prune()
    fitter.learn_penalties(held, sweeps=3)


def _try_factors(
    factors: Iterable[Tastes], held_out: Rows, log_odds: np.ndarray, selector: ModelSelector
) -> tuple[int, np.ndarray]:
    """How many factors in a row clearly lower the held-out loss, and what they add to the log odds."""
    count, taste = 0, np.zeros(len(held_out))
    for factor in factors:
        richer = taste + factor.log_odds(held_out)
        if not selector.clearly_beats(log_odds + richer, log_odds + taste):
            break
        count, taste = count + 1, richer
    return count, taste


def _cut_into_periods(rows: Rows) -> list[int]:
    """Where each period ends: at the latest midnights or, with too few days of some size, at equal counts."""
    cuts = [0]
    for end in np.cumsum([len(day) for day in rows.by_day()])[:-1].tolist():
        if min(end - cuts[-1], len(rows) - end) >= len(rows) / 40:
            cuts.append(end)
    if len(cuts) < 4:
        return [len(rows) * period // _PERIODS for period in range(1, _PERIODS + 1)]
    return [*cuts[1:], len(rows)][-_PERIODS:]


def _start_of_held_out(cuts: list[int], clicked: np.ndarray) -> int:
    """The last period is held out, and more while they hold too few clicks to tell the candidates apart."""
    starts = cuts[len(cuts) // 2 - 1 : -1][::-1]
    return next((start for start in starts if clicked[start:].sum() >= _HELD_OUT_CLICKS), starts[-1])


def _follow_exposures(
    sample: TrainingSample, profile: FieldProfile, held: int, pool: Executor
) -> tuple[Numbers, Exposures]:
    rows = sample.rows
    # Rating a dropped row's surroundings would mean reading all its fields, and a log that large has least to gain.
    around = {} if sample.whole_day else profile.surroundings()
    surroundings_model = LinearFitter(rows, {}, [Term([column]) for column in profile.varying if around], pool)
    surroundings_model.learn_penalties(held, sweeps=4)
    histories = {
        subject: ExposureHistory(columns, {name: group for name, group in around.get(subject, {}).items() if group})
        for subject, columns in profile.subjects().items()
    }
    exposures = Exposures(surroundings_model.model(), histories, placeholder_ids(rows))
    columns, days = ["shown_at", *exposures.columns], []
    for day in rows.by_day():
        if sample.whole_day:
            shown = Rows(sample.whole_day(int(rows.times[day[0]] // DAY), columns), rows.fields)
        else:
            shown = rows.between(day[0], day[-1] + 1)
        numbers, exposures = exposures.through_day(shown, len(day), pool)
        days.append(numbers)
    return {name: np.concatenate([day[name] for day in days]) for name in days[0]}, exposures


def _predict_forward(
    fitter: LinearFitter, inputs: TreeInputs, rows: Rows, numbers: Numbers, cuts: list[int], held: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The trees' features and the regression's log odds for every period but the first, and its fit before `held`."""
    features, log_odds, fits = [], [], {}
    fitter.forget_weights()
    fitter.fit(cuts[0], sweeps=2)
    for start, stop in pairwise(cuts):
        fits[start] = fitter.fit(start, sweeps=2)
        contributions, period = fitter.contributions(start, stop), rows.between(start, stop)
        features.append(inputs.matrix(period, contributions, numbers_between(numbers, start, stop)))
        log_odds.append(contributions.log_odds)
        fitter.learn_decay(contributions, period.clicked)
    return np.concatenate(features), np.concatenate(log_odds), fits[held]
