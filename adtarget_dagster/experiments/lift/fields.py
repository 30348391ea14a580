"""The columns of an experiment's file."""

from adtarget_dagster.inputs.fields import USER_HEADERS, Field, Kind


def _optional(name: str, kind: Kind, aliases: str) -> Field:
    return Field(name, kind, required=False, aliases=tuple(aliases.split(", ")))


_ARMS = "test arm, test group, experiment group, treatment, treatment group, group, variant, variation, cell, segment"

PEOPLE = (
    Field("user_id", required=False, person=True, aliases=(*USER_HEADERS, "client id", "id")),
    _optional("email", "text", "email address"),
    Field("arm", blank_ok=True, aliases=tuple(_ARMS.split(", "))),
    _optional("converted", "flag", "conversion, purchased, bought, purchase, responded"),
    _optional("conversions", "number", "conversion count"),
    _optional("revenue", "number", "conversion value, spend, sales, amount"),
)
