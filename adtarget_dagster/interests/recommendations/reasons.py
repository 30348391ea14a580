"""Why each recommendation was made, in words."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import NONE, Ints
from adtarget_dagster.interests.recommendations.level_model import LevelModel

TELLING_LIFT = 1.2  # below it, a rule says no more than that its conclusion is popular


class Reasons:
    """Each method takes users and a row of recommendations for each, and returns a text for every cell, row by row."""

    def __init__(self, follows: Follows, names: list[str], communities: Ints, levels: list[LevelModel]) -> None:
        self._levels, self._communities = levels, communities % (len(names) + 1)
        self._names = [level.names.tolist() for level in follows.levels]
        self._items = pa.array(self._names[0], pa.string())
        self._popular = pa.array([*(f"Popular in {name}" for name in names), "Popular with all users"])
        self._typical = pa.array([*(f"A typical member of {name}" for name in names), "A typical user"])
        self._where = [*(f"In {name}, " for name in names), ""]
        self._rule_text = cache(self._word_rule)

    def for_interests(self, users: Ints, level: int, interests: Ints, causes: Ints | None, prefix: str) -> pa.Array:
        """A telling rule if one applies, else `prefix` and the item in `causes`, else popularity."""
        model = self._levels[level]
        concluded = interests[:, :, None] == model.advice.interest[users, None, :]
        rules = np.take_along_axis(model.advice.rule[users], concluded.argmax(axis=2), axis=1)
        ruled = concluded.any(axis=2) & (rules != NONE)
        texts = self._popular.take(self._communities[users].repeat(interests.shape[1]))
        if causes is not None:
            ruled[ruled] = model.rules.lift[rules[ruled]] >= TELLING_LIFT
            texts = pc.coalesce(self._naming(prefix, causes, ""), texts)
        worded = pa.array([self._rule_text(level, rule) for rule in rules[ruled].tolist()], pa.string())
        return pc.replace_with_mask(texts, ruled.ravel(), worded)

    def for_users(self, users: Ints, counts: Ints, rarest: Ints) -> pa.Array:
        """Both users follow `counts` items, of which one is the `rarest`."""
        distinct, places = np.unique_inverse(counts.ravel())
        more = pa.array([f" and {count - 1} more of the same" if count > 1 else "" for count in distinct.tolist()])
        typical = self._typical.take(self._communities[users].repeat(counts.shape[1]))
        return pc.coalesce(self._naming("Also follows ", rarest, more.take(places)), typical)

    def _naming(self, before: str, items: Ints, after: pa.Array | str) -> pa.Array:
        """Null where the item is `NONE`."""
        names = self._items.take(pa.array(items.ravel(), mask=items.ravel() == NONE))
        return pc.binary_join_element_wise(before, names, after, "")

    def _word_rule(self, level: int, rule: int) -> str:
        book, verb = self._levels[level].rules, "are into" if level else "follow"
        interests = " and ".join(self._names[level][each] for each in book.antecedent[rule] if each != NONE)
        share = f"{self._where[book.community[rule]]}{book.confidence[rule]:.0%}"
        return f"{share} of those who {verb} {interests} {verb} this too"
