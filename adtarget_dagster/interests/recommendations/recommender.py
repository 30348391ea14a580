"""Items, categories and like-minded users for everyone, each with its reason."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from adtarget_dagster.build import Build
from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows, read_frame
from adtarget_dagster.interests.matrices import NONE, Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.level_model import LevelModel
from adtarget_dagster.interests.recommendations.neighbours import Neighbours
from adtarget_dagster.interests.recommendations.ranker import InterestRanker
from adtarget_dagster.interests.recommendations.reasons import Reasons
from adtarget_dagster.interests.recommendations.signals import NEIGHBOURS
from adtarget_dagster.settings.interests import Mining, RecommendationOptions

RESCORED = 2  # times as many neighbours as are wanted get their exact cosine
MAX_THREADS = 8  # each holds a batch in memory, and more would mostly wait for the interpreter
TYPICAL_MEMBERS = 100
LIKELY_ITEMS = 30  # no item further down a user's ranking is given as a category's reason


def recommend_all(build: Build, settings: RecommendationOptions, mining: Mining, seed: int) -> pa.Table:
    """The `recommendations` table."""
    follows, communities = Follows.load(build.db), read_frame(build.db, "from user_communities where rank = 1")
    build.progress("learning to rank")
    return Recommender(follows, communities, settings, mining, seed, build.compute.threads).table(build.progress)


class Recommender:
    """Fitted on creation, from the `user_communities` table. Categories come from `settings.category_level`."""

    def __init__(
        self,
        follows: Follows,
        user_communities: pd.DataFrame,
        settings: RecommendationOptions,
        mining: Mining,
        seed: int,
        threads: int | None = None,
    ) -> None:
        self._follows, self._count = follows, settings.recommendations
        self._threads = threads or min(os.cpu_count() or 1, MAX_THREADS)
        self._names, self._communities = follows.communities(user_communities)
        if "segment" in set(user_communities["basis"].unique()):
            self._names = ["their segment"] * len(self._names)  # the name would be longer than the reason
        self.levels = [
            LevelModel(follows, level, self._communities, mining, self._count)
            for level in range(len(follows.levels[: settings.category_level + 1]))
        ]
        self.neighbours, self.ranker = Neighbours(follows.matrix), None
        if settings.ranker == "default":
            with _workers(self._threads) as pool:
                self.ranker = InterestRanker(follows, self.levels, self.neighbours, seed, pool)

    def table(self, progress: Callable[[str], None] = lambda text: None) -> pa.Table:
        follows, parts = self._follows, []
        reasons, typical = Reasons(follows, self._names, self._communities, self.levels), self._typical_members()

        def recommend(users: Ints) -> pa.Table:
            neighbours = self.neighbours.nearest(users, NEIGHBOURS)
            kinds = self._interests(users, neighbours, reasons)
            return pa.concat_tables([*kinds, self._like_minded(users, neighbours[0], typical, reasons)])

        batches = follows.batches(len(follows.users))
        with _workers(self._threads) as pool:
            for part in pool.map(recommend, batches):
                parts.append(part)
                if len(parts) % 100 == 0:
                    progress(f"recommending, {len(parts) / len(batches):.0%} done")
        return pa.concat_tables(parts)

    def _interests(self, users: Ints, neighbours: tuple[Ints, Floats], reasons: Reasons) -> list[pa.Table]:
        follows, ranker, top = self._follows, self.ranker, len(self.levels) - 1
        probabilities = ranker.items(users, neighbours) if ranker else self.levels[0].by_rules(users)
        items, scores = self.levels[0].best_new(users, probabilities, self._count)
        causes = ranker.causes(users, items) if ranker else None
        texts = reasons.for_interests(users, 0, items, causes, "Often followed along with ")
        tables = [self._rows(users, "item", follows.items, items, scores, texts)]
        if top:
            model, level = self.levels[top], follows.levels[top]
            rolled_up = ranker.categories(users, probabilities, top) if ranker else model.by_rules(users)
            categories, scores = model.best_new(users, rolled_up, self._count)
            causes = _likeliest_item(probabilities, level.of_item, categories) if ranker else None
            texts = reasons.for_interests(users, top, categories, causes, "Likely to follow ")
            tables.append(self._rows(users, "category", level.names, categories, scores, texts))
        return tables

    def _like_minded(self, users: Ints, nearest: Ints, typical: Sparse, reasons: Reasons) -> pa.Table:
        """The nearest users by exact cosine and then, if those run out, typical members of the community."""
        follows, profiles, width = self._follows, self.neighbours.profiles, len(self._follows.users)
        themselves = m.incidence(np.arange(len(users)), users, (len(users), width))
        order = np.broadcast_to(np.arange(nearest.shape[1], 0.0, -1), nearest.shape)
        offered = m.spread(nearest, order, width) + typical[self._communities[users]]
        shortlist, _ = m.best(m.without(offered, themselves + follows.followed_users[users]), RESCORED * self._count)
        common = m.shared(profiles[users], profiles, shortlist)
        cosines = common.sum(axis=1).reshape(shortlist.shape) * (shortlist != NONE)
        places = np.argsort(-cosines, axis=1, kind="stable")[:, : self._count]
        cells = places + shortlist.shape[1] * np.arange(len(users))[:, None]
        texts = reasons.for_users(users, common[cells.ravel()])
        return self._rows(users, "user", follows.users, shortlist.flat[cells], cosines.flat[cells].clip(max=1), texts)

    def _typical_members(self) -> Sparse:
        """Communities x users: those nearest to the community's mean profile, scored below 1."""
        profiles, rows = self.neighbours.profiles, []
        for community in [*range(len(self._names)), NONE]:
            members = (self._communities == community) | (community == NONE)
            closeness = profiles @ (members @ profiles / members.sum())
            rows.append(m.best((closeness * members / 2)[None], TYPICAL_MEMBERS))
        users, scores = map(np.concatenate, zip(*rows, strict=True))
        return m.spread(users, scores, profiles.shape[0])

    def _rows(
        self, users: Ints, kind: str, names: pd.Index, values: Ints, scores: Floats, reasons: np.ndarray
    ) -> pa.Table:
        rows, places = np.nonzero(values != NONE)
        return pa.table(
            {
                "user_id": pa.array(self._follows.users[users[rows]], pa.string()),
                "kind": pa.repeat(kind, len(rows)),
                "rank": (places + 1).astype(np.int16),
                "value": pa.array(names[values[rows, places]], pa.string()),
                "score": scores[rows, places].astype(np.float32),
                "reason": pa.array(reasons[rows, places], pa.string()),
            }
        )


@contextmanager
def _workers(threads: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that each keep to one core, and drop their queue on an error or Ctrl-C."""
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def _likeliest_item(probabilities: Sparse, of_item: Sparse, categories: Ints) -> Ints:
    """For each recommended category, the likeliest of the user's next items that is in it, or `NONE`."""
    items, _ = m.best(probabilities, LIKELY_ITEMS)
    links = of_item[items.ravel()].tocoo()
    users, places = np.divmod(links.row, LIKELY_ITEMS)
    matches, columns = np.nonzero(categories[users] == links.col[:, None])
    first = np.full(categories.shape, LIKELY_ITEMS)
    np.minimum.at(first, (users[matches], columns), places[matches])
    return np.take_along_axis(np.pad(items, ((0, 0), (0, 1)), constant_values=NONE), first, axis=1)
