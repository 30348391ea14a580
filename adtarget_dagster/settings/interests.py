"""[interests]: who follows what."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from adtarget_dagster.settings.base import FileSection, InputFile, Section


class Mining(Section):
    """How each community's itemsets and rules are mined."""

    min_support: float = Field(
        default=0.02, gt=0, le=1, description="The share of a community that an itemset needs, and 3 members at least."
    )
    min_confidence: float = Field(default=0.1, ge=0, le=1, description="The confidence that a rule needs.")
    max_length: int = Field(default=3, ge=2, le=5, description="The most interests in an itemset.")
    miner: Literal["bitset", "fpgrowth", "apriori"] = Field(
        default="bitset", description="All find the same itemsets. The paper uses FP-growth; bitset is the fastest."
    )


class _Sources(FileSection):
    follows: InputFile | None = Field(
        default=None,
        description="Columns: user_id, item. A blank item lists a user who follows nothing. By default, the items "
        "bought in [orders].",
    )
    categories: InputFile | None = Field(
        default=None, description="Columns: item, category (a name, an `A > B > C` path or the taxonomy's id)."
    )
    taxonomy: InputFile | None = Field(
        default=None, description="Columns category and parent, one of IAB's TSV files, or `A > B > C` paths."
    )
    authorities: InputFile | None = Field(
        default=None, description="The only items that count as interests. Column: item. By default, all do."
    )
    min_followers: int = Field(default=1, ge=1, description="Items with fewer followers do not count as interests.")
    levels: int = Field(default=4, ge=1, le=12, description="The most levels of categories above the items.")
    communities: InputFile | None = Field(default=None, description="Known members. Columns: user_id, community.")


class Grouping(Section):
    """The keys that decide who is in which community."""

    anchors: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(
        default={}, description='Communities made of some accounts\' followers: `{ Roma = ["@OfficialASRoma"] }`.'
    )
    exhaustive: bool | None = Field(
        default=None,
        description="Whether every user belongs to one of the communities. "
        "By default true, unless there are anchors or only one community.",
    )
    segments: int | None = Field(
        default=None, ge=1, le=100, description="How many segments to discover if no communities are given."
    )
    classifier: Literal["default", "itemsets"] = Field(
        default="default", description="`itemsets` classifies users by the paper's method alone."
    )
    mining: Mining = Field(default_factory=Mining, description="Thresholds for itemsets and rules.")


class RecommendationOptions(Section):
    """The keys that decide what is recommended."""

    ranker: Literal["default", "rules"] = Field(
        default="default", description="`rules` recommends by the paper's per-community rules alone."
    )
    recommendations: int = Field(default=10, ge=1, le=50, description="How many of each kind a user gets.")
    category_level: int = Field(default=1, ge=1, description="The level that recommended categories come from.")


class Interests(RecommendationOptions, Grouping, _Sources):
    """Follows, and the taxonomy above them."""

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.segments and (self.communities or self.anchors):
            raise ValueError("segments are only discovered when neither communities nor anchors is set. Remove one.")
        if self.category_level > self.levels:
            raise ValueError(f"category_level is above the highest level, {self.levels}. Raise levels.")
        return self
