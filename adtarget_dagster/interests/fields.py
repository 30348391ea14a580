"""The columns of the interests files, which `init` looks for too."""

from dataclasses import replace

from adtarget_dagster.inputs.fields import USER_HEADERS, Field

_ITEM_HEADERS = ("item_id", "account", "followed", "followee", "followee_id", "page", "page_id", "artist", "product")

USER = Field("user_id", aliases=("user", "follower", "follower_id", *USER_HEADERS), person=True)
ITEM = Field("item", aliases=_ITEM_HEADERS, person=True)  # it may be a user's account, which goes when they are erased
FOLLOWS = [USER, replace(ITEM, blank_ok=True)]
CATEGORIES = [ITEM, Field("category", blank_ok=True, aliases=("category_id", "topic", "tag", "path", "genre"))]
MEMBERS = [USER, Field("community", blank_ok=True, aliases=("segment", "group", "label"))]
