"""GraphML and GML files, rewritten as the tables that the reader takes."""

import csv
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.files import open_bytes, read_text
from adtarget_dagster.warehouse.files import replacing

if TYPE_CHECKING:
    from networkx import Graph


def is_graph_file(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".graphml", ".gml"))


def edge_table(path: Path, scratch: Path) -> Path:
    """A table of source and target: the file itself, unless it is a graph file."""
    if not is_graph_file(path):
        return path
    return _write(scratch / f"{path.name}.edges.csv", ["source", "target"], _read_graph(path).edges())


def node_table(path: Path, scratch: Path) -> Path:
    """A table of user_id and the nodes' attributes: the file itself, unless it is a graph file."""
    if not is_graph_file(path):
        return path
    nodes = _read_graph(path).nodes(data=True)
    names = sorted({name for _, attributes in nodes for name in attributes} - {"user_id"})
    rows = ([node, *map(attributes.get, names)] for node, attributes in nodes)
    return _write(scratch / f"{path.name}.nodes.csv", ["user_id", *names], rows)


def remove_nodes(path: Path, is_erased: Callable[[str], bool]) -> None:
    """Rewrite a graph file without the erased users and their links."""
    import networkx as nx

    graph = _read_graph(path)
    if gone := [node for node in graph if is_erased(str(node))]:
        graph.remove_nodes_from(gone)
        nx.set_node_attributes(graph, {node: str(node) for node in graph}, "user_id")
        with replacing(path) as draft, draft.open("wb") as stream:
            draft.chmod(0o600)
            (nx.write_gml if _is_gml(path) else nx.write_graphml)(graph, stream)


def _is_gml(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(".gml")


def _read_graph(path: Path) -> "Graph":
    """The graph, its nodes named by their `user_id` attribute, or else as the format names them."""
    import networkx as nx

    try:
        if _is_gml(path):
            # Unless the file declares a multigraph, NetworkX refuses a repeated edge; read_gml refuses UTF-8.
            text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", read_text(path), count=1)
            graph, only_numbered = nx.parse_gml(text, label=None), True
        else:
            with open_bytes(path) as stream:
                graph = nx.read_graphml(stream)
            only_numbered = all(node == f"n{number}" for number, node in enumerate(graph))  # as igraph writes them
    except (nx.NetworkXError, SyntaxError, ValueError, KeyError, AttributeError, TypeError, RecursionError) as error:
        raise UserError(f"{path} is not a valid graph file. Export it again.", private=str(error)) from None
    for name in ["user_id", "label", "name"] if only_numbered else ["user_id"]:
        ids = {node: _as_id(value) for node, value in nx.get_node_attributes(graph, name).items()}
        if len(set(ids.values())) == len(graph):
            return nx.relabel_nodes(graph, ids)
    return graph


def _as_id(value: object) -> str:
    """igraph stores every number as a double."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _write(path: Path, header: list[str], rows: Iterable[Iterable[Any]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_ALL)
        table.writerow(header)
        table.writerows(rows)
    return path
