"""The default ranker: every method's signals, weighed by a network that is trained to find hidden follows again."""

from concurrent.futures import Executor
from itertools import chain

import numpy as np

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import NONE, Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.level_model import LAST_RESORT, LevelModel, nearest_community
from adtarget_dagster.interests.recommendations.neighbours import Neighbours
from adtarget_dagster.interests.recommendations.signals import NEIGHBOURS, RULE_LEVELS, FollowSignals
from adtarget_dagster.interests.softmax import Network
from adtarget_dagster.settings.interests import Mining

WANTED_EXAMPLES = 24_000
MIN_EXAMPLES = 100
HIDDEN_SHARE = 0.1  # of the follows, in one round: hide more, and the methods look worse than they are
MAX_ROUNDS = 6
ITEM_ROUNDS = 15_000  # a round refits EASE, so a larger catalogue gets fewer
RULE_SHARE = 0.1  # a rule speaks of all of a user's interests, and a probability of only the next


class InterestRanker:
    """Scores an interest by the probability that the user's next follow brings it."""

    def __init__(
        self, follows: Follows, levels: list[LevelModel], neighbours: Neighbours, seed: int, pool: Executor
    ) -> None:
        self._follows, self._levels = follows, levels
        self._network: Network | None = None  # if there is too little to learn from
        self._recall = 0.5  # how often the next follow is among the candidates at all
        signals = pool.submit(FollowSignals, follows, levels, neighbours, seed)
        self._train(levels[0].communities, levels[0].mining, seed, pool)
        self._signals = signals.result()
        self._sources = self._signals.weights.sources()

    def _train(self, communities: Ints, mining: Mining, seed: int, pool: Executor) -> None:
        follows, random = self._follows, np.random.default_rng(seed)
        eligible = int((m.row_sizes(follows.matrix) > 1).sum())
        each_round = min(eligible, WANTED_EXAMPLES, int(HIDDEN_SHARE * follows.matrix.nnz))
        if each_round * MAX_ROUNDS < MIN_EXAMPLES:
            return
        rounds = min(MAX_ROUNDS, -(-WANTED_EXAMPLES // each_round), max(1, ITEM_ROUNDS // len(follows.items)))
        splits = [follows.hide_one(each_round, random) for _ in range(rounds)]
        by_round = pool.map(lambda split: _examples(split, communities, mining, seed), splits)
        signals, context, offered, chosen = map(np.concatenate, zip(*chain.from_iterable(by_round), strict=True))
        if len(chosen) >= MIN_EXAMPLES:
            typical = 0.3 * np.abs(signals).sum(axis=(0, 1)) / np.count_nonzero(signals, axis=(0, 1)).clip(1)
            self._typical = np.where(typical > 0, typical, np.inf).astype(np.float32)  # an unseen signal is ignored
            self._network = Network.fit(_features(signals / self._typical, context), offered, chosen, seed)
            self._recall = len(chosen) / (rounds * each_round)

    def items(self, users: Ints, neighbours: tuple[Ints, Floats]) -> Sparse:
        """`neighbours` is as for `FollowSignals.candidates`."""
        found = self._signals.candidates(users, neighbours)
        if self._network:
            features = _features(found.signals / self._typical, found.context)
            shares = self._network.probabilities(features, found.items != NONE)
        else:
            shares = found.blend / found.blend.sum(axis=1, keepdims=True).clip(1e-30)
        probabilities = m.spread(found.items, self._recall * shares, len(self._follows.items))
        # The model has never seen a user without follows, for whom popularity is all there is.
        has_follows = m.row_sizes(self._follows.matrix)[users] > 0
        popular = m.rescale(self._levels[0].popular(users), rows=np.where(has_follows, LAST_RESORT**2, 1))
        return m.rescale(probabilities, rows=has_follows) + popular

    def categories(self, users: Ints, items: Sparse, level: int) -> Sparse:
        """The probabilities of a category's items, plus its share of the probability that is left over."""
        model = self._levels[level]
        elsewhere = model.popular(users) + RULE_SHARE * model.concluded(users)
        return items @ self._follows.levels[level].of_item + max(1 - self._recall, 0.01) * elsewhere

    def causes(self, users: Ints, items: Ints) -> Ints:
        """For each of the users' recommended items, the follow that speaks for it the most, or `NONE`."""
        return m.strongest(m.shared(self._follows.matrix[users], self._sources, items)).reshape(items.shape)


def _examples(
    split: tuple[Follows, Ints, Ints], communities: Ints, mining: Mining, seed: int
) -> list[tuple[np.ndarray, ...]]:
    """The candidates of the users whose hidden item is among them, and its place there."""
    rest, users, hidden = split
    # A user's community was decided with the hidden follow in view, and would give it away.
    blind = communities.copy()
    blind[users] = nearest_community(rest.matrix, communities, users)
    levels = [LevelModel(rest, level, blind, mining) for level in range(len(rest.levels[:RULE_LEVELS]))]
    signals = FollowSignals(rest, levels, Neighbours(rest.matrix), seed)
    examples: list[tuple[np.ndarray, ...]] = []
    for batch in rest.batches(len(users)):
        found = signals.candidates(users[batch], signals.neighbours.nearest(users[batch], NEIGHBOURS))
        rows, places = np.nonzero(found.items == hidden[batch, None])
        examples.append((found.signals[rows], found.context[rows], found.items[rows] != NONE, places))
    return examples


def _features(signals: Floats, context: Floats) -> Floats:
    """Each signal on a log-like scale, and as a share of its best for the user."""
    shares = signals / np.abs(signals).max(axis=1, keepdims=True).clip(1e-9)
    return np.concatenate([np.arcsinh(signals), shares, context], axis=-1)
