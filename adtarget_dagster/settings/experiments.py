"""[[experiments]], [ad_results] and [budget]: whether it paid, and where the next money goes."""

from datetime import date
from typing import Self

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, model_validator

from adtarget_dagster.settings.base import FileSection, InputFile, Names, Section


class ExperimentFile(FileSection):
    """Who was in a test, and when."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)  # arms are often 0 and 1

    name: str = Field(min_length=1, max_length=80, description="Names its rows. Without `people`, a campaign's name.")
    people: InputFile | None = Field(
        default=None,
        description="user_id or email, arm, and optionally converted and revenue. Without those, [orders] gives them.",
    )
    control: str | None = Field(
        default=None, description="The arm that the others are compared with. Default: the one named like a control."
    )
    attributes: Names = Field(
        default=[], max_length=500, description="Columns to find segments in. They must be known before the test."
    )
    start: date | None = Field(default=None, description="The first day whose orders count.")
    end: date | None = Field(default=None, description="The last. With a start and no end, the test is still running.")


class Experiment(ExperimentFile):
    """A randomised test that was run elsewhere, or the `cost` and `end` of a campaign's hold-out."""

    cost: NonNegativeFloat | dict[str, NonNegativeFloat] | None = Field(
        default=None, description="What it cost: in all, or for each arm, as in `{ Coupon = 900, Mail = 300 }`."
    )
    shares: dict[str, PositiveFloat] = Field(
        default={}, description="The split that was planned, to check the arms' sizes: `{ Mail = 90, None = 10 }`."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"'{self.name}' ends on {self.end}, before its start on {self.start}.")
        if not self.people and (extra := self.model_fields_set - {"name", "cost", "end"}):
            raise ValueError(f"'{self.name}' needs `people`. A campaign's entry takes no `{min(extra)}`.")
        return self


class AdResults(FileSection):
    """An ad report. `columns` takes variant, impressions, results, spend, revenue, reach, result_type, currency."""

    model_config = ConfigDict(coerce_numbers_to_str=True)  # the control may be given by its id

    report: InputFile = Field(
        description='An exported file, or one to pull: `{ platform = "meta", account = "123", since = 2026-01-01 }`.'
    )
    control: str | None = Field(
        default=None, description="The variant that the others are compared with. Default: each test's most shown."
    )
    within: Names | None = Field(
        default=None,
        description="A column, or a list, each of whose values is a test of its own. `[]` makes one test of all. "
        "Default: the ads that ran in one ad set over the same days.",
    )


class Budget(Section):
    """The money to plan."""

    model_config = ConfigDict(allow_inf_nan=False)

    total: PositiveFloat = Field(description="The most to spend.")
    days: int | None = Field(
        default=None, ge=1, le=3660, description="How long it must last. Default: as long as it does at today's pace."
    )
    currency: str | None = Field(
        default=None, description="Its currency, if the ad report has several. Default: the one with most spend."
    )
    values: dict[str, PositiveFloat] = Field(
        default={},
        description='What each kind of result is worth: `{ "added buyer" = 40, purchase = 15 }`. '
        "Money then moves between these kinds, and stops where a result would cost more.",
    )
