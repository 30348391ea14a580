"""[ad_results]: how the ads did."""

from pydantic import Field

from adtarget_dagster.settings.base import FileSection, InputFile


class AdResults(FileSection):
    """An ad platform's report. `columns` takes variant, impressions, results, spend, reach, result_type, currency."""

    report: InputFile = Field(description="As the ad platform exported it.")
    control: str | None = Field(
        default=None, description="The variant that the others are compared with. Default: the one shown most."
    )
