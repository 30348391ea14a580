"""adtarget.toml, validated."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, PrivateAttr, ValidationError, ValidationInfo, field_validator, model_validator

from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.audience import Audience
from adtarget_dagster.settings.automation import Automation
from adtarget_dagster.settings.base import Section
from adtarget_dagster.settings.campaigns import SOURCES, Campaign, choosing_order
from adtarget_dagster.settings.clicks import Clicks
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.settings.destinations import Destinations
from adtarget_dagster.settings.experiments import AdResults, Budget, Experiment
from adtarget_dagster.settings.interests import Interests
from adtarget_dagster.settings.language import Language, ModelSource
from adtarget_dagster.settings.orders import Currency, Orders
from adtarget_dagster.settings.reading import ReadingSettings
from adtarget_dagster.settings.remote import RemoteInput
from adtarget_dagster.settings.social import Social
from adtarget_dagster.settings.surveys import CopyEndpoint, Survey

SETTINGS_FILE = "adtarget.toml"


class Settings(Section):
    """A project's settings. Every section is optional."""

    timezone: str = Field(default="UTC", description="Where a day begins, such as `Europe/Paris`.")
    currency: Currency | None = Field(
        default=None,
        description="Labels the report's amounts whose file names no currency, and those in these settings. "
        "Default: the one currency that the files name.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="Seeds everything that is random.")
    orders: Orders | None = None
    social: Social | None = None
    campaigns: list[Campaign] = []
    interests: Interests | None = Field(default=None, validate_default=True)
    survey: Survey | None = None
    copy_endpoint: CopyEndpoint | None = Field(default=None, alias="copy")  # models have a method `copy`
    experiments: list[Experiment] = []
    ad_results: AdResults | None = None
    budget: Budget | None = None
    clicks: Clicks | None = None
    audience: Audience | None = None
    language: Language = Field(default_factory=Language)
    destinations: Destinations = Field(default_factory=Destinations)
    reading: ReadingSettings = Field(default_factory=ReadingSettings)
    compute: Compute = Field(default_factory=Compute)
    automation: Automation = Field(default_factory=Automation)

    _remote_inputs: tuple[RemoteInput, ...] = PrivateAttr(default=())

    @property
    def remote_inputs(self) -> tuple[RemoteInput, ...]:
        """The inputs that are given as a URL or a query. Their keys hold the paths of their local copies."""
        return self._remote_inputs

    @property
    def screening_model(self) -> ModelSource | None:
        """None if there is no campaign and no survey. Nothing is exported then, so no download is asked for."""
        return self.language.source if self.campaigns or self.survey else None

    def model_post_init(self, context: dict[str, Any] | None) -> None:
        self._remote_inputs = tuple((context or {}).get("remote_inputs", {}).values())

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"'{name}' is not a time zone. Use a name such as 'Europe/Paris'.") from None
        return name

    @field_validator("campaigns")
    @classmethod
    def _distinct_names(cls, campaigns: list[Campaign]) -> list[Campaign]:
        # Names become folders, and some file systems ignore case.
        for name, count in Counter(name.casefold() for campaign in campaigns for name in campaign.lists).items():
            if count > 1:
                raise ValueError(f"{count} campaigns are named '{name}'. Give each its own name.")
        choosing_order(campaigns)
        return campaigns

    @field_validator("interests")
    @classmethod
    def _taken_from_orders_if_needed(cls, given: Interests | None, info: ValidationInfo) -> Interests | None:
        is_needed = any(each.interest or each.community for each in info.data.get("campaigns", []))
        return given or (Interests() if is_needed and info.data.get("orders") else None)

    @model_validator(mode="after")
    def _orders_are_there_if_needed(self) -> Self:
        if self.interests and not (self.interests.follows or self.orders):
            raise ValueError("interests.follows: this key is required, unless there are [orders] to take them from.")
        for each in [] if self.orders else self.campaigns:
            if each.items or each.prospects or each.from_orders or each.exclude_buyers_days:
                raise ValueError(f"campaign '{each.name}' goes by what people bought, so it needs an [orders] section.")
            if each.uses_orders(has_network=True):
                raise ValueError(
                    f"give campaign '{each.name}' one of {', '.join(SOURCES)}, or add an [orders] section."
                    + (" For ads alone, rename its `about` to `text`." if each.about else "")
                )
        return self

    @model_validator(mode="after")
    def _values_have_orders(self) -> Self:
        if self.destinations.meta and self.destinations.meta.value_based and not self.orders:
            raise ValueError("`value_based` sends what each member should spend, so it needs an [orders] section.")
        return self

    @model_validator(mode="after")
    def _experiments_fit_campaigns(self) -> Self:
        campaigns, names = [each.name for each in self.campaigns], [each.name for each in self.experiments]
        for each in self.experiments:
            if names.count(each.name) > 1 or (each.people and each.name in campaigns):
                raise ValueError(f"two experiments or campaigns are named '{each.name}'. Give each its own name.")
            if not each.people and each.name not in campaigns:
                raise ValueError(f"the experiment '{each.name}' needs `people`, or the name of a campaign.")
        return self


def load_settings(folder: Path, path: Path | None = None) -> Settings:
    """Read the project's adtarget.toml, or a copy of it, with its paths made absolute."""
    path = path or folder / SETTINGS_FILE
    try:
        return validate_settings(tomllib.loads(path.read_text("utf-8-sig")), folder)
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(
            f"There is no {SETTINGS_FILE} in {folder}. Write one with `adtarget init`, "
            "name a project with --project, or try `adtarget demo`."
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{SETTINGS_FILE} is not UTF-8. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{SETTINGS_FILE} is not valid TOML: {error}.") from None


def validate_settings(given: dict[str, object], folder: Path) -> Settings:
    try:
        return Settings.model_validate(given, context={"folder": folder})
    except ValidationError as error:
        raise UserError("\n".join(_explain(fault["loc"], fault["msg"]) for fault in error.errors())) from None


def _explain(location: tuple[int | str, ...], message: str) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    message = message.removeprefix("Value error, ").replace("Field required", "this key is required")
    return ": ".join(filter(None, [SETTINGS_FILE, key, message]))
