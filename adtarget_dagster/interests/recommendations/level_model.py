"""What is known of one level of interests without training: each community's rules and favourites."""

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.favourites import Favourites
from adtarget_dagster.interests.rules import RuleBook
from adtarget_dagster.settings.interests import Mining

RULES_FIRED = 20
LAST_RESORT = 1e-3  # scales popularity to below the confidence of any rule


class LevelModel:
    """Scores a level's interests for users. `count` is the most that any user will be recommended."""

    def __init__(self, follows: Follows, level: int, communities: Ints, mining: Mining, count: int = 0) -> None:
        profiles, self.communities, self.mining = follows.profiles[level], communities, mining
        self.owned = follows.owned(level)
        self.favourites = Favourites(profiles, communities)
        self.rules = RuleBook.mine(profiles, communities, mining)
        self.advice = self.rules.fire(profiles, communities, max(count, RULES_FIRED))

    def popular(self, users: Ints) -> Sparse:
        return self.favourites.listed[self.communities[users]]

    def concluded(self, users: Ints) -> Sparse:
        return m.spread(self.advice.interest[users], self.advice.confidence[users], self.owned.shape[1])

    def by_rules(self, users: Ints) -> Sparse:
        """The surest rule's confidence. The community's favourites come after all that the rules conclude."""
        return self.concluded(users).maximum(LAST_RESORT * self.popular(users))

    def best_new(self, users: Ints, scores: Sparse, count: int) -> tuple[Ints, Floats]:
        return m.best(m.without(scores, self.owned[users]), count)
