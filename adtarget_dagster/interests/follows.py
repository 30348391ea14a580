"""Who follows what, and the categories above it, as matrices."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.matrices import NONE, Flags, Ints, Sparse
from adtarget_dagster.warehouse.sql import query

FEWEST_LINKS, MOST_LINKS = 200, 5_000  # to tell whether they are real
LINKED_LIKENESS = 1.2  # how much more alike linked users are than the same users paired at random


@dataclass(frozen=True)
class Level:
    """The interests of one level. At level 0 they are the items themselves."""

    names: pd.Index
    of_item: Sparse  # items x interests
    private: Flags  # sensitive, or perhaps a person


@dataclass(frozen=True)
class Follows:
    """Users and their authoritative items, both numbered in the order of their names."""

    users: pd.Index
    matrix: Sparse  # users x items
    levels: list[Level]
    friends: Sparse  # users x users: the follows of users who are not authoritative
    own_account: Sparse  # users x items: the item, if any, that is the user

    @classmethod
    def from_frames(cls, follows: pd.DataFrame, item_interests: pd.DataFrame | None = None) -> "Follows":
        """Take the `follows` and `item_interests` tables. Without the second, every item counts and has no category."""
        if item_interests is None:
            followed = follows["item"].dropna().unique()
            flags = {"sensitive": False, "personal": False}
            item_interests = pd.DataFrame({"item": followed, "level": 0, "interest": followed, **flags})
        rows, users = pd.factorize(follows["user_id"], sort=True)
        items, levels = pd.Index(item_interests["item"].unique()).sort_values(), []
        for _, links in item_interests.groupby("level"):
            columns, names = pd.factorize(links["interest"], sort=True)
            of_item = m.incidence(numbers(links["item"], items), columns, (len(items), len(names)))
            levels.append(Level(names, of_item, np.bincount(columns, links["sensitive"] | links["personal"]) > 0))
        codes, followed = pd.factorize(follows["item"])
        columns, accounts = (np.append(names.get_indexer(followed), NONE)[codes] for names in (items, users))
        friends = m.incidence(rows, np.where(columns == NONE, accounts, NONE), (len(users),) * 2)
        matrix = m.incidence(rows, columns, (len(users), len(items)))
        own_account = m.incidence(np.arange(len(users)), items.get_indexer(users), matrix.shape)
        linked = cls(users, matrix, levels, friends, own_account)
        if linked._ids_only_coincide():
            return cls(users, matrix, levels, Sparse(friends.shape, dtype="f"), Sparse(matrix.shape, dtype="f"))
        return linked

    @classmethod
    def load(cls, db: DuckDBPyConnection) -> "Follows":
        """Read the `follows`, `known_members` and `item_interests` tables, as from warehouse.duckdb."""
        follows = read_frame(db, query("interests/all_follows").text)
        return cls.from_frames(follows, read_frame(db, "from item_interests"))

    @property
    def items(self) -> pd.Index:
        return self.levels[0].names

    @cached_property
    def profiles(self) -> list[Sparse]:
        """For each level, which users have which interests."""
        return [self.matrix, *(m.binary(self.matrix @ level.of_item) for level in self.levels[1:])]

    @cached_property
    def followed_users(self) -> Sparse:
        """Users x users: every follow of an item that is a user too."""
        return self.matrix @ m.transposed(self.own_account) + self.friends

    @cached_property
    def followers(self) -> Sparse:
        """Users x users: who follows each user."""
        return m.transposed(self.followed_users)

    @property
    def is_network(self) -> bool:
        """Do users follow users?"""
        return bool(self.followed_users.nnz)

    def _ids_only_coincide(self) -> bool:
        """Products that are numbered like the users seem to be users. But real links join the alike."""
        random, links = np.random.default_rng(0), np.column_stack(self.followed_users.nonzero())
        sources, targets = random.choice(links, min(MOST_LINKS, len(links)), replace=False).T
        if len(links) < FEWEST_LINKS or not self.users[targets].str.isdecimal().all():
            return False
        ours, theirs = m.unit_rows(self.matrix[sources]), m.unit_rows(self.matrix[targets])
        by_chance = ours.multiply(theirs[random.permutation(len(targets))]).sum()
        return bool(ours.multiply(theirs).sum() < LINKED_LIKENESS * by_chance)

    def owned(self, level: int) -> Sparse:
        """What may not be recommended: a user's follows and own account, or their categories on any level."""
        if level == 0:
            return self.matrix + self.own_account
        names, owned = self.levels[level].names, self.profiles[level]
        for other, profiles in zip(self.levels[1:], self.profiles[1:], strict=True):
            same = names.get_indexer(other.names)
            owned = owned + profiles @ m.incidence(np.arange(len(same)), same, (len(same), len(names)))
        return owned

    def showable(self, level: int) -> Flags:
        """The interests that may appear in a name or a plot: neither people nor sensitive."""
        interests = self.levels[level]
        return ~(interests.private | (self.users.get_indexer(interests.names) != NONE))

    def without_anchors(self, anchors: Mapping[str, list[str]]) -> "Follows":
        """An anchor defines its community, so neither it nor its categories may count as evidence."""
        names = [account for accounts in anchors.values() for account in accounts]
        matrix = m.binary(m.rescale(self.matrix, columns=~self.items.isin(names)))
        return replace(self, matrix=matrix, friends=m.binary(m.rescale(self.friends, columns=~self.users.isin(names))))

    def communities(self, user_communities: pd.DataFrame) -> tuple[list[str], Ints]:
        """The communities' names, and the number of each user's likeliest or `NONE`."""
        first = user_communities[user_communities["rank"] == 1]
        labels, names = pd.factorize(first["community"], sort=True)
        communities = np.full(len(self.users), NONE)
        communities[numbers(first["user_id"], self.users)] = labels
        return list(names), communities

    def hide_one(self, count: int, random: np.random.Generator) -> tuple["Follows", Ints, Ints]:
        """Take a follow from each of up to `count` users who have several. Returns the rest, the users, their items."""
        sizes, rest = m.row_sizes(self.matrix), self.matrix.copy()
        users = np.sort(random.permutation(np.flatnonzero(sizes > 1))[:count])
        places = rest.indptr[users] + random.integers(sizes[users])
        rest.data[places] = 0
        rest.eliminate_zeros()
        return replace(self, matrix=rest), users, self.matrix.indices[places]


def numbers(names: pd.Series, index: pd.Index) -> Ints:
    """Each name's place in `index`, or `NONE`. Only distinct names are looked up, which spares memory."""
    codes, distinct = pd.factorize(names)
    return np.append(index.get_indexer(distinct), NONE)[codes]


def read_frame(db: DuckDBPyConnection, select: str) -> pd.DataFrame:
    return db.sql(select).to_arrow_table().to_pandas()
