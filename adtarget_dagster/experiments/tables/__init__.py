"""The declarations of the experiments group's tables."""

from adtarget_dagster.build import declared_in
from adtarget_dagster.experiments.tables import ads, budget, lift

TABLES = declared_in(lift.__name__, ads.__name__, budget.__name__)
