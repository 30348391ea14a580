"""What the settings ask of this group."""

from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.audience import Audience


def audience_of(settings: Settings) -> Audience:
    return settings.audience or Audience()


def wants_audiences(settings: Settings) -> bool:
    """A brief beside nothing but a survey only serves the ad copy."""
    has_people = settings.social or settings.orders or settings.audience
    return any(has_people or not campaign.has_brief for campaign in settings.campaigns)


def has_gate(settings: Settings) -> bool:
    return bool(settings.audience or settings.orders) or wants_audiences(settings)
