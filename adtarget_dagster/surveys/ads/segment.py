"""A group worth addressing, whether a survey or the orders show it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from adtarget_dagster.surveys.ads.audience import Demographic
from adtarget_dagster.surveys.ads.topics import AdTopic


@dataclass(frozen=True)
class SegmentFinding:
    """Something that a segment says or buys, as a rule with the paper's measures."""

    antecedent: tuple[str, ...]
    consequent: str
    support: float
    confidence: float
    lift: float
    p_value: float
    reliable: bool
    in_words: str


@dataclass(frozen=True)
class Angle:
    """Something that a segment cares about, and that the advertiser has an answer to."""

    topic: AdTopic
    finding: SegmentFinding
    claim: str | None = None  # if it answers the topic in other words; the ad may then not name the topic
    sensitive: str | None = None


@dataclass(frozen=True)
class Segment:
    campaign: str | None
    name: str
    who: str
    people: int
    share: float
    audience: Demographic  # as near to it as the platforms can select
    audience_share: float
    findings: tuple[SegmentFinding, ...]  # the most telling first
    cares_about: tuple[str, ...]
    angles: tuple[Angle, ...]
    sensitive: str | None = None
    customer_segment: str | None = None

    def as_row(self) -> dict[str, Any]:
        apart = [finding.in_words for finding in self.findings]
        brief = f"{self.who} Of them, {apart[0]}."
        if self.cares_about:
            brief += f" They care about: {'; '.join(self.cares_about)}."
        if not self.angles:
            brief += " No ad: the brief and claims have nothing to say to them, or it goes to another segment."
        return {
            "campaign": self.campaign,
            "segment": self.name,
            "people": self.people,
            "share": self.share,
            "who": self.who,
            "sets_apart": apart,
            "p_value": self.findings[0].p_value,
            "reliable": self.findings[0].reliable,
            "cares_about": list(self.cares_about),
            "brief": brief,
            "sensitive": self.sensitive,
        }


_SAVED, _FILE = TypeAdapter(list[Segment]), "segments.json"


def save_segments(folder: Path, segments: Sequence[Segment]) -> None:
    (folder / _FILE).write_bytes(_SAVED.dump_json(list(segments)))


def load_segments(folder: Path) -> list[Segment]:
    return _SAVED.validate_json((folder / _FILE).read_bytes())
