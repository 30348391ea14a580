"""The columns of the profiles and edges files, which `init` looks for too."""

from adtarget_dagster.inputs.fields import USER_HEADERS, Field

USER_FIELD = Field("user_id", aliases=("user", "id", *USER_HEADERS, "handle", "screen_name"), person=True)
PROFILE_FIELDS = [
    USER_FIELD,
    Field("text", required=False, aliases=("bio", "description", "post", "about", "about_me", "profile")),
    Field("url", required=False, aliases=("website", "profile_url", "homepage")),
]
EDGE_FIELDS = [
    Field("source", aliases=("from", "src", "user_id"), person=True),
    Field("target", aliases=("to", "dst", "friend_id"), person=True),
]
