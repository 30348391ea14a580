"""The columns of an experiment's file, and which of its arms is the control."""

import re
from collections.abc import Sequence

from adtarget_dagster.inputs.fields import USER_HEADERS, Field, Kind
from adtarget_dagster.inputs.headers import words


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

_CONTROLS = (
    r".*\b(control|ctrl|hold ?out|held( out)?|kontroll\w*|controle|témoin|baseline)\b.*",
    r"(no|not|without)\b.*|none|untreated|original|false|0",
    r"((group|variant|arm) )?a",
)


def is_named_control(arm: str) -> bool:
    return bool(re.fullmatch(_CONTROLS[0], words(arm)))


def likely_control(arms: Sequence[str]) -> str | None:
    """The only arm that is named like a control."""
    for pattern in _CONTROLS:
        if found := [arm for arm in arms if re.fullmatch(pattern, words(arm))]:
            return found[0] if len(found) == 1 else None
    return None
