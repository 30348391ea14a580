"""The paper's Table 5: how many interested users each way of choosing reaches."""

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.targeting import Goal, plots
from adtarget_dagster.targeting.chooser import Measures, TargetChooser
from adtarget_dagster.targeting.selection import best, widest

ALPHAS = (0.25, 0.5, 0.75)
RANDOM_DRAWS = 100
COUNTS = ["chosen", "interested", "directly", "from_neighbours", "mean_relevance", "relevance_reached"]
INTERESTED_SHARE = 0.1  # the paper's fixed 0.6 is a cosine that real profiles almost never reach


def store_comparison(build: Build, goals: list[Goal], seed: int) -> Outcome:
    chooser, tables = TargetChooser(build.db), []
    graphs: dict[str, nx.Graph] = {}
    for goal in goals:
        measures = chooser.measures(goal)
        tables.append(compare(measures, chooser.friends, goal.k, goal.min_affinity, seed).assign(campaign=goal.name))
        if len(graphs) < plots.MOST_CAMPAIGNS and len(chosen := chooser.select(goal, measures)[0]):
            graphs[goal.name] = plots.target_graph(chosen, chooser.friends, seed)
    build.store(results := pd.concat(tables))
    if not graphs:
        return Outcome(summary="No brief matches anybody, so there is nothing to compare.")
    results["relevance_chosen"] = results["mean_relevance"] * results["chosen"]
    totals = results.groupby("method", sort=False).sum(numeric_only=True)
    pictures = {
        "The top targets and their links": plots.draw_targets(graphs),
        "Interested users reached by each method": plots.draw_comparison(totals),
    }
    return Outcome(_summarise(totals), plots=pictures)


def compare(
    measures: Measures, friends: sp.csr_array, k: int, threshold: float | None = None, seed: int = 0
) -> pd.DataFrame:
    """Judge each method by the paper's yardstick, affinity over a threshold, and by our own, relevance."""
    allowed = measures.choosable
    if threshold is None:
        # With no more than k over the threshold, affinity would reach them all by definition.
        share = np.clip(2 * k / len(allowed), INTERESTED_SHARE, 0.5)
        threshold = float(np.quantile(measures.affinity, 1 - share))
    interested = allowed & (measures.affinity >= threshold) & (measures.affinity > 0)

    def judge(chosen: np.ndarray) -> list[float]:
        reached = np.zeros(len(allowed), bool)
        reached[chosen] = reached[friends[chosen].indices] = True
        total, directly = interested[reached].sum(), interested[chosen].sum()
        mean_relevance = measures.relevance[chosen].sum() / max(len(chosen), 1)
        return [len(chosen), total, directly, total - directly, mean_relevance, measures.relevance[reached].sum()]

    random, everyone = np.random.default_rng(seed), np.flatnonzero(allowed)
    choices = {
        "random": [random.choice(everyone, min(k, len(everyone)), replace=False) for _ in range(RANDOM_DRAWS)],
        "affinity": [best(measures.affinity, allowed, k)[0]],
    }
    for alpha in ALPHAS:
        utility = (alpha * measures.affinity + (1 - alpha) * measures.centrality).round(12)
        choices[f"utility (alpha {alpha})"] = [best(utility, allowed, k)[0]]
    choices["relevance"] = [best(measures.relevance, allowed, k)[0]]
    choices["reach"] = [widest(measures.relevance, friends, allowed, k)[0]]
    means = [np.mean([judge(chosen) for chosen in draws], axis=0).round(4) for draws in choices.values()]
    return pd.DataFrame(means, columns=COUNTS).assign(method=list(choices), threshold=threshold)


def _summarise(totals: pd.DataFrame) -> str:
    chosen, reached, paper = totals["relevance_chosen"], totals["relevance_reached"], "utility (alpha 0.5)"
    return (
        f"By our own estimate, choosing for relevance gives {chosen['relevance']:,.0f} interested targets, "
        f"the paper's utility {chosen[paper]:,.0f} and a random draw {chosen['random']:,.0f}. Counting friends too, "
        f"choosing for reach touches {reached['reach']:,.0f} interested people and the paper's {reached[paper]:,.0f}. "
        "The paper's yardstick, shown beside ours, counts only those who use the brief's very words."
    )
