"""Learns how to weigh the methods, by hiding follows and finding them again."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import NONE, Floats, Ints
from adtarget_dagster.interests.recommendations.favourites import nearest_community
from adtarget_dagster.interests.recommendations.level_model import LevelModel
from adtarget_dagster.interests.recommendations.neighbours import Neighbours
from adtarget_dagster.interests.recommendations.signals import NEIGHBOURS, RULE_LEVELS, Candidates, Signals
from adtarget_dagster.interests.softmax import Network
from adtarget_dagster.settings.interests import Mining

WANTED_EXAMPLES = 24_000
MIN_EXAMPLES = 100
HIDDEN_SHARE = 0.1  # of the follows, in one round: hide more, and the methods look worse than they are
MAX_ROUNDS = 6
ITEM_ROUNDS = 15_000  # a round refits EASE, so a larger catalogue gets fewer


@dataclass(frozen=True)
class Reranker:
    """Gives each candidate the probability that it is the user's next follow."""

    typical: Floats  # each signal's usual size
    network: Network | None  # None if there was too little to learn from
    recall: float  # how often the next follow is among the candidates at all

    @classmethod
    def fit(cls, follows: Follows, communities: Ints, mining: Mining, seed: int, pool: Executor) -> "Reranker":
        random, eligible = np.random.default_rng(seed), int((m.row_sizes(follows.matrix) > 1).sum())
        each_round = min(eligible, WANTED_EXAMPLES, int(HIDDEN_SHARE * follows.matrix.nnz))
        untrained = cls(np.ones(0), None, 0.5)
        if each_round * MAX_ROUNDS < MIN_EXAMPLES:
            return untrained
        rounds = min(MAX_ROUNDS, -(-WANTED_EXAMPLES // each_round), max(1, ITEM_ROUNDS // len(follows.items)))
        splits = [follows.hide_one(each_round, random) for _ in range(rounds)]
        by_round = pool.map(lambda split: _examples(split, communities, mining, seed), splits)
        examples = [batch for batches in by_round for batch in batches]
        signals, context, offered, chosen = map(np.concatenate, zip(*examples, strict=True))
        if len(chosen) < MIN_EXAMPLES:
            return untrained
        typical = 0.3 * np.abs(signals).sum(axis=(0, 1)) / np.count_nonzero(signals, axis=(0, 1)).clip(1)
        typical = np.where(typical > 0, typical, np.inf).astype(np.float32)  # a signal never seen is ignored
        network = Network.fit(_features(signals / typical, context), offered, chosen, seed)
        return cls(typical, network, len(chosen) / (rounds * each_round))

    def probabilities(self, candidates: Candidates) -> Floats:
        if self.network is None:
            return self.recall * candidates.blend / candidates.blend.sum(axis=1, keepdims=True).clip(1e-30)
        features = _features(candidates.signals / self.typical, candidates.context)
        return self.recall * self.network.probabilities(features, candidates.items != NONE)


def _examples(
    split: tuple[Follows, Ints, Ints], communities: Ints, mining: Mining, seed: int
) -> list[tuple[np.ndarray, ...]]:
    """The candidates of the users whose hidden item is among them, and its place there."""
    rest, users, hidden = split
    # A user's community was decided with the hidden follow in view, and would give it away.
    blind = communities.copy()
    blind[users] = nearest_community(rest.matrix, communities, users)
    levels = [LevelModel(rest, level, blind, mining) for level in range(len(rest.levels[:RULE_LEVELS]))]
    signals = Signals(rest, levels, Neighbours(rest.matrix), seed)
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
