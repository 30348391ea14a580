"""The columns of an experiment's file."""

from adtarget_dagster.inputs.fields import USER_HEADERS, Field, optional

_ARMS = "test arm, test group, experiment group, treatment, treatment group, group, variant, variation, cell, segment"

PEOPLE = (
    Field("user_id", required=False, person=True, aliases=(*USER_HEADERS, "client id", "id")),
    optional("email", "email address"),
    Field("arm", blank_ok=True, aliases=tuple(_ARMS.split(", "))),
    optional("converted", "conversion, purchased, bought, purchase, responded", "flag"),
    optional("conversions", "conversion count", "number"),
    optional("revenue", "conversion value, spend, sales, amount", "number"),
)
