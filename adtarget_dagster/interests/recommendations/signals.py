"""Candidate items for each user, and what every method thinks of them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import Floats, Ints, Scores, Sparse
from adtarget_dagster.interests.recommendations.item_weights import ItemWeights
from adtarget_dagster.interests.recommendations.level_model import LevelModel
from adtarget_dagster.interests.recommendations.neighbours import Neighbours

FEWEST_CANDIDATES, CANDIDATES = 32, 64  # between these, a third of the catalogue
NEIGHBOURS = 80
RULE_LEVELS = 2
CATEGORY_LEVELS = 2
PRIOR_FOLLOWS = 200.0


@dataclass(frozen=True)
class Candidates:
    """A row for each user. Features have the shape (users, candidates, features)."""

    items: Ints
    blend: Floats  # the fixed mix of methods that chose them, best first
    signals: Floats
    context: Floats  # not evidence in itself, but it tells which signals to trust


class FollowSignals:
    """The methods, all fitted to the same follows."""

    def __init__(self, follows: Follows, levels: list[LevelModel], neighbours: Neighbours, seed: int) -> None:
        self.follows, self.levels, self.neighbours = follows, levels[:RULE_LEVELS], neighbours
        self.weights = ItemWeights.fit(follows, seed)
        self._sizes, self._followers = m.row_sizes(follows.matrix), m.column_sizes(follows.matrix)
        self._lift_by_size = _lift_by_size(follows.matrix)
        self._categories = [m.tfidf(level.of_item) for level in follows.levels[1 : CATEGORY_LEVELS + 1]]
        self._unit_follows = m.unit_rows(follows.matrix)

    def candidates(self, users: Ints, neighbours: tuple[Ints, Floats]) -> Candidates:
        """`neighbours` is `self.neighbours.nearest(users, NEIGHBOURS)`, which callers have other uses for."""
        follows, weights, own = self.follows, self.weights, self.follows.matrix[users]
        likeness = m.spread(neighbours[0], neighbours[1] ** 3, len(follows.users))
        sources = [
            (own @ weights.ease_with_categories, 1.0),
            (likeness @ follows.matrix, 0.5),
            (self.levels[0].popular(users), 0.05),
        ]
        if follows.own_account.nnz:
            sources.append((follows.followers[users] @ follows.own_account, 0.3))
        items, blend = _shortlist(sources, self.levels[0].owned[users])
        walks = [m.rescale(own, columns=m.damping(self._followers, power)) @ weights.together for power in (1, 0.5)]
        signals = [
            blend,
            *(m.pick(scores, items) for scores, _ in sources),
            m.pick(own @ weights.ease, items),
            m.pick(walks[0], items),  # RP3beta: the ranker learns its popularity discount
            m.pick(walks[1], items) * m.damping(self._followers[items], 0.5),  # item-kNN by cosine
            *(self._lift_by_size[_size_class(self._sizes[users, None] + more), items] for more in (0, 1)),
            *self._of_rules(users, items),
            *(_match(m.unit_rows(own @ categories), categories, items) for categories in self._categories),
        ]
        if follows.own_account.nnz:
            circles = follows.followed_users[users], follows.followers[users]
            signals += [m.pick(circle @ self._unit_follows, items) for circle in circles]
            signals.append(m.pick(likeness @ follows.own_account, items))
        if weights.factors is not None:
            taste = self.neighbours.profiles[users] @ weights.factors
            signals.append((weights.factors[items] @ taste[:, :, None])[:, :, 0])
        return Candidates(items, blend, np.stack(signals, axis=-1, dtype=np.float32), self._context(users, items))

    def _of_rules(self, users: Ints, items: Ints) -> list[Floats]:
        of_items, *of_categories = (level.concluded(users) for level in self.levels)
        return [m.pick(of_items, items), *(_match(each, self._categories[0], items) for each in of_categories)]

    def _context(self, users: Ints, items: Ints) -> Floats:
        fame, sizes = np.log1p(self._followers), self._sizes[users, None]
        usual_fame = (self.follows.matrix[users] @ fame)[:, None] / sizes.clip(1)
        columns = np.broadcast_arrays(np.log1p(sizes), fame[items], usual_fame, np.log1p(np.arange(items.shape[1])))
        return np.stack(columns, axis=-1, dtype=np.float32)


def _shortlist(sources: list[tuple[Scores, float]], owned: Sparse) -> tuple[Ints, Floats]:
    """The best new items by the sources' weighted sum, each source's best score counting as 1."""
    count = min(CANDIDATES, max(FEWEST_CANDIDATES, owned.shape[1] // 3))
    blend = sparse.csr_array(owned.shape, dtype=np.float32)
    for scores, weight in sources:
        items, values = m.best(m.without(scores, owned), 2 * count)
        blend += m.spread(items, weight * values / values[:, :1].clip(1e-30), owned.shape[1])
    return m.best(blend, count)


def _match(profiles: Sparse, categories: Sparse, items: Ints) -> Floats:
    """The dot product of each user's profile with the categories of each of their items."""
    links = categories[items.ravel()].tocoo()
    weights = profiles.toarray()[links.row // items.shape[1], links.col] * links.data
    return np.bincount(links.row, weights, items.size).astype(np.float32).reshape(items.shape)


def _size_class(sizes: Ints) -> Ints:
    return np.rint(2 * np.log2(sizes.clip(1))).astype(int)


def _lift_by_size(follows: Sparse) -> Floats:
    """How typical each item is of users with so many follows: some go with a few, and others with many."""
    sizes, usual = m.row_sizes(follows), (m.column_sizes(follows) + 0.01) / follows.nnz
    shape = int(_size_class(sizes + 1).max()) + 1, len(sizes)
    counts = (m.incidence(_size_class(sizes), np.arange(len(sizes)), shape) @ follows).toarray()
    return np.asarray((counts + PRIOR_FOLLOWS * usual) / (counts.sum(axis=1, keepdims=True) + PRIOR_FOLLOWS) / usual)
