"""Does choosing an ad for each user earn more clicks than one ad for all? A replay of days that the model never saw.

Each impression's ad is set against rivals, the ads of other impressions drawn at random. The personal rule takes the
ad that the model rates higher for this user, and the common rule the one that it rates higher on average. Where they
disagree, the ad that was really shown is one rule's choice, and its click counts for that rule.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit, logit

from adtarget_dagster.clicks.model.model import CtrModel
from adtarget_dagster.clicks.model.rows import Rows

_MAX_ROWS, _MAX_SCORES, _MAX_GROUP = 100_000, 800_000, 32
_MIN_CLICKS = 30  # expected on each rule's own choices; with fewer, the error is not to be trusted
_TIE = 1e-6
_STANDARD_ERRORS = 2.576  # 99%, since the verdict is read again every day


class PersonalGain(NamedTuple):
    """In a choice between two ads: the click rate gained, its standard error, and how often the rules disagree."""

    personal_gain: float | None = None
    personal_gain_error: float | None = None
    choices_changed: float | None = None

    @classmethod
    def of(cls, row: Mapping[str, float | None]) -> "PersonalGain":
        return cls(*(row[name] for name in cls._fields))

    def verdict(self) -> tuple[bool | None, str]:
        """Whether choosing for each user wins, or None if the evidence is too thin, and the same in words."""
        undecided = "There is no verdict on whether choosing an ad for each user beats one ad for all"
        if self.choices_changed is None:
            return None, f"{undecided}: that takes fields of the user and of the ad, and more impressions."
        if self.personal_gain is None or self.personal_gain_error is None:
            return None, f"{undecided}: the two differ on too few impressions ({self.choices_changed:.1%} of choices)."
        gain, margin = 1000 * self.personal_gain, 1000 * _STANDARD_ERRORS * self.personal_gain_error
        evidence = (
            f"between two ads, it changes {self.choices_changed:.1%} of choices and brings {gain:+.2f} clicks per "
            f"1,000 impressions (99% interval: {gain - margin:+.2f} to {gain + margin:+.2f})."
        )
        if abs(gain) <= margin:
            return None, f"{undecided}: {evidence}"
        how = "beats" if gain > 0 else "does worse than"
        return gain > 0, f"Choosing an ad for each user {how} one ad for all: {evidence}"


def replay(model: CtrModel, rows: Rows, people: np.ndarray, seed: int) -> PersonalGain:
    """`people` numbers each row's user, since one person's rows are not independent evidence."""
    users, ads = ([field.column for field in rows.fields if field.role == role] for role in ("user", "ad"))
    if not users or not ads or len(rows) < _MAX_GROUP:
        return PersonalGain()
    drawn = np.random.default_rng(seed).permutation(len(rows))[:_MAX_ROWS]
    size = min(_MAX_SCORES // len(drawn), _MAX_GROUP)
    groups = drawn[: len(drawn) // size * size].reshape(-1, size)

    # By group, user and ad. The context is left out, so that only knowing the user gets the credit.
    sides = {column: groups.repeat(size) for column in users} | dict.fromkeys(ads, np.tile(groups, size).ravel())
    pairs = pa.table({column: rows.table[column].take(places) for column, places in sides.items()})
    scores = logit(model.predict_what_if(pairs)).reshape(-1, size, size)
    shown, common = scores.diagonal(axis1=1, axis2=2), scores.mean(axis=1)
    personal_lead, common_lead = shown[:, :, None] - scores, common[:, :, None] - common[:, None, :]
    votes = (_sign(personal_lead) - _sign(common_lead)) / 2  # 1 where only the personal rule takes the shown ad

    # Logs may already follow users' tastes, real or imagined, and so hold more of one rule's choices. So each rule gets
    # its own mean, of clicks beyond what the user, the context and the two ads alike would lead one to expect.
    context = logit(model.predict_what_if(rows.table.take(groups.ravel()))).reshape(-1, size) - shown
    usual = context + scores.mean(axis=2) + common - common.mean(axis=1, keepdims=True)
    midway = expit(usual[:, :, None] - common_lead / 2)
    surplus = rows.clicked[groups][:, :, None] - midway
    changed = float(np.abs(votes).sum() / groups.size / (size - 1))
    gain, deviations = 0.0, np.zeros(groups.shape)
    for sign in (1, -1):
        weights = np.maximum(sign * votes, 0)
        if (np.minimum(midway, 1 - midway) * weights).max(axis=2).sum() < _MIN_CLICKS:
            return PersonalGain(choices_changed=changed)
        weights /= weights.sum()
        mean = float((weights * surplus).sum())
        gain += sign * mean
        deviations += sign * (weights * (surplus - mean)).sum(axis=2)
    error = float(np.sqrt(np.square(np.bincount(people[groups.ravel()], deviations.ravel())).sum()))
    return PersonalGain(changed * gain, changed * error, changed)


def _sign(leads: np.ndarray) -> np.ndarray:
    return np.sign(leads) * (np.abs(leads) > _TIE)
