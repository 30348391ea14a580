"""The declarations of the customers group's tables."""

from adtarget_dagster.build import declared_in
from adtarget_dagster.customers.tables import campaigns, forecasts, items, orders

TABLES = declared_in(orders.__name__, forecasts.__name__, items.__name__, campaigns.__name__)
