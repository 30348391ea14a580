"""The population study in a sentence and a few plots, which name no person and no sensitive interest."""

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from adtarget_dagster.charts import Plot
from adtarget_dagster.interests.communities.study import study
from adtarget_dagster.interests.follows import Follows, read_frame
from adtarget_dagster.interests.plots import interest_tree
from adtarget_dagster.settings.interests import Mining

PLOTTED_COMMUNITIES = 3


def population_study(
    db: DuckDBPyConnection, anchors: dict[str, list[str]], mining: Mining
) -> tuple[pd.DataFrame, str, dict[str, Plot]]:
    """The `community_itemsets` table, with its summary and plots."""
    follows = Follows.load(db).without_anchors(anchors)
    members = read_frame(db, "from user_communities where basis != 'predicted' and (basis != 'segment' or rank = 1)")
    itemsets = study(follows, members, mining)
    if (members["basis"] == "segment").any():  # they were formed from these very interests, so nothing is tested
        itemsets["p_value"] = np.nan
    showable = [set(level.names[follows.showable(number)]) for number, level in enumerate(follows.levels)]
    found = zip(itemsets["level"], itemsets["interests"], strict=True)
    itemsets["private"] = np.array([not showable[level].issuperset(names) for level, names in found], bool)
    return itemsets, *_describe(itemsets, members, follows, read_frame(db, "select category, parents from taxonomy"))


def _describe(
    itemsets: pd.DataFrame, members: pd.DataFrame, follows: Follows, taxonomy: pd.DataFrame
) -> tuple[str, dict[str, Plot]]:
    """A summary, and the interest trees of the largest communities that have distinctive interests."""
    distinctive = itemsets[itemsets["distinctive"]]
    if distinctive.empty:
        return "No community's interests differ from the population's by more than chance.", {}
    sizes = members.groupby("community").size().sort_values(ascending=False, kind="stable")
    singles = _showable_singles(distinctive)
    largest = [name for name in sizes.index if name in set(singles["community"])][:PLOTTED_COMMUNITIES]
    # A segment's name may hold items, which may be people, and summaries and titles outlive erasure.
    are_segments = bool((members["basis"] == "segment").any())
    summary = f"{distinctive['community'].nunique()} of {len(sizes)} communities have interests that set them apart."
    if are_segments:
        summary = f"Users fall into {len(sizes)} segments by their interests."
    for top in singles[(singles["level"] == 1) & singles["community"].isin(largest[:1])].head(1).to_dict("records"):
        where = f"a segment of {sizes[largest[0]]:,} users" if are_segments else top["community"]
        summary += (
            f" In {where}, {top['support']:.0%} are into {top['interest']}, {top['lift']:.1f} times the usual share."
        )
    plots = {}
    for number, name in enumerate(largest, start=1):
        own = singles[singles["community"] == name]
        plot = interest_tree(own, _links(own, follows, taxonomy), name if are_segments else "")
        plots[f"Interest tree of segment {number}" if are_segments else f"Interest tree: {name}"] = plot
    return summary, plots


def _showable_singles(itemsets: pd.DataFrame) -> pd.DataFrame:
    """The single interests that may be shown, those both common and unusual first."""
    singles = itemsets[(itemsets["interests"].map(len) == 1) & ~itemsets["private"]]
    singles = singles.assign(interest=singles["interests"].str[0], weight=singles["support"] * np.log(singles["lift"]))
    return singles.sort_values("weight", ascending=False, kind="stable")


def _links(interests: pd.DataFrame, follows: Follows, taxonomy: pd.DataFrame) -> set[tuple[int, str, str]]:
    parents, links = taxonomy.set_index("category")["parents"], set()
    for level, name in zip(interests["level"], interests["interest"], strict=True):
        if level:
            links |= {(level, name, parent) for parent in parents[name]}
        elif len(follows.levels) > 1:
            categories = follows.levels[1].of_item[[follows.items.get_loc(name)]].indices
            links |= {(0, name, parent) for parent in follows.levels[1].names[categories]}
    return links
