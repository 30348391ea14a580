"""The declarations of the interests group's tables."""

from adtarget_dagster.build import declared_in
from adtarget_dagster.interests.tables import communities, profiles, recommendations

TABLES = declared_in(profiles.__name__, communities.__name__, recommendations.__name__)
