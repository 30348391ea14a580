import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.clicks.model import exposures
from adtarget_dagster.clicks.model.exposures import ExposureDay, ExposureHistory


def test_exposures_match_a_brute_force_count():
    random = np.random.default_rng(0)
    users, times = random.integers(6, size=200), np.sort(random.integers(200, size=200) * 864)
    keys, effects, second = users.astype(np.uint64) << np.uint64(40), random.integers(-2, 3, 200), times >= 86_400
    first = ExposureDay(
        ExposureHistory(["user"], {"context": ["os"]}), [keys[~second]], times[~second], [effects[~second]]
    )
    day = ExposureDay(first.remembered(), [keys[second]], times[second], [effects[second]])
    found = pd.DataFrame(day.features(second.sum(), as_shares=False))
    for row, user, time in zip(found.itertuples(), users[second], times[second], strict=True):
        before = (users == user) & (times < time)
        assert np.expm1([row.gap, row.age]) == pytest.approx(time - times[before][[-1, 0]], rel=1e-4)
        assert np.expm1(row.today) == pytest.approx((before & second).sum(), abs=1e-3)
        assert np.expm1(row.in_hour) == pytest.approx((before & second & (times >= time - 3600)).sum(), abs=1e-3)
        assert np.exp(row.at_once) == pytest.approx(((users == user) & (times == time)).sum())
        assert row.context == pytest.approx(effects[before].sum() / (before.sum() + 1))


def test_a_full_memory_forgets_those_seen_longest_ago(monkeypatch):
    monkeypatch.setattr(exposures, "MAX_REMEMBERED", 2)
    keys = np.array([3, 1, 2], np.uint64) << np.uint64(40)
    day = ExposureDay(ExposureHistory(["user"]), [keys], np.array([30, 20, 10]), [])
    assert list(day.remembered().keys) == sorted(keys[:2])
