"""Items, categories and like-minded users for everyone, each with its reason."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from threadpoolctl import threadpool_limits

from adtarget_dagster.build import Build
from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows, read_frame
from adtarget_dagster.interests.matrices import NONE, Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.level_model import LevelModel
from adtarget_dagster.interests.recommendations.neighbours import Neighbours
from adtarget_dagster.interests.recommendations.products import Product, overlaps
from adtarget_dagster.interests.recommendations.ranker import InterestRanker
from adtarget_dagster.interests.recommendations.reasons import Reasons
from adtarget_dagster.interests.recommendations.signals import NEIGHBOURS
from adtarget_dagster.settings.interests import Mining, RecommendationOptions

RESCORED = 2  # times as many neighbours as are wanted get their exact cosine
MAX_THREADS = 8  # each holds a batch in memory, and more would mostly wait for the interpreter
TYPICAL_MEMBERS = 100
LIKELY_ITEMS = 30  # no item further down a user's ranking is given as a category's reason
SCHEMA = pa.schema(
    {"user_id": "string", "kind": "string", "rank": "int32", "value": "string", "score": "double", "reason": "string"}
)


def store_recommendations(build: Build, settings: RecommendationOptions, mining: Mining, seed: int) -> int:
    """Write the `recommendations` table a batch at a time, and return how many users it covers."""
    follows, communities = Follows.load(build.db), read_frame(build.db, "from user_communities where rank = 1")
    build.progress("learning to rank")
    recommender = Recommender(follows, communities, settings, mining, seed, build.compute.threads)
    file, batches, users = build.scratch / "recommendations.parquet", len(m.batches(len(follows.users))), 0
    with parquet.ParquetWriter(file, SCHEMA) as writer:
        for done, table in enumerate(recommender.tables(), start=1):
            writer.write_table(table)
            users += len(table["user_id"].unique())
            if done % 100 == 0:
                build.progress(f"recommending, {done / batches:.0%} done")
    build.store_files([file])
    return users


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
        with _workers(self._threads) as pool:
            # Mining is mostly Python, and the ranker mostly is not, so they overlap well.
            numbers = range(len(follows.levels[: settings.category_level + 1]))
            levels = pool.submit(
                lambda: [LevelModel(follows, n, self._communities, mining, self._count) for n in numbers]
            )
            self.ranker = InterestRanker(follows, seed, pool) if settings.ranker == "default" else None
            self.levels = levels.result()
        self.neighbours = self.ranker.neighbours if self.ranker else Neighbours(follows.matrix)

    def tables(self) -> Iterator[pa.Table]:
        """The rows of one batch of users after another."""
        reasons, typical = Reasons(self._names, self._communities, self.levels), self._typical_members()

        def recommend(users: Ints) -> pa.Table:
            neighbours = self.neighbours.nearest(users, NEIGHBOURS)
            kinds = self._interests(users, neighbours, reasons)
            return pa.concat_tables([*kinds, self._like_minded(users, neighbours[0], typical, reasons)])

        with _workers(self._threads) as pool:
            yield from pool.map(recommend, m.batches(len(self._follows.users)))

    def _interests(self, users: Ints, neighbours: tuple[Ints, Floats], reasons: Reasons) -> list[pa.Table]:
        ranker, top = self.ranker, len(self.levels) - 1
        probabilities = ranker.items(users, neighbours, self.levels[0]) if ranker else self.levels[0].by_rules(users)
        items, scores = self.levels[0].best_new(users, probabilities, self._count)
        causes = ranker.causes(users, items) if ranker else None
        texts = reasons.for_interests(users, 0, items, causes, "Because they follow ")
        tables = [self._rows(users, "item", self._follows.items, items, scores, texts)]
        if top:
            model = self.levels[top]
            rolled_up = ranker.categories(users, probabilities, model) if ranker else model.by_rules(users)
            categories, scores = model.best_new(users, rolled_up, self._count)
            causes = _likeliest_item(probabilities, model.level.of_item, categories) if ranker else None
            texts = reasons.for_interests(users, top, categories, causes, "Likely to follow ")
            tables.append(self._rows(users, "category", model.level.names, categories, scores, texts))
        return tables

    def _like_minded(self, users: Ints, nearest: Ints, typical: Ints, reasons: Reasons) -> pa.Table:
        """The nearest users by exact cosine and then, if those run out, typical members of the community."""
        follows, profiles = self._follows, self.neighbours.profiles
        offered = np.hstack([nearest, typical[self._communities[users]]])
        offered[offered == users[:, None]] = NONE
        order = np.append(np.arange(NEIGHBOURS, 0, -1), np.linspace(0.5, 0.1, TYPICAL_MEMBERS))
        ranking = Product.of(m.spread(offered, np.broadcast_to(order, offered.shape), len(follows.users)))
        shortlist, _ = ranking.best(RESCORED * self._count, without=follows.followed_users[users])
        common = overlaps(profiles[users], profiles, shortlist)
        places = np.argsort(-common.dots, axis=1, kind="stable")[:, : self._count]
        kept = np.arange(len(users))[:, None], places
        texts = reasons.for_users(users, common.counts[kept], common.strongest[kept])
        return self._rows(users, "user", follows.users, shortlist[kept], common.dots[kept].clip(max=1), texts)

    def _typical_members(self) -> Ints:
        """For each community, and last for all users, those who are nearest to its mean profile."""
        profiles, rows = self.neighbours.profiles, []
        for community in [*range(len(self._names)), NONE]:
            members = np.flatnonzero((self._communities == community) | (community == NONE))
            own = profiles[members]
            [places], _ = m.best((own @ own.sum(axis=0))[None], TYPICAL_MEMBERS)
            rows.append(np.append(members, NONE)[places])
        return np.stack(rows)

    def _rows(
        self, users: Ints, kind: str, names: pd.Index, values: Ints, scores: Floats, reasons: pa.Array
    ) -> pa.Table:
        cells = np.flatnonzero(values != NONE)
        rows, places = np.divmod(cells, values.shape[1])
        ids = pa.array(self._follows.users.array.take(users)).take(rows)
        chosen = pa.array(names.array.take(values.flat[cells]))
        columns = [ids, pa.repeat(kind, len(cells)), places + 1, chosen, scores.flat[cells], reasons.take(cells)]
        return pa.table(columns, names=SCHEMA.names).cast(SCHEMA)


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
    items, _ = Product.of(probabilities).best(LIKELY_ITEMS)
    links = of_item[items.ravel()].tocoo()
    users, places = np.divmod(links.row, LIKELY_ITEMS)
    matches, columns = np.nonzero(categories[users] == links.col[:, None])
    first = np.full(categories.shape, LIKELY_ITEMS)
    np.minimum.at(first, (users[matches], columns), places[matches])
    return np.take_along_axis(np.pad(items, ((0, 0), (0, 1)), constant_values=NONE), first, axis=1)
