"""Which columns of each input hold people."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from adtarget_dagster.audiences.fields import CONTACTS, CONVERSIONS, IDENTITIES, OPT_OUTS
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.customers.fields import LIST_FIELDS, ORDER_FIELDS
from adtarget_dagster.experiments.lift.fields import PEOPLE
from adtarget_dagster.inputs.fields import Field
from adtarget_dagster.interests.fields import CATEGORIES, FOLLOWS, ITEM, MEMBERS
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.settings.remote import LOGS
from adtarget_dagster.targeting.fields import EDGE_FIELDS, PROFILE_FIELDS, USER_FIELD


def _with_user(fields: Sequence[Field]) -> list[Field]:
    """Some tables read erased users' rows, and drop them later."""
    return [replace(field, person=field.name in ("user_id", "customer")) for field in fields]


# For each key, the section that says how its files are read, and the fields that its table reads.
FIELDS: dict[str, tuple[str, Sequence[Field]]] = {
    "lines": ("orders", _with_user(ORDER_FIELDS)),
    "profiles": ("social", PROFILE_FIELDS),
    "edges": ("social", EDGE_FIELDS),
    "seed_users": ("social", [USER_FIELD]),
    "exclude_lists": ("orders", _with_user(LIST_FIELDS)),
    "follows": ("interests", FOLLOWS),
    "categories": ("interests", CATEGORIES),
    "authorities": ("interests", [ITEM]),
    "communities": ("interests", MEMBERS),
    "responses": ("survey", []),
    "contacts": ("audience", CONTACTS),
    "suppress": ("audience", _with_user(OPT_OUTS)),
    "identities": ("audience", IDENTITIES),
    "people": ("experiments", PEOPLE),
    "conversions": ("audience", CONVERSIONS),
}


def fields_of(key: str, path: Path, settings: Settings) -> tuple[FileSection, Sequence[Field]] | None:
    """None for an input that holds no people, such as a taxonomy."""
    if (clicks := settings.clicks) and key in LOGS and clicks.user:
        names = dict.fromkeys([clicks.user, clicks.time, *LogLayout.of(clicks).key])
        return clicks, [Field(name, required=False, person=name == clicks.user) for name in names]
    if key not in FIELDS:
        return None
    section, fields = FIELDS[key]
    if section == "experiments":
        return next(each for each in settings.experiments if each.people == path), fields
    return getattr(settings, section) or FileSection(), fields
