"""[destinations]: the ad accounts that `adtarget sync` keeps equal to the exports."""

from pydantic import Field

from adtarget_dagster.settings.accounts import AdAccount
from adtarget_dagster.settings.base import Section


class Destination(Section, AdAccount):
    """An ad account."""


class MetaDestination(Destination):
    value_based: bool = Field(
        default=False, description="Create new lists with each member's expected spend, for value-based look-alikes."
    )


class Destinations(Section):
    meta: MetaDestination | None = None
    google: Destination | None = None

    @property
    def given(self) -> dict[str, Destination]:
        return {name: destination for name, destination in self if destination}
