"""How `adtarget init` tells follows, categories, taxonomies and communities."""

from adtarget_dagster.inputs.fields import Field
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match

# STARTER: use the Fields that the tables read, and the taxonomy's own reader.
_USER = Field("user_id", aliases=("user", "follower"))
_ITEM = Field("item", aliases=("item_id", "account", "followed", "followee"))
_CATEGORY = Field("category", aliases=("category_id", "topic", "tag", "path"))
_COMMUNITY = Field("community", aliases=("segment", "group", "label"))
_FOLLOWS = "interests.follows"


def _taxonomy(head: FileHead) -> Match | None:
    if head.find(["Unique ID"]) or any(name.startswith("Content Taxonomy") for name in head.columns):
        return Match(Evidence.CERTAIN)
    by_name = Match(Evidence.NAME) if head.is_named("taxonomy") else None
    return head.match([Field("category", aliases=("child",)), Field("parent")], named="taxonomy") or by_name


def _authorities(head: FileHead) -> Match | None:
    return head.match([_ITEM]) if head.is_named(r"authorit\w+") else None


INPUTS = [
    InputKind("interests", "follows", "user_id, item", lambda head: head.match([_USER, _ITEM], named="follows")),
    InputKind("interests", "categories", "item, category", lambda head: head.match([_ITEM, _CATEGORY]), needs=_FOLLOWS),
    InputKind("interests", "taxonomy", "category, parent", _taxonomy, needs=_FOLLOWS),
    InputKind("interests", "authorities", "item", _authorities, needs=_FOLLOWS),
    InputKind(
        "interests", "communities", "user_id, community", lambda head: head.match([_USER, _COMMUNITY]), needs=_FOLLOWS
    ),
]
