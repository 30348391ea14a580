"""The declarations of the targeting group's tables."""

from adtarget_dagster.build import declared_in
from adtarget_dagster.targeting.tables import network, targets, utility

TABLES = declared_in(network.__name__, utility.__name__, targets.__name__)
