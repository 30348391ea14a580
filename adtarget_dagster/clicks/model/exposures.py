"""What a user or an ad had been shown up to each impression. None of it needs a label.

A row's features come from the days of the history, and from its own day's rows up to its own second.
"""

from collections import defaultdict
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from adtarget_dagster.clicks.model.keys import combine
from adtarget_dagster.clicks.model.linear import Linear
from adtarget_dagster.clicks.model.rows import BATCH_ROWS, DAY, HOUR, USER, Rows

MAX_REMEMBERED = 5_000_000

# A key's low bits make way for the second of the day, so that one sort orders rows by key and then by time.
_SECOND_BITS = np.uint64(2**17 - 1)
_COUNT, _FIRST, _LAST, _SUMS = range(4)
_BLOCK_ROWS = 32_000  # the steps of so few stay in the processor's cache
_EFFECT_UNIT = 256  # whole numbers add up alike in any order


@dataclass(frozen=True)
class ExposureHistory:
    """How often and when each key of a subject (a user, an ad, or the two together) was seen."""

    columns: list[str]
    surroundings: dict[str, list[str]] = field(default_factory=dict)
    """Groups of fields. Each group's effect on a click is averaged over a key's earlier rows."""
    days: int = 0
    impressions: int = 0
    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    statistics: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.int32))

    def look_up(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The statistics of each key, with zeros for one never seen, and the places of those that were."""
        statistics = np.zeros((_SUMS + len(self.surroundings), len(keys)), np.int32)
        if not len(self.keys):
            return statistics, np.zeros(0, int)
        places = np.searchsorted(self.keys, keys)
        [seen] = (self.keys.take(places, mode="clip") == keys).nonzero()
        for found, known in zip(statistics, self.statistics, strict=True):
            found[seen] = known.take(places[seen])
        return statistics, places[seen]

    def with_day(self, keys: np.ndarray, statistics: np.ndarray, replaced: np.ndarray, impressions: int) -> Self:
        """Take in the sorted keys of a day, whose statistics include those at the places `replaced`."""
        keys, statistics = np.r_[self.keys, keys], np.c_[self.statistics.reshape(len(statistics), -1), statistics]
        last_seen, oldest = statistics[_LAST], 0
        last_seen[replaced] = -1
        if (excess := len(keys) - MAX_REMEMBERED) > len(replaced):
            oldest = np.partition(last_seen, excess)[excess]
        [kept] = (last_seen >= oldest).nonzero()
        kept = kept.take(np.argsort(keys.take(kept), kind="stable"))  # which only has two runs to merge
        total, keys, statistics = self.impressions + impressions, keys.take(kept), statistics.take(kept, axis=1)
        return replace(self, days=self.days + 1, impressions=total, keys=keys, statistics=statistics)


class ExposureDay:
    """One day's rows, taken as the day that follows those of the history.

    `effects` gives each row's log odds from each group of the history's surroundings.
    """

    def __init__(
        self, history: ExposureHistory, cells: list[np.ndarray], times: np.ndarray, effects: list[np.ndarray]
    ) -> None:
        midnight = times[0] // DAY * DAY
        self._unsorted = reduce(combine, cells) & ~_SECOND_BITS | (times - midnight).view(np.uint64)
        self._history, self._stamps = history, np.sort(self._unsorted)
        keys = self._stamps & ~_SECOND_BITS
        self._seconds = (self._stamps & _SECOND_BITS).view(np.int64)
        self._bounds = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])
        self._keys = keys.take(self._bounds[:-1])
        self._known, self._places = history.look_up(self._keys)
        self._sums = [
            np.r_[0, (each[self._order] * _EFFECT_UNIT).round().astype(np.int64).cumsum()] for each in effects
        ]

    def features(self, count: int, *, as_shares: bool) -> dict[str, np.ndarray]:
        """The features of the first `count` rows.

        An ad's counts are given as shares of all traffic, so that they do not depend on the size of a scored file.
        """
        if count == len(self._stamps):
            order, wanted = self._order, np.arange(count)
        else:
            order = np.argsort(self._unsorted[:count])
            wanted = np.searchsorted(self._stamps, self._unsorted[order])
        found: dict[str, np.ndarray] = defaultdict(lambda: np.empty(count, np.float32))
        key = np.repeat(np.arange(len(self._keys), dtype=np.int32), np.diff(self._bounds))
        moments = np.flatnonzero(np.r_[True, self._stamps[1:] != self._stamps[:-1], True]).astype(np.int32)
        firsts, sizes = (each.repeat(np.diff(moments)) for each in (moments[:-1], np.diff(moments)))
        for start in range(0, max(count, 1), _BLOCK_ROWS):
            rows, at = order[start : start + _BLOCK_ROWS], wanted[start : start + _BLOCK_ROWS]
            for name, values in self._features_at(at, key[at], firsts[at], sizes[at], as_shares).items():
                found[name][rows] = values.astype(np.float32)
        return dict(found)

    def _features_at(
        self, at: np.ndarray, key: np.ndarray, now: np.ndarray, at_once: np.ndarray, as_shares: bool
    ) -> dict[str, np.ndarray]:
        """Those of the rows at these sorted places. Each one's key and second has `at_once` rows, from `now` on."""
        stamps, seconds = self._stamps[at], self._seconds[at]
        known, start = self._known.take(key, axis=1).astype(np.int64), self._bounds[key]
        lookback = np.minimum(seconds, HOUR)
        today, in_hour = now - start, now - np.searchsorted(self._stamps, stamps - lookback.astype(np.uint64))
        seen, midnight = known[_COUNT] + today, self._history.days * DAY
        first = np.where(known[_COUNT] > 0, known[_FIRST] - midnight, self._seconds[start])
        found = {"age": np.log1p(seconds - first)}
        for name, before, sums in zip(self._history.surroundings, known[_SUMS:], self._sums, strict=True):
            found[name] = (before + sums[now] - sums[start]) / (seen + 1) / _EFFECT_UNIT
        if as_shares:
            traffic = self._traffic
            found["share_of_hour"] = _share(in_hour, traffic[seconds] - traffic[seconds - lookback])
            found["share_of_day"] = _share(today, traffic[seconds])
            found["share_before"] = _share(known[_COUNT], self._history.impressions)
            found["trend"] = found["share_of_hour"] - _share(seen, self._history.impressions + traffic[seconds])
        else:
            last = np.where(today > 0, self._seconds[now - 1], known[_LAST] - midnight)
            found["gap"] = np.where(seen > 0, np.log1p(seconds - last), np.nan)
            found["in_hour"], found["today"] = np.log1p(in_hour), np.log1p(today)
            found["at_once"] = np.log(at_once)
            found["rate"] = np.log1p(4 * seen / ((midnight + seconds) / DAY + 0.2))
        return found

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self._unsorted)

    @cached_property
    def _traffic(self) -> np.ndarray:
        """How many rows come before each second of the day."""
        return np.r_[0, np.bincount(self._seconds, minlength=DAY).cumsum()]

    def remembered(self) -> ExposureHistory:
        """The history once this day is over."""
        starts, ends, known, midnight = self._bounds[:-1], self._bounds[1:], self._known, self._history.days * DAY
        statistics = [
            known[_COUNT] + ends - starts,
            np.where(known[_COUNT] > 0, known[_FIRST], midnight + self._seconds[starts]),
            midnight + self._seconds[ends - 1],
            *(before + sums[ends] - sums[starts] for before, sums in zip(known[_SUMS:], self._sums, strict=True)),
        ]
        within_range = np.array([each.clip(-(2**31), 2**31 - 1) for each in statistics], np.int32)
        return self._history.with_day(self._keys, within_range, self._places, len(self._stamps))


def _share(part: np.ndarray, whole: np.ndarray | int) -> np.ndarray:
    return np.log1p(1000 * part / (whole + 10))


@dataclass(frozen=True)
class Exposures:
    """The history of users and ads, and the small regression that gives the effect of a row's other fields."""

    surroundings_model: Linear = field(default_factory=lambda: Linear(0.0))
    histories: dict[str, ExposureHistory] = field(default_factory=dict)
    placeholders: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    """The keys of ids that stand for many users. What one of those had been shown is unknown."""

    @property
    def columns(self) -> list[str]:
        needed = [history.columns for history in self.histories.values()] + [
            term.sources for term in self.surroundings_model.terms
        ]
        return sorted({column for columns in needed for column in columns})

    def of_day(self, rows: Rows, count: int, pool: Executor) -> dict[str, np.ndarray]:
        """The features of the first `count` of one day's rows."""
        return self._follow(rows, count, pool, remember=False)[0]

    def through_day(self, rows: Rows, count: int, pool: Executor) -> tuple[dict[str, np.ndarray], "Exposures"]:
        """The same features, and the exposures that the next day starts from."""
        return self._follow(rows, count, pool, remember=True)

    def _follow(
        self, rows: Rows, count: int, pool: Executor, *, remember: bool
    ) -> tuple[dict[str, np.ndarray], "Exposures"]:
        ids = list({column for history in self.histories.values() for column in history.columns})
        cells = dict(zip(ids, pool.map(rows.cells, ids), strict=True))
        effects = self._effects_of_surroundings(rows, pool)

        def follow(subject: str, history: ExposureHistory) -> tuple[dict[str, np.ndarray], ExposureHistory]:
            rated = [effects[tuple(group)] for group in history.surroundings.values()]
            day = ExposureDay(history, [cells[column] for column in history.columns], rows.times, rated)
            found = day.features(count, as_shares=subject == "ad")
            if subject == "pair":
                del found["at_once"]  # some logs write a click as a second row, and this would give it away
            if USER in history.columns and len(self.placeholders):
                unknown = np.isin(cells[USER][:count], self.placeholders)
                found = {name: np.where(unknown, np.nan, values) for name, values in found.items()}
            return found, day.remembered() if remember else history

        numbers, histories = clock(rows, count), {}
        followed = pool.map(follow, self.histories, self.histories.values())
        for subject, (found, history) in zip(self.histories, followed, strict=True):
            numbers |= {f"{subject}.{name}": values for name, values in found.items()}
            histories[subject] = history
        return numbers, replace(self, histories=histories)

    def _effects_of_surroundings(self, rows: Rows, pool: Executor) -> dict[tuple[str, ...], np.ndarray]:
        """For each group of fields, how far it moves each row's log odds from the average."""
        groups = list({tuple(group) for history in self.histories.values() for group in history.surroundings.values()})

        def rate(start: int) -> list[np.ndarray]:
            effects = self.surroundings_model.contributions(rows.between(start, start + BATCH_ROWS), {}).effects
            averages = dict(zip(effects, self.surroundings_model.averages, strict=True))
            return [reduce(np.add, (effects[each] - averages[each] for each in group)) for group in groups]

        batches = pool.map(rate, range(0, len(rows), BATCH_ROWS))
        return dict(zip(groups, map(np.concatenate, zip(*batches, strict=True)), strict=True))


def clock(rows: Rows, count: int) -> dict[str, np.ndarray]:
    """The time of day of the first `count` rows, if they have times."""
    return {"hour": (rows.times[:count] % DAY / HOUR).astype(np.float32)} if rows.has("shown_at") else {}
