"""Pictures of the targets and of how the methods compare. People are numbered by rank, never named."""

import math
from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp

from adtarget_dagster import charts
from adtarget_dagster.stats.ranking import top

MOST_CAMPAIGNS = 6
TARGETS_SHOWN = 20
FRIENDS_SHOWN = 60
_METHODS = {
    "random": "At random",
    "affinity": "By the brief's very words",
    "relevance": "By relevance",
    "reach": "By reach",
}


def target_graph(targets: np.ndarray, friends: sp.csr_array, seed: int = 0) -> nx.Graph:
    """The top targets, with their `rank`, and the friends whom most of them share. Every node has a `community`."""
    targets = targets[:TARGETS_SHOWN]
    shared = friends[targets].sum(axis=0)
    shared[targets] = 0
    users = np.concatenate([targets, top(shared, min(FRIENDS_SHOWN, int((shared > 1).sum())))])
    graph = nx.from_scipy_sparse_array(friends[users][:, users])
    graph.remove_edges_from([edge for edge in graph.edges if min(edge) >= len(targets)])
    nx.set_node_attributes(graph, {node: node + 1 for node in range(len(targets))}, "rank")
    communities = nx.community.louvain_communities(graph, seed=seed)
    for number, members in enumerate(sorted(communities, key=len, reverse=True)):
        nx.set_node_attributes(graph, dict.fromkeys(members, number if len(members) > 1 else None), "community")
    return graph


def draw_targets(graphs: Mapping[str, nx.Graph]) -> charts.Plot:
    return charts.Plot(
        [_network(name, graph) for name, graph in graphs.items()],
        "Numbers are the targets' ranks, dots are friends whom they share, and colours are circles of friends.",
    )


def draw_comparison(totals: pd.DataFrame) -> charts.Plot:
    """`totals` has a row for each method, summed over the campaigns."""
    yardsticks = {
        "Interested, among the chosen": "relevance_chosen",
        "Interested, with their friends": "relevance_reached",
        "Use the brief's words, among the chosen": "directly",
        "Use the brief's words, with their friends": "interested",
    }
    panels = []
    for title, column in yardsticks.items():
        rows = [
            charts.Bar(
                _method_name(str(method)), count, charts.ACCENT if method in ("relevance", "reach") else charts.MUTED
            )
            for method, count in totals[column].items()
        ]
        panels.append(charts.bars(rows, "{:,.0f}".format, title))
    return charts.Plot(
        panels,
        "People, over all campaigns. Blue methods are those that campaigns use. “Interested” is adtarget's own "
        "estimate, which favours them, as counting the brief's words favours the others.",
    )


def _method_name(method: str) -> str:
    if method in _METHODS:
        return _METHODS[method]
    weight = float(method.split()[-1].rstrip(")"))  # of `utility (alpha 0.25)`
    return f"{weight:.0%} by words, {1 - weight:.0%} by connections"


def _network(name: str, graph: nx.Graph) -> str:
    panel, palette = charts.Panel(name), dict(enumerate(charts.PALETTE))
    centre = np.array([charts.WIDTH / 2, panel.y + 130])
    places = {node: tuple(centre + 115 * place) for node, place in _lay_out(graph).items()}
    for ends in graph.edges:
        panel.line([places[end] for end in ends], "#c3cad1", 0.6)
    for node, about in graph.nodes(data=True):
        (x, y), rank = places[node], about.get("rank")
        panel.add("circle", cx=x, cy=y, r=10 if rank else 3, fill=palette.get(about["community"], charts.MUTED))
        if rank:
            panel.add("text", str(rank), x=x, y=y + 4, text_anchor="middle", fill="white", font_size=11)
    panel.y += 260
    return panel.svg()


def _lay_out(graph: nx.Graph) -> dict[int, np.ndarray]:
    """Targets on a ring, community by community, and each friend inside it, near the targets that they know."""
    community = nx.get_node_attributes(graph, "community")
    ring = sorted(nx.get_node_attributes(graph, "rank"), key=lambda node: (community[node] is None, community[node]))
    places = nx.circular_layout(ring)
    for number, friend in enumerate(sorted(graph.nodes - places)):
        nudge = 0.07 * np.array([math.cos(2.4 * number), math.sin(2.4 * number)])  # two may know the same targets
        places[friend] = 0.75 * np.mean([places[target] for target in graph[friend]], axis=0) + nudge
    return places
