"""Categories and their parents, as a graph without cycles."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import networkx as nx

from adtarget_dagster.errors import UserError

SEPARATOR = " > "


def split_path(text: str) -> list[str]:
    """The steps of `A > B > C`. A text such as `>50` is one step."""
    steps = re.split(r"\s*>\s*", text)
    return steps if all(steps) else [text]


def _key(name: str) -> str:
    return SEPARATOR.join(split_path(unicodedata.normalize("NFKC", name))).casefold()


class Taxonomy:
    """Categories as they are read, each with any number of parents and of other names, such as an id."""

    def __init__(self) -> None:
        self.graph = nx.DiGraph()  # from parent to child
        self.overruled: set[tuple[str, str]] = set()  # links by a parent's id that the tiers contradict
        self._sensitive: set[str] = set()
        self._named: dict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}
        self._labels: dict[str, list[str]] = defaultdict(list)

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._named

    def add(self, category: str, parent: str | None = None, aliases: Iterable[str] = (), flag: bool = False) -> None:
        """Add a category, or another parent for it. `flag` marks it as sensitive."""
        self.graph.add_node(category)
        for name in filter(None, (category, *aliases)):
            self._named[_key(name)].add(category)
        if parent:
            self.graph.add_edge(parent, category)
            self._named[_key(parent)].add(parent)
        if flag:
            self._sensitive.add(category)

    def add_pairs(self, rows: Sequence[tuple[str, str | None, bool | None]]) -> None:
        """Add (category, parent, flag) rows. A parent with no row of its own may be another spelling of one."""
        listed = {category for category, _, _ in rows}
        parents = {parent for _, parent, _ in rows if parent}
        spelling = {_key(name): name for name in (*sorted(parents), *sorted(listed))}
        for category, parent, flag in rows:
            self.add(category, parent if not parent or parent in listed else spelling[_key(parent)], flag=bool(flag))

    def add_path(self, steps: Sequence[str], identifier: str, flag: bool = False) -> str:
        """Add a category and its ancestors. Each is named by its whole path, since leaves' names repeat."""
        parent = None
        for depth, step in enumerate(steps, start=1):
            path, is_leaf = SEPARATOR.join(steps[:depth]), depth == len(steps)
            category = self._spellings.setdefault(_key(path), path)
            self.add(category, parent, [step, identifier] if is_leaf else [step], flag and is_leaf)
            parent = category
        return category

    def place(self, labels: Iterable[str]) -> int:
        """Find the category that each label of an item means. Those not found are added, and counted."""
        found = {label: self._find(label) for label in sorted(labels)}
        for label, category in found.items():
            self._labels[category or self._graft(split_path(label))].append(label)
        return sum(category is None for category in found.values())

    def _find(self, label: str) -> str | None:
        if label in self.graph:
            return label
        meanings = self._named.get(_key(label), set())
        if not meanings and len(steps := split_path(label)) > 1:
            parents = self._named.get(_key(steps[-2]), set())
            meanings = {each for each in self._named.get(_key(steps[-1]), ()) if parents & {*self.graph.pred[each]}}
        if len(meanings) > 1:
            options = " or ".join(f"'{each}'" for each in sorted(meanings)[:4])
            raise UserError(f"An item's category '{label}' could be {options}. Write one of these, or its id.")
        return next(iter(meanings), None)

    def _graft(self, steps: list[str]) -> str:
        """Hang a new path under as much of it as is known, so that it inherits ancestors and their flags."""
        category, parent = SEPARATOR.join(steps), None
        if len(steps) > 1:
            known = self._named.get(_key(above := SEPARATOR.join(steps[:-1])), set())
            parent = above if above in self.graph else min(known) if len(known) == 1 else self._graft(steps[:-1])
        self.add(category, parent)
        return category

    @cached_property
    def pruned(self) -> set[tuple[str, str]]:
        """The links that make cycles, once every category has been added."""
        return cycle_links(self.graph)

    def rows(self) -> Iterator[dict[str, object]]:
        """A row for each category, with cycles pruned. Sensitivity descends through dropped links too."""
        links = nx.compose(self.graph, nx.DiGraph(list(self.overruled)))
        sensitive = {category for layer in nx.bfs_layers(links, sorted(self._sensitive)) for category in layer}
        for category, parents in sorted(self.graph.pred.items()):
            yield {
                "category": category,
                "parents": sorted(parent for parent in parents if (parent, category) not in self.pruned),
                "pruned_parents": sorted(parent for parent in parents if (parent, category) in self.pruned),
                "labels": self._labels.get(category, []),
                "sensitive": category in sensitive,
            }


def cycle_links(graph: nx.DiGraph) -> set[tuple[str, str]]:
    """The (parent, child) links to drop so that no cycle is left, whatever order they were added in.

    Each tangle is walked downward from its most general category, and loses only the links that lead back up.
    """
    pruned = set(nx.selfloop_edges(graph))
    for tangle in nx.strongly_connected_components(graph):
        if len(tangle) == 1:
            continue
        _, _, top = min((not graph.pred[each].keys() - tangle, -graph.out_degree(each), each) for each in tangle)
        above = set()
        for parent, child, step in nx.dfs_labeled_edges(graph.subgraph(tangle), top, sort_neighbors=sorted):
            if step == "forward":
                above.add(child)
            elif step == "reverse":
                above.remove(child)
            elif child in above:
                pruned.add((parent, child))
    return pruned
