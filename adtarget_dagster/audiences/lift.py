"""What the ads added: the conversion rate of the members who were shown them, against the hold-out's."""

from collections.abc import Mapping
from math import exp, hypot, log, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

CONFIDENCE = 0.95

_Z = NormalDist().inv_cdf(0.5 + CONFIDENCE / 2)


class Arm(NamedTuple):
    people: int
    converted: int

    @property
    def rate(self) -> float:
        return self.converted / self.people

    @property
    def bounds(self) -> tuple[float, float]:
        """Wilson's score interval."""
        centre = (self.converted + _Z**2 / 2) / (self.people + _Z**2)
        margin = _Z * sqrt(self.converted * (1 - self.rate) + _Z**2 / 4) / (self.people + _Z**2)
        return max(centre - margin, 0.0), min(centre + margin, 1.0)


class Lift(NamedTuple):
    """The difference of two rates, and their ratio less one, each with its interval."""

    shown_rate: float | None = None
    held_out_rate: float | None = None
    lift: float | None = None
    lift_low: float | None = None
    lift_high: float | None = None
    relative_lift: float | None = None
    relative_low: float | None = None
    relative_high: float | None = None
    verdict: str = "no hold-out"


def measure_lift(shown: Arm, held_out: Arm) -> Lift:
    """Combine the arms' Wilson intervals: Newcombe's method for the difference, and the same on logs for the ratio."""
    if not (shown.people and held_out.people):
        return Lift()
    first, second = (shown.rate, *shown.bounds), (held_out.rate, *held_out.bounds)
    lift, low, high = _difference(first, second)
    relative: list[float | None] = [None, None, None]
    if shown.converted and held_out.converted:
        relative = [exp(each) - 1 for each in _difference(tuple(map(log, first)), tuple(map(log, second)))]
    verdict = "better" if low > 0 else "worse" if high < 0 else "unclear"
    return Lift(shown.rate, held_out.rate, lift, low, high, relative[0], relative[1], relative[2], verdict)


def describe_lift(row: Mapping[str, Any]) -> str:
    """Put a row of `campaign_lift` in words."""
    if row["verdict"] == "not uploaded":
        return f"{row['campaign']} has no lift to measure until `adtarget uploaded` confirms its upload."
    if row["lift"] is None:
        return f"{row['campaign']} has no hold-out to compare with."
    finding = {"better": "the ads raised", "worse": "the ads lowered", "unclear": "it is unclear if the ads moved"}
    return (
        f"{row['campaign']}: {finding[row['verdict']]} conversions, {row['shown_rate']:.1%} against the hold-out's "
        f"{row['held_out_rate']:.1%} ({100 * row['lift']:+.1f} points, {CONFIDENCE:.0%} interval "
        f"{100 * row['lift_low']:+.1f} to {100 * row['lift_high']:+.1f}). {_describe_scope(row)}"
    )


def _describe_scope(row: Mapping[str, Any]) -> str:
    people, start = row["shown"] + row["held_out"], row["uploaded_at"]
    members = f"That is of the {people:,} members uploaded or held out since {start:%d %b %Y}"
    if row["last_conversion"] is None:
        return f"{members}. The conversions have no dates, so all of them count."
    return f"{members}, from each one's upload to {row['last_conversion']:%d %b %Y}."


def _difference(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, float, float]:
    (one, one_low, one_high), (two, two_low, two_high) = first, second
    difference = one - two
    return (
        difference,
        difference - hypot(one - one_low, two_high - two),
        difference + hypot(one_high - one, two - two_low),
    )
