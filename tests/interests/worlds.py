"""Small generated populations with known communities."""

import numpy as np
import pandas as pd

from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.settings.interests import Interests

NOBODY = pd.DataFrame({"user_id": [], "community": [], "basis": []}, dtype=str)


def settings(**changes):
    return Interests(follows="unused.csv", **changes)


def fans(users=240, clubs=3, items=12, follows=5, loyalty=0.85, seed=0):
    """User n is a fan of club n % clubs, and mostly follows its items. Returns the follows and the fans."""
    random = np.random.default_rng(seed)
    user = np.repeat(np.arange(users), follows)
    club = np.where(random.random(len(user)) < loyalty, user % clubs, random.integers(clubs, size=len(user)))
    followed = [f"club{c}-{i}" for c, i in zip(club, random.integers(items, size=len(user)), strict=True)]
    members = {"user_id": [f"u{n}" for n in range(users)], "community": [f"club{n % clubs}" for n in range(users)]}
    frame = pd.DataFrame({"user_id": [f"u{n}" for n in user], "item": followed}).drop_duplicates()
    return frame, pd.DataFrame(members).assign(basis="known")


def with_categories(frame, category=lambda item: item.split("-")[0]):
    items = frame["item"].dropna().unique()
    rows = [(item, level, category(item) if level else item) for item in items for level in (0, 1)]
    interests = pd.DataFrame(rows, columns=["item", "level", "interest"])
    return Follows.from_frames(frame, interests.assign(sensitive=False, personal=False))


def pairs(text):
    """Follows from `ann:a,b bob:`."""
    entries = (entry.split(":") for entry in text.split())
    rows = [(user, item or None) for user, items in entries for item in items.split(",")]
    return pd.DataFrame(rows, columns=["user_id", "item"])
