"""[automation]: the sensors and the daily schedule."""

from pydantic import Field

from adtarget_dagster.settings.base import Section


class Automation(Section):
    """What happens unattended under `adtarget ui` or `dagster dev`."""

    enabled: bool = Field(default=True, description="Whether the sensors and the schedule start switched on.")
    poll_seconds: int = Field(default=30, ge=1, description="How often the sensors look at the files.")
    fetch_seconds: int = Field(
        default=900, ge=1, description="How often the sensors ask the databases and object stores for changes."
    )
    quiet_seconds: int = Field(
        default=60, ge=0, description="How long a file must be unchanged before a sensor takes it for fully copied."
    )
    attempts: int = Field(default=3, ge=1, description="How often a sensor tries the same inputs before it gives up.")
    schedule: str = Field(
        default="0 6 * * *", pattern=r"^\S+( \S+){4}$", description="The daily run, as cron, in the project's timezone."
    )
