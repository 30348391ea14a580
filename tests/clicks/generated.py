"""Generated click logs with a known truth."""

import tomllib

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit

from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.model.encoding import encode
from adtarget_dagster.clicks.model.rows import Rows, fields_of
from adtarget_dagster.clicks.model.training import TrainingSample, train
from adtarget_dagster.settings.clicks import Clicks

SETTINGS = """
[clicks]
logs = "logs/*.csv"
user = "device"
user_fields = ["age"]
context_fields = ["os"]
ad_fields = ["ad", "tags"]
multi_valued = { tags = "," }

[clicks.model]
windows = 1
trees = 20
"""
FIELDS = fields_of(LogLayout.of(Clicks(**tomllib.loads(SETTINGS)["clicks"])))


def make_log(days=3, rows=1000, base=-1.5, signal=1.0, seed=0):
    """The young click video ads and the old click the others, which no field shows by itself."""
    random, count = np.random.default_rng(seed), days * rows
    device, ad, os = random.integers(300, size=count), random.integers(8, size=count), random.integers(2, size=count)
    probability = expit(base + signal * (np.where(device % 2 == ad % 2, 0.9, -0.9) + 0.8 * os))
    seconds = np.arange(count) // rows * 86_400 + random.integers(86_400, size=count)
    log = {
        "timestamp": pd.Timestamp("2026-03-01") + pd.to_timedelta(seconds, unit="s"),
        "device": [f"device-{each}" for each in device],
        "age": np.where(device % 2, "young", "old"),
        "os": np.where(os, "ios", "android"),
        "ad": [f"ad-{each}" for each in ad],
        "tags": np.where(ad % 2, "video,sale", "sale"),
        "click": (random.random(count) < probability).astype(int),
        "truth": probability,
    }
    return pd.DataFrame(log).sort_values("timestamp", kind="stable", ignore_index=True)


def stored(log):
    """The log in the stored schema."""
    ours = {"shown_at": log.timestamp, "clicked": log.click, "day": log.timestamp.dt.date, "impression_key": log.index}
    return pa.table(ours | {field.column: log[field.name] for field in FIELDS})


def encoded(log):
    """The log as `encoded_logs` holds a day."""
    table = stored(log).drop_columns("day")
    coded = {field.column: table[field.column].dictionary_encode() for field in FIELDS}
    columns = {name: encode(name, coded.get(name, table[name])) for name in table.column_names}
    return pa.table(columns | {"abnormal": log.get("abnormal", np.zeros(len(log), bool))})


def trained(log, fields=FIELDS):
    return train(TrainingSample(Rows(stored(log), fields)))


def lay_out(project, log, settings=SETTINGS):
    project.configure(settings)
    for day, rows in log.groupby(log.timestamp.dt.date):
        project.write(f"logs/{day}.csv", rows)
    return project
