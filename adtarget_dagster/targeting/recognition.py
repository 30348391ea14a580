"""How `adtarget init` tells profiles, links and briefs."""

import re

from adtarget_dagster.inputs.graphs import is_graph_file
from adtarget_dagster.inputs.headers import mentions
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match, Setting
from adtarget_dagster.targeting.fields import EDGE_FIELDS, PROFILE_FIELDS

_EDGE_NAMES = r"edges?|edge ?list|links|friends\w*|graph|network"


def _profiles(head: FileHead) -> Match | None:
    return head.match(PROFILE_FIELDS, named="profiles?", any_of=("text", "url"))


def _edges(head: FileHead) -> Match | None:
    if is_graph_file(head.path) or {".edgelist", ".edges"} & {suffix.lower() for suffix in head.path.suffixes}:
        return Match(Evidence.CERTAIN)
    if match := head.match(EDGE_FIELDS, named=_EDGE_NAMES):
        return match
    is_plain = ".txt" in head.path.suffixes or head.is_named(_EDGE_NAMES)
    rows = [" ".join(record.cells) for record in head.records[1:][-20:]]
    is_pairs = bool(rows) and all(re.fullmatch(r"\d+\s+\d+", row) for row in rows)
    return Match(Evidence.SHAPE) if is_plain and is_pairs else None


def _brief(head: FileHead) -> Match | None:
    path = head.path
    is_brief = path.suffix.lower() in (".txt", ".md") and mentions(f"{path.parent.name} {path.stem}", "briefs?")
    return Match(Evidence.CERTAIN) if is_brief else None


INPUTS = [
    InputKind("social", "profiles", "user_id, and text or url", _profiles, shares_with="audience.contacts"),
    InputKind("social", "edges", "source, target", _edges, needs="social.profiles"),
    InputKind(
        "campaigns",
        "file",
        "what the brand is about",
        _brief,
        files="each",
        needs="social.profiles",
        more_settings=lambda paths: [Setting("k", 1000, "people in the audience")],
    ),
]
