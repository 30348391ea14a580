"""How `adtarget init` tells follows, categories, taxonomies and communities."""

from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match
from adtarget_dagster.interests.fields import CATEGORIES, FOLLOWS, ITEM, MEMBERS
from adtarget_dagster.interests.taxonomy_files import find_layout

_FOLLOWS = "interests.follows"


def _taxonomy(head: FileHead) -> Match | None:
    layout, _ = find_layout([[cell.strip() for cell in record.cells] for record in head.records], {})
    is_named = head.is_named(r"taxonom\w+")
    if layout is None or (layout == "paths" and not is_named and head.match(CATEGORIES)):
        return Match(Evidence.NAME) if is_named else None
    return Match(Evidence.HEADER_AND_NAME if is_named else Evidence.HEADER)


def _authorities(head: FileHead) -> Match | None:
    return head.match([ITEM], named=r"authorit\w+") if head.is_named(r"authorit\w+") else None


INPUTS = [
    InputKind("interests", "follows", "user_id, item", lambda head: head.match(FOLLOWS, named="follows")),
    InputKind("interests", "categories", "item, category", lambda head: head.match(CATEGORIES), needs=_FOLLOWS),
    InputKind("interests", "taxonomy", "category, parent", _taxonomy, needs=_FOLLOWS),
    InputKind("interests", "authorities", "item", _authorities, needs=_FOLLOWS),
    InputKind("interests", "communities", "user_id, community", lambda head: head.match(MEMBERS), needs=_FOLLOWS),
]
