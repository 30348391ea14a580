"""Pictures of the targets and of how the methods compare. People are numbered by rank, never named."""

import math
from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp
from matplotlib.figure import Figure

from adtarget_dagster import charts
from adtarget_dagster.targeting.matrices import top

MOST_CAMPAIGNS = 6
TARGETS_SHOWN = 20
FRIENDS_SHOWN = 60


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


def draw_targets(graphs: Mapping[str, nx.Graph]) -> Figure:
    columns, rows = min(len(graphs), 3), math.ceil(len(graphs) / 3)
    figure = charts.figure(max(3.4 * columns, 6), 3.7 * rows)
    for panel, (name, graph) in enumerate(graphs.items(), 1):
        axes = figure.add_subplot(rows, columns, panel, title=charts.shorten(name, 30), aspect="equal")
        places, ranks = _lay_out(graph), nx.get_node_attributes(graph, "rank")
        palette = dict(enumerate(charts.PALETTE))
        colours = [palette.get(number, charts.MUTED) for _, number in graph.nodes(data="community")]
        sizes = [170 if node in ranks else 14 for node in graph]
        nx.draw_networkx_edges(graph, places, ax=axes, edge_color="#c3cad1", width=0.6)
        nx.draw_networkx_nodes(graph, places, ax=axes, node_color=colours, node_size=sizes)
        nx.draw_networkx_labels(graph, places, ranks, ax=axes, font_size=7, font_color="white", font_weight="bold")
        axes.set_axis_off()
    figure.supxlabel("Numbers are ranks, dots are shared friends, and colours are communities.", fontsize=9)
    return figure


def draw_comparison(totals: pd.DataFrame) -> Figure:
    """`totals` has a row for each method, summed over the campaigns."""
    figure = charts.figure(7.4, 3.2)
    yardsticks = {
        "By affinity, as in the paper": ["directly", "interested"],
        "By estimated relevance": ["relevance_chosen", "relevance_reached"],
    }
    for axes, (title, counts) in zip(figure.subplots(1, 2, sharey=True), yardsticks.items(), strict=True):
        chosen, reached = totals[counts].to_numpy().T
        axes.barh(totals.index, chosen, label="among the chosen")
        axes.barh(totals.index, reached - chosen, left=chosen, label="among their friends")
        axes.set(title=title, ylim=(len(totals) - 0.5, -0.5))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _lay_out(graph: nx.Graph) -> dict[int, np.ndarray]:
    """Targets on a ring, community by community, and each friend inside it, near the targets that they know."""
    community = nx.get_node_attributes(graph, "community")
    ring = sorted(nx.get_node_attributes(graph, "rank"), key=lambda node: (community[node] is None, community[node]))
    places = nx.circular_layout(ring)
    for number, friend in enumerate(sorted(graph.nodes - places)):
        nudge = 0.07 * np.array([math.cos(2.4 * number), math.sin(2.4 * number)])  # two may know the same targets
        places[friend] = 0.75 * np.mean([places[target] for target in graph[friend]], axis=0) + nudge
    return places
