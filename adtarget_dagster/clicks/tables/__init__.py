"""The declarations of the clicks group's tables."""

from adtarget_dagster.build import declared_in
from adtarget_dagster.clicks.tables import logs, models

TABLES = declared_in(logs.__name__, models.__name__)
