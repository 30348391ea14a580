"""The default ranker: every method's signals, weighed by a network that is trained to find hidden follows again."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import NONE, Flags, Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.item_weights import ItemWeights
from adtarget_dagster.interests.recommendations.level_model import LAST_RESORT, LevelModel
from adtarget_dagster.interests.recommendations.neighbours import Neighbours
from adtarget_dagster.interests.recommendations.products import overlaps
from adtarget_dagster.interests.recommendations.signals import NEIGHBOURS, FollowSignals
from adtarget_dagster.interests.softmax import Network

WANTED_EXAMPLES, ENOUGH_EXAMPLES, MIN_EXAMPLES = 24_000, 8_000, 100
HIDDEN_SHARE = 0.1  # of the follows, in one round: hide more, and the methods look worse than they are
UNMISSED_SHARE = 0.02  # item weights that were fitted without so few follows rank as well, and are not fitted again
MAX_ROUNDS = 6
ITEM_ROUNDS = 15_000  # a round refits EASE, so a larger catalogue gets fewer
RULE_SHARE = 0.1  # a rule speaks of all of a user's interests, and a probability of only the next


class Examples(NamedTuple):
    """The candidates of the users whose hidden item is among them, and its place there."""

    signals: Floats
    context: Floats
    offered: Flags
    chosen: Ints


class InterestRanker:
    """Scores an item by the probability that it is the user's next follow. It is fitted on creation."""

    def __init__(self, follows: Follows, seed: int, pool: Executor) -> None:
        self._follows, self._has_follows = follows, m.row_sizes(follows.matrix) > 0
        self._network: Network | None = None  # if there is too little to learn from
        self._recall = 0.5  # how often the next follow is among the candidates at all
        random, (rounds, each_round) = np.random.default_rng(seed), _rounds(follows)
        weights, examples = None, list[Examples]()
        for _ in range(rounds):
            rest, users, hidden = follows.hide_one(each_round, random)
            neighbours, weights = pool.submit(Neighbours, rest.matrix), ItemWeights.fit(rest, seed, pool)
            examples += _examples(FollowSignals(rest, neighbours.result(), weights), users, hidden, pool)
        trained = pool.submit(self._train, examples, rounds * each_round, seed)
        if weights is None or each_round > UNMISSED_SHARE * follows.matrix.nnz:
            weights = ItemWeights.fit(follows, seed, pool)
        self.neighbours, self._sources = Neighbours(follows.matrix), weights.sources()
        self._signals = FollowSignals(follows, self.neighbours, weights)
        trained.result()

    def _train(self, examples: list[Examples], hidden: int, seed: int) -> None:
        if sum(len(each.chosen) for each in examples) < MIN_EXAMPLES:
            return
        signals, context, offered, chosen = zip(*examples, strict=True)
        sizes = sum(np.abs(each).sum(axis=(1, 2), keepdims=True) for each in signals)
        typical = 0.3 * sizes / np.maximum(sum(np.count_nonzero(each, (1, 2), keepdims=True) for each in signals), 1)
        self._typical = np.where(typical > 0, typical, np.inf).astype(np.float32)  # an unseen signal is ignored
        features = np.concatenate(list(map(self._features, signals, context)), axis=1)
        self._network = Network.fit(features, np.concatenate(offered), np.concatenate(chosen), seed)
        self._recall = features.shape[1] / hidden

    def _features(self, signals: Floats, context: Floats) -> Floats:
        """Each signal on a log-like scale, and as a share of its best for the user."""
        scaled = signals / self._typical
        return np.concatenate([np.arcsinh(scaled), scaled / np.abs(scaled).max(2, keepdims=True).clip(1e-9), context])

    def items(self, users: Ints, neighbours: tuple[Ints, Floats], model: LevelModel) -> Sparse:
        """`neighbours` is as for `FollowSignals.candidates`, and `model` is that of level 0."""
        found, has_follows = self._signals.candidates(users, neighbours), self._has_follows[users]
        if self._network:
            shares = self._network.probabilities(self._features(found.signals, found.context), found.items != NONE)
        else:
            shares = found.blend / found.blend.sum(axis=1, keepdims=True).clip(1e-30)
        probabilities = m.spread(found.items, self._recall * shares * has_follows[:, None], len(self._follows.items))
        # The network has never seen a user without follows, for whom popularity is all there is.
        return probabilities + m.rescale(model.popular(users), rows=np.where(has_follows, LAST_RESORT**2, 1))

    def categories(self, users: Ints, items: Sparse, model: LevelModel) -> Sparse:
        """The probabilities of a category's items, plus its share of the probability that is left over."""
        elsewhere = model.popular(users) + RULE_SHARE * model.concluded(users)
        return items @ model.level.of_item + max(1 - self._recall, 0.01) * elsewhere

    def causes(self, users: Ints, items: Ints) -> Ints:
        """For each of the users' recommended items, the follow that speaks for it the most, or `NONE`."""
        return overlaps(self._follows.matrix[users], self._sources, items).strongest


def _rounds(follows: Follows) -> tuple[int, int]:
    """How many times to hide follows, and how many each time."""
    eligible = int((m.row_sizes(follows.matrix) > 1).sum())
    each = min(eligible, WANTED_EXAMPLES, int(HIDDEN_SHARE * follows.matrix.nnz))
    if (unmissed := min(each, int(UNMISSED_SHARE * follows.matrix.nnz))) >= ENOUGH_EXAMPLES:
        return 1, unmissed
    if each * MAX_ROUNDS < MIN_EXAMPLES:
        return 0, 0
    return min(MAX_ROUNDS, -(-WANTED_EXAMPLES // each), max(1, ITEM_ROUNDS // len(follows.items))), each


def _examples(signals: FollowSignals, users: Ints, hidden: Ints, pool: Executor) -> Iterator[Examples]:
    def of_batch(batch: Ints) -> Examples:
        found = signals.candidates(users[batch], signals.neighbours.nearest(users[batch], NEIGHBOURS))
        rows, places = np.nonzero(found.items == hidden[batch, None])
        return Examples(found.signals.take(rows, 1), found.context.take(rows, 1), found.items[rows] != NONE, places)

    return pool.map(of_batch, m.batches(len(users)))
