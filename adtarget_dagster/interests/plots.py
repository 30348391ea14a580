"""A community's interest tree, and quality by level."""

from collections.abc import Collection, Iterator

import pandas as pd

from adtarget_dagster import charts

INTERESTS_PER_LEVEL = 6
METHODS = {
    "default": ("adtarget's recommendations", charts.ACCENT),
    "rules": ("Rules such as “who follows this follows that”", charts.CONTRAST),
    "popularity": ("The most popular, for everyone", charts.MUTED),
}


def interest_tree(interests: pd.DataFrame, links: Collection[tuple[int, str, str]], title: str) -> charts.Plot:
    """One community's most distinctive interests, each under the broader one that it belongs to.

    `interests` has level, interest, support and lift, best first. A link is (level, interest, its parent).
    """
    shown = interests.groupby("level").head(INTERESTS_PER_LEVEL).sort_values("level", ascending=False, kind="stable")
    waiting = {(row["level"], row["interest"]): row for row in shown.to_dict("records")}

    def branch(level: int, name: str, depth: int) -> Iterator[charts.Bar]:
        row = waiting.pop((level, name))
        label = f"{name.rpartition(' > ')[2]} ({row['lift']:.1f}×)"
        yield charts.Bar(label, row["support"], charts.ACCENT if level else charts.PALETTE[4], depth)
        for child in [each for each in waiting if each[0] == level - 1 and (*each, name) in links]:
            yield from branch(*child, depth + 1)

    rows: list[charts.Bar] = []
    while waiting:
        rows += branch(*next(iter(waiting)), 0)
    return charts.Plot(
        [charts.bars(rows, title=title)],
        "The share of members with each interest. 2.0× is twice the share among everyone. Pale bars are single items.",
    )


def quality_by_level(quality: pd.DataFrame) -> charts.Plot:
    """The hit rate of each method, from the `recommendation_quality` table."""
    panels = []
    for level, rates in quality.pivot(index="level", columns="method", values="hit_rate").iterrows():
        rows = [charts.Bar(label, rates[method], colour) for method, (label, colour) in METHODS.items()]
        panels.append(charts.bars(rows, longest=1, title=f"Categories, level {level}" if level else "Single items"))
    return charts.Plot(
        panels,
        "One thing that each person follows was kept from the methods. The bars show for how many people it was among "
        "the ten suggestions. Higher levels are broader categories.",
    )
