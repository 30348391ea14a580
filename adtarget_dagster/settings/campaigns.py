"""[[campaigns]]: what is advertised, and to how many."""

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from textwrap import shorten
from typing import Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from adtarget_dagster.settings.base import InputFile, InputFiles, Names, Section
from adtarget_dagster.settings.surveys import Claim, Link

_BRIEFS = ("text", "file", "url", "seed_users")
_GROUPS = ("community", "interest", "variant")
SOURCES = ("items", *_BRIEFS, *_GROUPS)


class Campaign(Section):
    """One campaign. Its people come from one of items, text, file, url, seed_users, community, interest, variant.

    With none of those, they are the most valuable customers.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)  # ids are often typed without quotes

    name: str = Field(min_length=1, max_length=80, description="Names the campaign's rows and its folder of exports.")
    items: Names | None = Field(default=None, description="Items or categories, whose likeliest buyers are chosen.")
    text: str | None = Field(default=None, description="The brief: what the brand is about.")
    file: InputFile | None = Field(default=None, description="A text file that holds the brief.")
    url: str | None = Field(default=None, description="The brand's site, read as the brief.")
    seed_users: list[str] | InputFile | None = Field(
        default=None, description="Known customers, for a look-alike: a list of ids, or a table with user_id."
    )
    community: str | None = Field(default=None, description="Draw the audience from this community.")
    interest: str | None = Field(default=None, description="Draw the audience from people with this interest.")
    variant: str | None = Field(default=None, description="Draw the audience from this ad variant's survey rule.")
    from_orders: bool = Field(
        default=False, description="Match the brief or seed users to purchases, although the project has profiles."
    )
    prospects: bool = Field(default=False, description="Choose only customers who never bought the campaign's items.")
    where: str | None = Field(
        default=None, max_length=10_000, description="A SQL condition on the table `people`: `orders >= 2`."
    )
    exclude_buyers_days: int | None = Field(
        default=None,
        ge=0,
        le=36_500,
        description="Leave out everyone who ordered anything in so many days before `as_of`.",
    )
    exclude_campaigns: Names = Field(default=[], description="Leave out these campaigns' members.")
    exclude_lists: InputFiles = Field(default=(), description="Leave out the people in these files: user_id or email.")
    exclusion_lists: list[Literal["holdout", "buyers"]] = Field(
        default=[], description="Also export its `holdout`, or its recent `buyers`, to keep other ads away from them."
    )
    k: int = Field(default=1000, ge=1, description="How many people to choose.")
    objective: Literal["relevance", "reach", "utility"] = Field(default="relevance", description="How to choose them.")
    alpha: float = Field(default=0.5, ge=0, le=1, description="Utility's weight on a user's own affinity.")
    min_affinity: float | None = Field(
        default=None, ge=0, le=1, description="The paper's threshold: `utility` chooses nobody of lower affinity."
    )
    holdout: float = Field(default=0.0, ge=0, lt=1, description="The share of members kept back, to measure lift.")
    priority: int | None = Field(default=None, description="Campaigns with a priority share no member; 1 picks first.")
    product: str | None = Field(default=None, description="The product's name in ad copy.")
    about: str | None = Field(default=None, description="The brief for ad copy. Default: `text`, `file` or `url`.")
    claims: list[Claim] = Field(default=[], max_length=100, description="All that an ad may promise, word for word.")
    link: Link | None = Field(default=None, description="Where its ads lead. Default: `url`.")
    ad: dict[str, str] = Field(default={}, description='The ad as the logs know it: `{ adid = "17" }`.')
    cost_per_click: float | None = Field(default=None, gt=0, description="Turns predicted CTR into eCPM.")
    allow_sensitive: bool = Field(default=False, description="Export the audience even if its topic is sensitive.")

    @property
    def has_brief(self) -> bool:
        return any(getattr(self, key) is not None for key in _BRIEFS)

    @property
    def is_about_items(self) -> bool:
        return bool(self.items or self.text or self.file)

    @property
    def exclusions(self) -> dict[str, str]:
        """The name of each of its exclusion lists, by kind."""
        return {kind: f"{self.name}-exclude-{kind}" for kind in self.exclusion_lists}

    @property
    def lists(self) -> dict[str, str]:
        """The name of each list that it exports, and its topic, for whoever approves it."""
        sources = {key: source for key in SOURCES if (source := getattr(self, key))}
        if "seed_users" in sources:
            sources = {"seed_users": "their look-alikes"}
        parts = [f"{key}: {', '.join(each) if isinstance(each, list) else each}" for key, each in sources.items()]
        topic = shorten(parts[0] if parts else "the most valuable customers", 120)
        return {self.name: topic} | {name: f"to exclude: its {kind}" for kind, name in self.exclusions.items()}

    def uses_orders(self, has_network: bool) -> bool:
        """Are its people ranked by their orders? A brief or seed users go to the profiles where there are any."""
        if self.url or any(getattr(self, key) for key in _GROUPS):
            return False
        return not (self.has_brief and has_network) or self.from_orders or self.prospects

    @field_validator("name")
    @classmethod
    def _fit_for_a_folder(cls, name: str) -> str:
        if re.search(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', name):
            raise ValueError('it names a folder, so leave out / \\ : * ? " < > | and any dot or space at either end.')
        return name

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = [key for key in SOURCES if getattr(self, key) is not None]
        if len(given) > 1:
            raise ValueError(f"give only one of {', '.join(SOURCES)}; '{self.name}' has {' and '.join(given)}.")
        for key in given:
            if not str(source := getattr(self, key)).strip() or source == []:
                raise ValueError(f"'{self.name}' has an empty `{key}`. Say whom the campaign is for.")
        if self.prospects and not self.is_about_items:
            raise ValueError("`prospects` are those who never bought something, so it needs items, text or file.")
        if self.from_orders and not self.uses_orders(has_network=False):
            raise ValueError(f"`from_orders` does not work with `{given[0]}`.")
        for kind, key in (("holdout", "holdout"), ("buyers", "exclude_buyers_days")):
            if kind in self.exclusion_lists and not getattr(self, key):
                raise ValueError(f"the exclusion list '{kind}' needs `{key}`.")
        if self.min_affinity is not None and self.objective != "utility":
            raise ValueError('`min_affinity` works only with objective = "utility".')
        return self


def chosen_before(campaign: Campaign, campaigns: Sequence[Campaign]) -> list[str]:
    """The campaigns whose members it may not have: those that it names, and those of higher priority."""
    exclusive = [each for each in campaigns if each.priority is not None]
    names = [each.name for each in sorted(exclusive, key=lambda each: each.priority or 0)]
    return [*campaign.exclude_campaigns, *(names[: names.index(campaign.name)] if campaign.name in names else [])]


def choosing_order(campaigns: Sequence[Campaign]) -> list[Campaign]:
    by_name = {each.name: each for each in campaigns}
    order = TopologicalSorter({each.name: chosen_before(each, campaigns) for each in campaigns}).static_order()
    try:
        return [by_name[name] for name in order]
    except KeyError as error:
        raise ValueError(f"exclude_campaigns names {error}, which is no campaign.") from None
    except CycleError as error:
        circle = " and ".join(sorted(set(error.args[1])))
        raise ValueError(f"{circle} each wait for the other's members. Change exclude_campaigns or priority.") from None
