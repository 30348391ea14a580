"""What the settings say about each experiment, be it a file or a campaign's hold-out."""

from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.experiments import Experiment

SHOWN, HELD_OUT = "shown", "held out"
"""A campaign's arms."""


class Design(NamedTuple):
    end: date | None
    is_over: bool  # by the calendar, so that a table goes stale on the day after its experiment's end
    days: int | None
    cost: float | dict[str, float] | None
    shares: dict[str, float]

    def status(self, measured_until: date | None) -> str:
        """It also runs for as long as the orders have not caught up with its end."""
        if not self.is_over or (self.end and measured_until and measured_until < self.end):
            return "running"
        return "final" if self.end else "undated"


def of_campaigns(settings: Settings) -> dict[str, Design]:
    stated = {each.name: each for each in settings.experiments if not each.people}
    return {
        each.name: _design(stated.get(each.name) or Experiment(name=each.name), settings.timezone)._replace(
            shares={SHOWN: 1 - each.holdout, HELD_OUT: each.holdout} if each.holdout else {}
        )
        for each in settings.campaigns
    }


def of_all(settings: Settings) -> dict[str, Design]:
    files = {each.name: _design(each, settings.timezone) for each in settings.experiments if each.people}
    return of_campaigns(settings) | files


def _design(experiment: Experiment, timezone: str) -> Design:
    start, end = experiment.start, experiment.end
    is_over = datetime.now(ZoneInfo(timezone)).date() > end if end else bool(experiment.people and not start)
    days = (end - start).days + 1 if start and end else None
    return Design(end, is_over, days, experiment.cost, experiment.shares)
