"""How good predictions were, and whether the world has moved."""

import numpy as np
import pandas as pd
from scipy.special import entr
from sklearn.metrics import log_loss, roc_auc_score, roc_curve

from adtarget_dagster.clicks.model.keys import EMPTY
from adtarget_dagster.clicks.model.rows import USER, Rows
from adtarget_dagster.clicks.model.terms import placeholder_ids
from adtarget_dagster.clicks.model.training import TrainingSample
from adtarget_dagster.warehouse.manifest import Check

MAX_DRIFT = 0.25  # the usual mark of a large shift in the population stability index
MAX_MISCALIBRATION = 0.2

_COMMON_SHARE = 0.02


def measure(clicked: np.ndarray, probabilities: np.ndarray) -> dict[str, float | None]:
    """What a day without both clicks and other rows leaves undefined is None."""
    clicks, count = clicked.sum(), len(clicked)
    both = 0 < clicks < count
    loss = log_loss(clicked, probabilities, labels=[0, 1]) if count else None
    return {
        "auc": roc_auc_score(clicked, probabilities) if both else None,
        "log_loss": loss,
        "normalized_entropy": loss / (entr(clicks / count) + entr(1 - clicks / count)) if both else None,
        "calibration": probabilities.sum() / clicks if clicks else None,
        "impressions": count,
        "clicks": int(clicks),
    }


def number_people(rows: Rows) -> np.ndarray:
    """A number for each row's user. A row whose user is blank, or stands for many people, has one to itself."""
    if not rows.has_users:
        return np.arange(len(rows))
    users = rows.cells(USER)
    unknown = np.isin(users, [EMPTY, *placeholder_ids(rows)])
    return np.where(unknown, len(rows) + np.arange(len(rows)), pd.factorize(users)[0])


def per_user_auc(clicked: np.ndarray, probabilities: np.ndarray, people: np.ndarray) -> float | None:
    """The AUC within each user's own rows, weighted by their number. Only users with both labels have one."""
    shown, clicks = np.bincount(people), np.bincount(people, clicked)
    both = (clicks > 0) & (clicks < shown)
    if not both.any():
        return None
    kept = both[people]
    ranks = pd.Series(probabilities[kept]).groupby(people[kept]).rank()
    rank_sums = np.bincount(people[kept], ranks * clicked[kept], len(shown))[both]
    shown, clicks = shown[both], clicks[both]
    return float(np.average((rank_sums / clicks - (clicks + 1) / 2) / (shown - clicks), weights=shown))


def curves(clicked: np.ndarray, probabilities: np.ndarray) -> dict[str, list[float]]:
    """Points of the ROC curve, and predicted and actual rates by tenth of the predictions."""
    false_rate, true_rate, _ = roc_curve(clicked, probabilities)
    grid = np.linspace(0, 1, 101)
    tenths = np.array_split(np.argsort(probabilities, kind="stable"), min(10, len(np.unique(probabilities))))
    return {
        "false_rate": grid.tolist(),
        "true_rate": np.interp(grid, false_rate, true_rate).tolist(),
        "predicted": [float(probabilities[rows].mean()) for rows in tenths],
        "actual": [float(clicked[rows].mean()) for rows in tenths],
    }


def check_calibration(clicked: np.ndarray, probabilities: np.ndarray) -> Check:
    expected, actual = probabilities.sum(), clicked.sum()
    allowed = max(MAX_MISCALIBRATION * expected, 3 * np.sqrt(expected) + 1)  # chance alone must not raise the alarm
    return Check(
        "calibrated", bool(abs(actual - expected) <= allowed), f"{expected:,.0f} clicks predicted, {actual:,.0f} seen."
    )


def check_drift(week: TrainingSample, day: Rows) -> Check:
    drift = {field.name: stability_index(week, day, field.column) for field in day.fields if field.column != USER}
    moved = [f"{name} ({index:.2f})" for name, index in drift.items() if index > MAX_DRIFT]
    detail = f"Unlike the week before, by population stability index: {', '.join(moved)}." if moved else ""
    return Check("inputs_stable", not moved, detail)


def stability_index(week: TrainingSample, day: Rows, column: str) -> float:
    """The population stability index over the common values and the rest, less what chance alone would give."""
    if not len(week.rows) or not len(day):
        return 0.0
    before = pd.Series(week.weights).groupby(week.rows.cells(column)).sum() / week.weights.sum()
    shares = pd.concat([before, pd.Series(day.cells(column)).value_counts(normalize=True)], axis=1).fillna(0)
    common = shares[shares.max(axis=1) >= _COMMON_SHARE].to_numpy()
    old, new = np.r_[common, [1 - common.sum(axis=0)]].T + 0.5 / min(len(day), len(week.rows), 500)
    return float(((new - old) * np.log(new / old)).sum() - 2 * len(common) * (1 / len(day) + 1 / len(week.rows)))
