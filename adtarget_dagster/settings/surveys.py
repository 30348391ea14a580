"""[survey]: what people said."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from adtarget_dagster.settings.base import FileSection, InputFile, Section

ReadAs = Literal["choice", "choices", "number", "age", "gender", "ignore"]
SurveyLayout = Literal["survey", "long", "baskets"]

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def _known_placeholders(template: str) -> str:
    for name in PLACEHOLDER.findall(template):
        if name not in ("product", "topic", "Topic", "other", "Other"):
            raise ValueError(f"unknown placeholder {{{name}}}. Use {{product}}, {{topic}} or {{other}}.")
    return template


Template = Annotated[str, AfterValidator(_known_placeholders)]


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


class AdCopy(Section):
    """The keys that decide how ads are written."""

    consequent: str | None = Field(
        default=None, description="Keep only rules that conclude this: a question, an answer or `question: answer`."
    )
    variants: int = Field(default=5, ge=1, le=50, description="The most ad variants for a campaign.")
    product: str | None = Field(default=None, description="The name in ad copy, where a campaign gives none.")
    headlines: list[Template] = Field(
        default=[], description="Your headline templates, with `{product}`, `{topic}` and `{other}`."
    )
    bodies: list[Template] = Field(default=[], description="Your body templates. `{Topic}` starts with a capital.")
    phrases: dict[str, str] = Field(
        default={}, description='How ads word an answer: `{ Price = "fair prices" }`. An empty text leaves it out.'
    )
    countries: list[str] = Field(
        default=[], description="Names or ISO codes, for the Meta targeting specs, which need a country."
    )


class Survey(AdCopy, SurveyMining, SurveyFile):
    """A survey's responses, or a file of baskets."""

    min_confidence: float = Field(default=0.5, gt=0, le=1, description="The least confidence of a rule.")
