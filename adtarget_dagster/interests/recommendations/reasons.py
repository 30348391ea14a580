"""Why each recommendation was made, in words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.interests.matrices import NONE, Floats, Ints
from adtarget_dagster.interests.recommendations.level_model import LevelModel
from adtarget_dagster.interests.recommendations.products import Product

TELLING_LIFT = 1.2  # below it, a rule says no more than that its conclusion is popular
NO_REASON = "No single reason stands out"


class Reasons:
    """Each method takes users and a row of recommendations for each, and returns a text for every cell, row by row."""

    def __init__(self, names: list[str], communities: Ints, levels: list[LevelModel]) -> None:
        self._levels, self._communities = levels, communities % (len(names) + 1)
        self._names = [pa.array(model.level.names.tolist(), pa.string()) for model in levels]
        self._popular = pa.array([*(f"Popular in {name}" for name in names), "Popular with all users", NO_REASON])
        self._typical = pa.array([*(f"A typical member of {name}" for name in names), "A typical user"])
        self._where = pa.array([*(f"In {name}, " for name in names), ""])

    def for_interests(self, users: Ints, level: int, interests: Ints, causes: Ints | None, prefix: str) -> pa.Array:
        """A telling rule if one applies, else `prefix` and the item in `causes`, else popularity if it is true."""
        model = self._levels[level]
        concluded = interests[:, :, None] == model.conclusions.interest[users, None, :]
        rules = np.take_along_axis(model.conclusions.rule[users], concluded.argmax(axis=2), axis=1)
        ruled = concluded.any(axis=2) & (rules != NONE)
        texts = self._popular.take(self._where_popular(users, model, interests).ravel())
        if causes is not None:
            ruled[ruled] = model.rules.lift[rules[ruled]] >= TELLING_LIFT
            texts = pc.coalesce(_joined(prefix, _take(self._names[0], causes)), texts)
        return pc.replace_with_mask(texts, ruled.ravel(), self._worded(level, rules[ruled]))

    def for_users(self, users: Ints, counts: Ints, rarest: Ints) -> pa.Array:
        """Both users follow `counts` items, of which one is the `rarest`."""
        more = pc.if_else(counts.ravel() > 1, _joined(" and ", _digits(counts - 1), " more of the same"), "")
        typical = self._typical.take(self._communities[users].repeat(counts.shape[1]))
        return pc.coalesce(_joined("Also follows ", _take(self._names[0], rarest), more), typical)

    def _where_popular(self, users: Ints, model: LevelModel, interests: Ints) -> Ints:
        """Places in `_popular`: the user's community, or else all users, or else neither."""
        everyone, groups = len(self._popular) - 2, (model.communities[users], np.full(len(users), NONE))
        is_common = [Product.of(model.common, group % model.common.shape[0]).at(interests) > 0 for group in groups]
        return np.select(is_common, [self._communities[users, None], everyone], everyone + 1)

    def _worded(self, level: int, rules: Ints) -> pa.Array:
        book, verb = self._levels[level].rules, "are into" if level else "follow"
        names = (_take(self._names[level], column) for column in book.antecedent[rules].T)
        interests = pc.binary_join_element_wise(*names, " and ", null_handling="skip")
        where, share = self._where.take(book.community[rules] % len(self._where)), _digits(100 * book.confidence[rules])
        return _joined(where, share, f"% of those who {verb} ", interests, f" {verb} this too")


def _take(texts: pa.Array, places: Ints) -> pa.Array:
    """Null for `NONE`."""
    return texts.take(pa.array(places.ravel(), mask=places.ravel() == NONE))


def _digits(numbers: Ints | Floats) -> pa.Array:
    return pa.array(np.rint(numbers).astype(int).ravel()).cast(pa.string())


def _joined(*parts: pa.Array | str) -> pa.Array:
    """Null where any part is."""
    return pc.binary_join_element_wise(*parts, "")
