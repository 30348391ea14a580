"""The default ranker: every method's signals, weighed by a model that was trained on these very follows."""

import numpy as np

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.matrices import Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.level_model import LAST_RESORT, LevelModel
from adtarget_dagster.interests.recommendations.reranker import Reranker
from adtarget_dagster.interests.recommendations.signals import Signals

RULE_SHARE = 0.1  # a rule speaks of all of a user's interests, and a probability of only the next


class Ranker:
    """Scores an interest by the probability that the user's next follow brings it."""

    def __init__(self, signals: Signals, levels: list[LevelModel], reranker: Reranker) -> None:
        self._follows, self._signals, self._levels, self._reranker = signals.follows, signals, levels, reranker
        self._sources = signals.weights.sources()

    def items(self, users: Ints, neighbours: tuple[Ints, Floats]) -> Sparse:
        """`neighbours` is as for `Signals.candidates`."""
        candidates = self._signals.candidates(users, neighbours)
        probabilities = m.spread(candidates.items, self._reranker.probabilities(candidates), len(self._follows.items))
        # The model has never seen a user without follows, for whom popularity is all there is.
        has_follows = m.row_sizes(self._follows.matrix)[users] > 0
        popular = m.rescale(self._levels[0].popular(users), rows=np.where(has_follows, LAST_RESORT**2, 1))
        return m.rescale(probabilities, rows=has_follows) + popular

    def categories(self, users: Ints, items: Sparse, level: int) -> Sparse:
        """The probabilities of a category's items, plus its share of the probability that is left over."""
        model = self._levels[level]
        elsewhere = model.popular(users) + RULE_SHARE * model.concluded(users)
        return items @ self._follows.levels[level].of_item + max(1 - self._reranker.recall, 0.01) * elsewhere

    def causes(self, users: Ints, items: Ints) -> Ints:
        """For each of the users' recommended items, the follow that speaks for it the most, or `NONE`."""
        return m.strongest(m.shared(self._follows.matrix[users], self._sources, items)).reshape(items.shape)
