"""What is known of one level of interests without training: each community's rules and favourites."""

import numpy as np

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import NONE, Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.products import Product
from adtarget_dagster.interests.rules import RuleBook
from adtarget_dagster.settings.interests import Mining

RULES_FIRED = 20
FAVOURITES = 300
PRIOR_MEMBERS = 10.0
LAST_RESORT = 1e-3  # scales popularity to below the confidence of any rule


class LevelModel:
    """Scores a level's interests for users. `count` is the most that any user will be recommended."""

    def __init__(self, follows: Follows, level: int, communities: Ints, mining: Mining, count: int) -> None:
        profiles, self.communities = follows.profiles[level], communities
        self.level, self.owned = follows.levels[level], follows.owned(level)
        counts = _counts(profiles, communities)
        self.favourites, self.common = _favourites(counts, profiles.shape[0]), _common(counts)
        self.rules = RuleBook.mine(profiles, communities, mining)
        self.conclusions = self.rules.fire(profiles, communities, max(count, RULES_FIRED))

    def popular(self, users: Ints) -> Sparse:
        return self.favourites[self.communities[users]]

    def concluded(self, users: Ints) -> Sparse:
        return m.spread(self.conclusions.interest[users], self.conclusions.confidence[users], self.owned.shape[1])

    def by_rules(self, users: Ints) -> Sparse:
        """The surest rule's confidence. The community's favourites come after all that the rules conclude."""
        return self.concluded(users).maximum(LAST_RESORT * self.popular(users))

    def best_new(self, users: Ints, scores: Sparse, count: int) -> tuple[Ints, Floats]:
        return Product.of(scores).best(count, without=self.owned[users])


def _counts(profiles: Sparse, communities: Ints) -> Floats:
    """How many members of each community have each interest. The last row, which `NONE` indexes, is for all users."""
    shape = int(communities.max(initial=NONE)) + 2, len(communities)
    counts: Floats = (m.incidence(communities, np.arange(len(communities)), shape) @ profiles).toarray()
    counts[NONE] = m.column_sizes(profiles)
    return counts


def _favourites(counts: Floats, users: int) -> Sparse:
    """Each community's commonest interests by share, drawn toward the population's where members are few."""
    smoothed = counts + counts[NONE] * (PRIOR_MEMBERS / users)
    return m.spread(*m.best(smoothed / smoothed.sum(axis=1, keepdims=True).clip(1e-9), FAVOURITES), counts.shape[1])


def _common(counts: Floats) -> Sparse:
    """Which interests may be called popular in each community: its commonest, if they are no rarer than its average."""
    average = counts.sum(axis=1, keepdims=True) / np.count_nonzero(counts, axis=1, keepdims=True).clip(1)
    return m.spread(*m.best(counts * (counts >= average.clip(2)), FAVOURITES), counts.shape[1])
