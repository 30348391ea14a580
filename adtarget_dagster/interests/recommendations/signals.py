"""Candidate items for each user, and what every method thinks of them."""

from dataclasses import dataclass

import numpy as np

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.item_weights import ItemWeights, rarest_follows
from adtarget_dagster.interests.recommendations.neighbours import Neighbours
from adtarget_dagster.interests.recommendations.products import Product, overlaps

FEWEST_CANDIDATES, CANDIDATES = 32, 64  # between these, a third of the catalogue
NEIGHBOURS = 80
FAMOUS_ITEMS = 200
CATEGORY_LEVELS = 2
PRIOR_FOLLOWS = 200.0


@dataclass(frozen=True)
class Candidates:
    """A row for each user. Features have the shape (features, users, candidates)."""

    items: Ints
    blend: Floats  # the fixed mix of methods that chose them, best first
    signals: Floats
    context: Floats  # not evidence in itself, but it tells which signals to trust


class FollowSignals:
    """The methods, all fitted to the same follows."""

    def __init__(self, follows: Follows, neighbours: Neighbours, weights: ItemWeights) -> None:
        self.follows, self.neighbours, self.weights, self._owned = follows, neighbours, weights, follows.owned(0)
        self._sizes, followers = m.row_sizes(follows.matrix), m.column_sizes(follows.matrix)
        self._fame, self._dampings = np.log1p(followers, dtype=np.float32), [m.damping(followers, p) for p in (1, 0.5)]
        self._famous = m.spread(*m.best(followers[None] / follows.matrix.nnz, FAMOUS_ITEMS), len(followers))
        self._directions, self._lengths = m.unit_vectors(weights.factors), np.linalg.norm(weights.factors, axis=1)
        self._lift_by_size = _lift_by_size(follows.matrix)
        self._categories = [m.tfidf(level.of_item) for level in follows.levels[1 : CATEGORY_LEVELS + 1]]
        self._held = rarest_follows(neighbours.profiles)
        self._unit_follows = m.unit_rows(self._held)

    def candidates(self, users: Ints, neighbours: tuple[Ints, Floats]) -> Candidates:
        """`neighbours` is `self.neighbours.nearest(users, NEIGHBOURS)`, which callers have other uses for."""
        follows, weights, own = self.follows, self.weights, self.follows.matrix[users]
        likeness = m.spread(neighbours[0], neighbours[1] ** 3, len(follows.users))
        sources = [
            (Product(own, weights.ease_with_categories), 1.0),
            (Product(likeness, self._held), 0.5),
            (Product.of(self._famous, np.zeros_like(users)), 0.05),
        ]
        if follows.own_account.nnz:
            sources.append((Product(follows.followers[users], follows.own_account), 0.3))
        items, blend, scores = _shortlist(sources, self._owned[users])
        walks = [Product(m.rescale(own, columns=damping), weights.together).at(items) for damping in self._dampings]
        signals = [
            blend,
            *scores,
            Product(own, weights.ease).at(items),
            walks[0],  # RP3beta: the ranker learns its popularity discount
            walks[1] * self._dampings[1][items],  # item-kNN by cosine
            *self._of_factors(users, items),
            *(self._lift_by_size[_size_class(self._sizes[users, None] + more), items] for more in (0, 1)),
            *(overlaps(m.unit_rows(own @ categories), categories, items).dots for categories in self._categories),
        ]
        if follows.own_account.nnz:
            circles = follows.followed_users[users], follows.followers[users]
            signals += [Product(circle, self._unit_follows).at(items) for circle in circles]
            signals.append(Product(likeness, follows.own_account).at(items))
        return Candidates(items, blend, np.stack(signals, dtype=np.float32), self._context(own, items))

    def _of_factors(self, users: Ints, items: Ints) -> list[Floats]:
        """The low-rank score, and a cosine in which rare items count as much as popular ones."""
        profiles = self.neighbours.profiles[users]
        tastes = np.stack([profiles @ self.weights.factors, m.unit_vectors(profiles @ self._directions)], axis=-1)
        matches = self._directions.take(items, axis=0) @ tastes
        return [matches[:, :, 0] * self._lengths[items], matches[:, :, 1]]

    def _context(self, own: Sparse, items: Ints) -> Floats:
        sizes = m.row_sizes(own)[:, None]
        usual_fame, places = (own @ self._fame)[:, None] / sizes.clip(1), np.arange(items.shape[1])
        columns = np.broadcast_arrays(np.log1p(sizes), self._fame[items], usual_fame, np.log1p(places))
        return np.stack(columns, dtype=np.float32)


def _shortlist(sources: list[tuple[Product, float]], owned: Sparse) -> tuple[Ints, Floats, list[Floats]]:
    """The best new items by the sources' weighted sum, each source's best score counting as 1.

    Also returns that sum, and each source's score, which is 0 for an item that the source did not offer.
    """
    width = owned.shape[1]
    count = min(CANDIDATES, max(FEWEST_CANDIDATES, width // 3))
    offers = [scores.best(2 * count, without=owned) for scores, _ in sources]
    offered = np.hstack([items for items, _ in offers])
    shares = [
        weight * values / values[:, :1].clip(1e-30) for (_, values), (_, weight) in zip(offers, sources, strict=True)
    ]
    items, blend = Product.of(m.spread(offered, np.hstack(shares), width)).best(count)  # an item's repeats add up
    return items, blend, [Product.of(m.spread(*offer, width)).at(items) for offer in offers]


def _size_class(sizes: Ints) -> Ints:
    return np.rint(2 * np.log2(sizes.clip(1))).astype(int)


def _lift_by_size(follows: Sparse) -> Floats:
    """How typical each item is of users with so many follows: some go with a few, and others with many."""
    sizes, usual = m.row_sizes(follows), (m.column_sizes(follows) + 0.01) / follows.nnz
    shape = int(_size_class(sizes + 1).max()) + 1, len(sizes)
    counts = (m.incidence(_size_class(sizes), np.arange(len(sizes)), shape) @ follows).toarray()
    return np.asarray((counts + PRIOR_FOLLOWS * usual) / (counts.sum(axis=1, keepdims=True) + PRIOR_FOLLOWS) / usual)
