"""The declarations of the customers group's tables."""

from adtarget_dagster.build import declared_in
from adtarget_dagster.customers.tables import forecasts, orders

TABLES = declared_in(orders.__name__, forecasts.__name__)
