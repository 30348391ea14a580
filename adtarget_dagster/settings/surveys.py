"""[survey] and [copy]: what people said, and how ads answer it."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from adtarget_dagster.settings.base import FileSection, InputFile, Section

ReadAs = Literal["choice", "choices", "number", "age", "gender", "ignore"]
SurveyLayout = Literal["survey", "long", "baskets"]

TOKEN_VARIABLE = "ADTARGET_COPY_TOKEN"
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def _known_placeholders(template: str) -> str:
    for name in PLACEHOLDER.findall(template):
        if name not in ("product", "topic", "Topic", "other", "Other", "claim"):
            raise ValueError(f"unknown placeholder {{{name}}}. Use {{product}}, {{topic}}, {{other}} or {{claim}}.")
    return template


Template = Annotated[str, AfterValidator(_known_placeholders)]
Claim = Annotated[str, Field(pattern=r"\w", max_length=89)]  # it must fit in an ad's body, with a full stop
Link = Annotated[str, Field(pattern=r"^https?://\S+$")]


class SurveyFile(FileSection):
    """The keys that decide how the responses are read."""

    responses: InputFile = Field(description="As the survey tool exported it.")
    layout: SurveyLayout | None = Field(
        default=None, description="`survey`, `long` (an id and an item a row) or `baskets`. Default: by the file."
    )
    header_rows: int | None = Field(default=None, ge=1, le=3, description="How many. Default: by the file.")
    read_as: dict[str, ReadAs] = Field(
        default={}, description='Overrules `survey_columns`, by question or position: `{ Postcode = "ignore" }`.'
    )
    keep_flagged: bool = Field(
        default=False, description="Keep the rows that Qualtrics marks as preview, test or spam."
    )


class SurveyMining(Section):
    """The keys that decide which itemsets are found."""

    min_support: float | None = Field(
        default=None, gt=0, le=1, description="The least share of respondents. Default: by the sample's size."
    )
    max_length: int = Field(default=3, ge=1, description="The most answers in an itemset or a rule.")
    miner: Literal["bitset", "apriori", "fpgrowth"] = Field(
        default="bitset", description="All give the same itemsets; the last two are mlxtend's."
    )


class Offering(Section):
    """What is advertised, where a campaign does not say."""

    product: str | None = Field(default=None, description="The name in ad copy, where a campaign gives none.")
    about: str | None = Field(default=None, description="The brief for ad copy, where a campaign gives none.")
    claims: list[Claim] = Field(default=[], max_length=100, description="The claims, where a campaign gives none.")
    link: Link | None = Field(default=None, description="Where ads lead, where a campaign does not say.")


class SurveyTopics(Section):
    """The keys that decide which segments are addressed, and on what."""

    consequent: str | None = Field(
        default=None, description="Keep only rules that conclude this: a question, an answer or `question: answer`."
    )
    variants: int = Field(default=5, ge=1, le=50, description="The most ad variants for a campaign.")
    phrases: dict[str, str] = Field(
        default={}, description='How ads word an answer: `{ Price = "fair prices" }`. An empty text leaves it out.'
    )


class AdCopy(Section):
    """The keys that decide how ads are written."""

    headlines: list[Template] = Field(
        default=[], description="Your headline templates, with `{product}`, `{topic}`, `{other}` and `{claim}`."
    )
    bodies: list[Template] = Field(default=[], description="Your body templates. `{Topic}` starts with a capital.")
    countries: list[str] = Field(
        default=[], description="Names or ISO codes, for the Meta targeting specs, which need a country."
    )


class Survey(AdCopy, SurveyTopics, Offering, SurveyMining, SurveyFile):
    """A survey's responses, or a file of baskets."""

    min_confidence: float = Field(default=0.5, gt=0, le=1, description="The least confidence of a rule.")


class CopyEndpoint(Section):
    """A language model that drafts the ads. Its key, if it needs one, goes in the variable ADTARGET_COPY_TOKEN."""

    base_url: str = Field(
        pattern=r"^https?://[^\s@?#]+$", description="An OpenAI-compatible API, such as `http://localhost:11434/v1`."
    )
    model: str = Field(min_length=1, description="The model's name there.")
    timeout_seconds: float = Field(default=60, gt=0, le=600, description="How long to wait for one reply.")
