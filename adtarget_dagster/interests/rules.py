"""The paper's recommender: association rules mined in each community."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from adtarget_dagster.interests.follows import Follows, read_frame
from adtarget_dagster.interests.matrices import NONE, Flags, Floats, Ints, Sparse, best, column_sizes
from adtarget_dagster.itemsets.found import ItemsetLevel, Itemsets, TooManyItemsetsError
from adtarget_dagster.itemsets.mining import count_for, mine
from adtarget_dagster.itemsets.rules import Rules, find_rules
from adtarget_dagster.settings.interests import Mining

MIN_COUNT = 3
# These bound the work in one community at one level, however many interests a single user has.
MAX_INTERESTS = 200
MAX_ITEMSETS = 20_000
MAX_RULES = 5_000
USERS_AT_ONCE = 16_384


def frequent_itemsets(profiles: Sparse, mining: Mining) -> Itemsets:
    """One community's itemsets among its commonest interests. The support rises until they fit the limit."""
    commonest = np.sort(np.argsort(-column_sizes(profiles), kind="stable")[:MAX_INTERESTS]).astype(np.int32)
    baskets, count = profiles[:, commonest], max(MIN_COUNT, count_for(mining.min_support, profiles.shape[0]))
    while True:
        try:
            found = mine(baskets, count, max_length=mining.max_length, max_itemsets=MAX_ITEMSETS, miner=mining.miner)
        except TooManyItemsetsError:
            count += count // 2
        else:
            levels = tuple(ItemsetLevel(commonest[level.items], level.counts) for level in found.levels)
            return Itemsets(levels, found.baskets).in_order


def _surer_than_shorter(rules: Rules, itemsets: Itemsets) -> Flags:
    """A rule that is no surer than one of its shorter forms would never be the one that counts."""
    surer, length = np.ones(len(rules), bool), rules.antecedent.shape[1]
    for place in range(length if length > 1 else 0):
        shorter = np.delete(rules.antecedent, place, axis=1)
        together = itemsets.count(np.sort(np.column_stack([shorter, rules.consequent]), axis=1))
        surer &= rules.confidence > together / itemsets.count(shorter)
    return surer


@dataclass(frozen=True)
class RuleBook:
    """Every community's rules at one level, most confident first. Users in no community count as one, `NONE`."""

    community: Ints
    antecedent: Ints  # padded with NONE
    consequent: Ints
    members: Ints
    support: Floats
    confidence: Floats
    lift: Floats

    @classmethod
    def mine(cls, profiles: Sparse, communities: Ints, mining: Mining) -> "RuleBook":
        width, whole, real = mining.max_length - 1, np.empty(0, int), np.empty(0)
        parts: list[tuple[np.ndarray, ...]] = [(whole, np.empty((0, width), int), whole, whole, real, real, real)]
        for community in np.unique(communities):
            itemsets, room = frequent_itemsets(profiles[communities == community], mining), MAX_RULES
            for rules in find_rules(itemsets, mining.min_confidence):
                useful = np.flatnonzero(_surer_than_shorter(rules, itemsets))
                kept = useful[np.argsort(-rules.count[useful], kind="stable")[:room]]
                room -= len(kept)
                antecedents = np.pad(rules.antecedent, ((0, 0), (0, width)), constant_values=NONE)[:, :width]
                columns = antecedents, rules.consequent, rules.count, rules.support, rules.confidence, rules.lift
                parts.append((np.full(len(kept), community), *(column[kept] for column in columns)))
        book = cls(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.lexsort((-book.members, -book.confidence))
        return cls(**{name: column[order] for name, column in vars(book).items()})

    def fire(self, profiles: Sparse, communities: Ints, count: int) -> "Conclusions":
        """For each user, the `count` new interests that the surest rules of their community conclude."""
        fired = np.full((profiles.shape[0], count), NONE, np.int32)
        for community in np.unique(self.community):
            rules, members = np.flatnonzero(self.community == community), np.flatnonzero(communities == community)
            for start in range(0, len(members), USERS_AT_ONCE):
                users = members[start : start + USERS_AT_ONCE]
                fired[users] = self._fire(rules, profiles[users], count)
        confidence = np.append(self.confidence, 0).astype(np.float32)
        return Conclusions(fired, np.append(self.consequent, NONE).astype(np.int32)[fired], confidence[fired])

    def _fire(self, rules: Ints, profiles: Sparse, count: int) -> Ints:
        interests, places = np.unique_inverse(np.column_stack([self.antecedent[rules], self.consequent[rules]]))
        held = profiles[:, np.maximum(interests, 0)].T.astype(bool).toarray(order="C")
        held[interests == NONE] = True
        strength = np.arange(len(rules), 0, -1, dtype=np.uint16)
        strongest = np.zeros(held.shape, np.uint16)
        for consequent in np.unique(places[:, -1]):
            own = places[:, -1] == consequent
            applies = held[places[own, :-1].T].all(axis=0)
            strongest[consequent] = (applies * strength[own, None]).max(axis=0) * ~held[consequent]
        _, strengths = best(strongest.T.astype(np.float32, order="C"), count)
        return np.append(rules, NONE)[len(rules) - strengths.astype(int)]


@dataclass(frozen=True)
class Conclusions:
    """What a `RuleBook` concludes: a row for each user, surest first, padded with `NONE`."""

    rule: Ints
    interest: Ints
    confidence: Floats


def rule_table(db: DuckDBPyConnection, mining: Mining) -> pd.DataFrame:
    """The `community_rules` table."""
    follows, tables = Follows.load(db), []
    names, communities = follows.communities(read_frame(db, "from user_communities where rank = 1"))
    for level, profiles in enumerate(follows.profiles):
        book, interests = RuleBook.mine(profiles, communities, mining), follows.levels[level].names.to_numpy()
        worded = {
            "level": level,
            "community": np.array([*names, None])[book.community],
            "antecedent": [[interests[each] for each in row if each != NONE] for row in book.antecedent.tolist()],
            "consequent": interests[book.consequent],
        }
        tables.append(pd.DataFrame(vars(book) | worded))
    return pd.concat(tables).sort_values(["community", "level"], kind="stable")
