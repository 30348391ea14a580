"""The paper's population study: the itemsets that set each community apart."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import Floats, Ints, row_sizes
from adtarget_dagster.interests.rules import frequent_itemsets
from adtarget_dagster.itemsets.counting import BasketCounter
from adtarget_dagster.itemsets.found import ItemsetLevel, Itemsets
from adtarget_dagster.settings.interests import Mining
from adtarget_dagster.stats.fisher import fisher_p

MIN_LIFT = 1.2
MIN_GAIN = 1.1  # a combination's lift, against the highest among its parts
ALPHA = 0.05
COLUMNS = ["community", "level", "interests", "members", "support", "population_support", "lift", "p_value"]


@dataclass(frozen=True)
class Contrast:
    """A community's itemsets of one length, counted among its members and in the whole population."""

    interests: Ints
    inside: Ints
    overall: Ints
    gain: Floats  # the lift, against the highest of the itemsets that are one shorter


def contrasts(population: sparse.sparray, members: sparse.csr_array, mining: Mining) -> list[Contrast]:
    """`members` are some of the rows of `population`, which is best passed by column."""
    inside = frequent_itemsets(members, mining)
    if not inside.levels:
        return []
    frequent = inside.levels[0].items[:, 0]
    counter = BasketCounter(population[:, frequent])
    counted = (
        ItemsetLevel(level.items, counter.count(np.searchsorted(frequent, level.items))) for level in inside.levels
    )
    overall, found = Itemsets(tuple(counted), population.shape[0]), []
    for ours, all_users in zip(inside.levels, overall.levels, strict=True):
        parts = [np.delete(ours.items, place, axis=1) for place in range(ours.items.shape[1])]
        purest_part = np.max([inside.count(part) / overall.count(part) for part in parts], axis=0)
        found.append(Contrast(ours.items, ours.counts, all_users.counts, ours.counts / all_users.counts / purest_part))
    return found


def study(follows: Follows, members: pd.DataFrame, mining: Mining) -> pd.DataFrame:
    """Each community's frequent interests, and the combinations of them that say more than their parts.

    `members` has user_id and community. Shares are among the users who follow something.
    """
    active, tables = row_sizes(follows.matrix) > 0, [pd.DataFrame(columns=COLUMNS)]
    rows = {name: follows.users.get_indexer(group["user_id"]) for name, group in members.groupby("community")}
    for level, profiles in enumerate(follows.profiles):
        population, names = profiles[active].tocsc(), follows.levels[level].names.to_numpy()
        for community, users in rows.items():
            size, everyone = int(active[users].sum()), population.shape[0]
            for found in contrasts(population, profiles[users[active[users]]], mining):
                length = found.interests.shape[1]
                kept = (found.gain >= MIN_GAIN) | (length == 1)
                inside, overall = found.inside[kept], found.overall[kept]
                # Bonferroni, over every itemset that could have been found and not just those that were.
                tests = len(rows) * len(follows.levels) * mining.max_length * math.comb(len(names), length)
                values = [community, level, names[found.interests[kept]].tolist(), inside, inside / size]
                values += [overall / everyone, inside / size / (overall / everyone)]
                values.append(np.minimum(1, fisher_p(inside, size, overall, everyone) * float(tests)))
                tables.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))
    table = pd.concat([each for each in tables if len(each)] or tables)
    table["distinctive"] = (table["lift"] >= MIN_LIFT) & (table["p_value"] <= ALPHA)
    table = table[table["distinctive"] | (table["interests"].map(len) == 1)]
    return table.sort_values(["community", "level", "p_value", "lift"], ascending=[True, True, True, False])
