"""Tiny generated logs, a file a day."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

FIRST_DAY = date(2014, 10, 1)
SETTINGS = """
[clicks]
logs = "logs/*.csv"
user = "device"
ad_fields = ["ad"]
"""
FEATURES = "select * from statistical_features order by all"


def day(number):
    return FIRST_DAY + timedelta(days=number)


def write_log(project, number, name=None, seed=0):
    random = np.random.default_rng([day(number).toordinal(), seed])
    rows = {
        "timestamp": pd.Timestamp(day(number)) + pd.to_timedelta(random.integers(0, 86_400, 200), unit="s"),
        "device": [f"device-{each}" for each in random.integers(0, 150, 200)],
        "ad": random.integers(0, 3, 200),
        "click": (random.random(200) < 0.2).astype(int),
    }
    return project.write(f"logs/{name or day(number)}.csv", pd.DataFrame(rows))


def versions(project, table="statistical_features"):
    return {part.day: record.version for part, record in project.plan().project.warehouse.manifests(table).items()}


def clean_run(project, folder):
    """The features that a fresh project makes of the same files."""
    fresh = type(project)(folder)
    fresh.configure(SETTINGS.replace("logs/", f"{project.folder}/logs/"))
    fresh.build("statistical_features")
    return fresh.query(FEATURES)
