"""[reading]: how strict the reader is."""

from pydantic import Field

from adtarget_dagster.settings.base import Section


class ReadingSettings(Section):
    """How input files are read."""

    max_set_aside: float = Field(
        default=0.01, ge=0, le=1, description="The share of a file's rows that may be unreadable before the run fails."
    )
