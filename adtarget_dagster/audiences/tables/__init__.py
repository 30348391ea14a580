"""The declarations of the audiences group's tables."""

from adtarget_dagster.audiences.tables import delivery, eligibility, members, people
from adtarget_dagster.build import declared_in

TABLES = declared_in(eligibility.__name__, people.__name__, members.__name__, delivery.__name__)
