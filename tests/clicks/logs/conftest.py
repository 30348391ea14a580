import numpy as np
import pandas as pd
import pytest

SETTINGS = """
[clicks]
logs = "logs/*.csv"
user = "device"
user_fields = ["age"]
ad_fields = ["ad"]
"""


@pytest.fixture
def logs(project):
    """A project for the logs of `make_log`. `configure_logs` adds settings to [clicks]."""
    project.configure_logs = lambda more="": project.configure(SETTINGS + more)
    project.configure_logs()
    return project


@pytest.fixture
def make_log():
    def make(days, rows=40, seed=0):
        """Random impressions on these days of March 2026, in time order."""
        random = np.random.default_rng([seed, *days])
        size = rows * len(days)
        seconds = (
            (np.repeat(days, rows) - 1) * 86_400 + random.integers(0, 24, size) * 3600 + random.integers(0, 180, size)
        )
        return pd.DataFrame(
            {
                "timestamp": pd.Timestamp("2026-03-01") + pd.to_timedelta(np.sort(seconds), unit="s"),
                "click": (random.random(size) < 0.3).astype(int),
                "device": [f"device-{number}" for number in random.integers(0, 25, size)],
                "age": random.choice(["young", "old"], size),
                "ad": random.choice(["007", "7", "espresso"], size),
            }
        )

    return make
