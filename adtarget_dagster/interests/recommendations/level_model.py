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
        self.favourites = _favourites(profiles, communities)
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


def _favourites(profiles: Sparse, communities: Ints) -> Sparse:
    """Each community's commonest interests by share, drawn toward the population's where members are few."""
    counts = (_membership(communities) @ profiles).toarray()
    counts[NONE] = m.column_sizes(profiles)
    smoothed = counts + counts[NONE] * (PRIOR_MEMBERS / profiles.shape[0])
    return m.spread(*m.best(smoothed / smoothed.sum(axis=1, keepdims=True).clip(1e-9), FAVOURITES), profiles.shape[1])


def _membership(communities: Ints) -> Sparse:
    """Communities x users. The last row, which `NONE` indexes, holds the users who are in none."""
    count = int(communities.max(initial=NONE)) + 2
    return m.incidence(communities % count, np.arange(len(communities)), (count, len(communities)))
