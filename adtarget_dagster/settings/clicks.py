"""[clicks]: impression logs and their fields."""

from datetime import date
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from adtarget_dagster.settings.base import FileSection, InputPattern, matching_files
from adtarget_dagster.settings.click_model import ClickModel

MAX_PAIRS = 600


class Clicks(FileSection):
    """Impression logs."""

    logs: InputPattern = Field(description="A file, a folder or a pattern such as `logs/*.csv`.")
    time: str = Field(default="timestamp", description="The column with the impression's time.")
    time_format: str | None = Field(
        default=None, description="How times are written, if not as ISO or epoch: `YYMMDDHH`, `%d/%m/%Y %H:%M`."
    )
    label: str = Field(default="click", description="The column that says whether it was clicked.")
    click_logs: InputPattern | None = Field(
        default=None, description="Files that list the clicks, if the logs have no label. They need `key`."
    )
    key: str | list[str] | None = Field(
        default=None, description="The column, or columns, that identify an impression in the logs and in `click_logs`."
    )
    user: str | None = Field(default=None, description="The column with the user or device id.")
    user_fields: list[str] = Field(default=[], description="Columns that describe the user.")
    context_fields: list[str] = Field(default=[], description="Columns that describe the context.")
    ad_fields: list[str] = Field(default=[], description="Columns that describe the ad.")
    multi_valued: dict[str, str] = Field(default={}, description="Fields with several values, and their separators.")
    abnormal_clicks: int | None = Field(
        default=None,
        ge=1,
        description="Examine users with more clicks than this in 7 days. Default: where the power law breaks.",
    )
    archived_before: date | None = Field(
        default=None, description="Days before this one are archived: they stay when their files are rotated away."
    )
    model: ClickModel = Field(default_factory=ClickModel, description="How click models are trained and judged.")

    @property
    def fields(self) -> list[str]:
        return [*self.user_fields, *self.context_fields, *self.ad_fields]

    def log_paths(self) -> list[Path]:
        """The files that `logs` names now, without hidden files and Excel's lock files."""
        return matching_files(self.logs)

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if self.click_logs and not self.key:
            raise ValueError('click_logs needs the column that joins them to the logs, such as key = "request_id".')
        seen = set()
        for name in filter(None, [self.time, self.label, self.user, *self.fields]):
            if name.strip().casefold() in seen:
                raise ValueError(f"the column '{name}' is listed twice. Give it one role: time, label, user or field.")
            seen.add(name.strip().casefold())
        for name, separator in self.multi_valued.items():
            if name not in self.fields:
                raise ValueError(f"multi_valued names '{name}'. List it in user_fields, context_fields or ad_fields.")
            if not separator:
                raise ValueError(f"multi_valued gives '{name}' an empty separator. Give one such as \",\".")
        pairs = (bool(self.user) + len(self.user_fields)) * (len(self.context_fields) + len(self.ad_fields) + 2)
        if pairs > MAX_PAIRS:
            raise ValueError(f"the fields make {pairs} pairs, and the limit is {MAX_PAIRS}. List fewer fields.")
        return self
