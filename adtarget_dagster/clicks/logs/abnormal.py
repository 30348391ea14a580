"""Users who click as no person does. Heavy clickers are examined, and their rate or pace decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS
from adtarget_dagster.clicks.logs.power_law import PowerLaw, click_cut, fit
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.warehouse.engine import Engine
from adtarget_dagster.warehouse.sql import Query, query

_ODDS = 2  # how many times the ordinary odds of a click a heavy clicker must surely exceed
# An id with this share of all impressions most likely stands for many unknown people, whose rate may well differ.
_SHARED_ID_SHARE, _SHARED_ID_ODDS = 0.05, 5
_PLACEHOLDERS = "^(0[0-]*|-1|unknown|undefined|anonymous|null|none|nan|n/a)$"
# A burst clicker averages this many clicks in each minute of clicking; a shared id would be busy for far longer.
_BURST_CLICKS, _BURST_MINUTES = 10, 1000


class Volume(NamedTuple):
    impressions: int
    clicks: int

    @property
    def rate(self) -> float | None:
        return self.clicks / self.impressions if self.impressions else None

    def less(self, other: "Volume") -> "Volume":
        return Volume(self.impressions - other.impressions, self.clicks - other.clicks)


@dataclass(frozen=True)
class ClickCurve:
    """Users counted by their clicks, and the count beyond which they are heavy clickers."""

    users_by_clicks: dict[int, int]
    law: PowerLaw | None
    cut: int


def click_curve(engine: Engine, threshold: int | None = None) -> ClickCurve:
    """The curve of the view `impressions`. A `threshold` takes the place of the fitted break."""
    engine.stage("user_clicks", query("clicks/logs/user_clicks"))
    users_by_clicks = dict(engine.fetch_rows(query("clicks/logs/click_histogram")))
    law = fit(users_by_clicks)
    return ClickCurve(users_by_clicks, law, threshold or click_cut(users_by_clicks, law))


def find_abnormal(engine: Engine, curve: ClickCurve, day: date) -> Query:
    """The query for the abnormal users in the view `impressions`, whose `click_curve` was the last one taken."""
    engine.stage("heavy_clickers", query("clicks/logs/heavy_clickers", cut=curve.cut))
    everyone = volume(engine, "impressions")
    others = everyone.less(volume(engine, "heavy_clickers", by_user=True))
    odds = (others.clicks + 1) / (others.impressions - others.clicks + 1)
    return query(
        "clicks/logs/abnormal_users",
        day=day,
        cut=curve.cut,
        ordinary=f"{_rate(odds):.2%}",
        rate=_rate(odds * _ODDS),
        shared_impressions=int(everyone.impressions * _SHARED_ID_SHARE),
        shared_rate=_rate(odds * _SHARED_ID_ODDS),
        placeholders=_PLACEHOLDERS,
        burst_clicks=_BURST_CLICKS,
        burst_minutes=_BURST_MINUTES,
    )


def volume(engine: Engine, source: str, *, by_user: bool = False) -> Volume:
    """The totals of a view of impressions or, `by_user`, of one with `impressions` and `clicks` columns."""
    return Volume(*engine.fetch_rows(query("clicks/logs/volume", source=source, by_user=by_user))[0])


def volumes(engine: Engine, abnormal_users: str) -> dict[str, Volume]:
    """The paper's comparison, over the view `impressions`."""
    everyone, abnormal = volume(engine, "impressions"), volume(engine, abnormal_users, by_user=True)
    return {"normal": everyone.less(abnormal), "abnormal": abnormal, "all": everyone}


def describe(users: int, volumes: Mapping[str, Volume]) -> str:
    if not users:
        return f"No abnormal user in the last {WINDOW_DAYS} days."
    found, everyone = volumes["abnormal"], volumes["all"]
    return (
        f"{counted(users, 'abnormal user')} made {found.clicks / everyone.clicks:.1%} of the last "
        f"{WINDOW_DAYS} days' clicks, at a click rate of {found.rate:.1%} against {volumes['normal'].rate or 0:.1%}. "
        "Their impressions are left out."
    )


def _rate(odds: float) -> float:
    return odds / (1 + odds)
