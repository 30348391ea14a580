"""Ad variants: one for each thing that a segment cares about and the campaign has an answer to."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from adtarget_dagster.language.folding import essence
from adtarget_dagster.settings.surveys import AdCopy
from adtarget_dagster.surveys.ads.endpoint import Endpoint, EndpointError
from adtarget_dagster.surveys.ads.pitch import Pitch, spelling
from adtarget_dagster.surveys.ads.segment import Angle, Segment
from adtarget_dagster.surveys.ads.wording import AdDraft, Copywriter

TEMPLATE = "template"

TopicOf = Callable[[str | None], str | None]


@dataclass
class ModelWriter:
    """Takes a language model's first draft that passes the checks, and counts what went wrong."""

    endpoint: Endpoint
    topic_of: TopicOf
    rejected: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)

    def write(self, pitch: Pitch, segment: Segment, angle: Angle, writer: Copywriter) -> AdDraft | None:
        # It gets no survey text but the topic, and no age or gender that it might mention.
        facts = {
            "product": pitch.product,
            "brief": pitch.brief[:2000],
            "claims": pitch.claims,
            "topic": angle.claim or str(angle.topic),
            "group": {"share_of_all": round(segment.share, 2), "customers": segment.customer_segment},
        }
        try:
            drafts = self.endpoint.drafts(facts)
        except EndpointError as error:
            self.failures[str(error)] += 1
            return None
        for draft in drafts:
            text = f"{draft.headline}. {draft.body}"
            on_topic = essence(angle.claim) in essence(text) if angle.claim else spelling(angle.topic, text)
            fault = writer.fault_of(draft, angle) or (None if on_topic else "off the topic")
            if not fault and not pitch.advertiser.allow_sensitive and self.topic_of(text):
                fault = "a sensitive topic"
            if not fault:
                return draft
            self.rejected[fault] += 1
        return None


def write_ads(
    pitch: Pitch,
    segments: Sequence[Segment],
    copy: AdCopy,
    *,
    english: bool = True,
    topic_of: TopicOf = lambda text: None,
    model: ModelWriter | None = None,
) -> Iterator[dict[str, Any]]:
    """One campaign's rows of ad_variants. A sensitive product makes all its ads sensitive."""
    advertiser, writer = pitch.advertiser, Copywriter(pitch, copy.headlines, copy.bodies, english=english)
    ideas = [(segment, angle) for segment in segments for angle in segment.angles]
    topics = [angle.topic for _, angle in ideas if angle.topic.kind in ("interest", "thing", "purchase")]
    rank, of_product = 0, topic_of(pitch.product)
    for segment, angle in sorted(ideas, key=lambda idea: bool(idea[1].sensitive)):
        others = (each.topic for each in segment.angles if each is not angle and not (each.claim or each.sensitive))
        other = next((str(each) for each in others if each.kind != "offer"), None)
        draft, written_by = writer.write(angle, topics, other, segment.customer_segment), TEMPLATE
        sensitive = angle.sensitive or of_product
        may_ask = not pitch.is_blank and (advertiser.allow_sensitive or not sensitive)
        if model and may_ask and (drafted := model.write(pitch, segment, angle, writer)):
            draft, written_by = drafted, f"model: {model.endpoint.model}"
        if not draft:
            continue
        writer.accept(draft)
        rank, audience, finding = rank + 1, segment.audience, angle.finding
        headlines, descriptions = writer.assets(draft, angle, topics)
        sensitive = sensitive or topic_of(". ".join([draft.headline, *descriptions]))
        yield {
            **asdict(finding),
            **asdict(audience),
            **draft._asdict(),
            "campaign": advertiser.campaign,
            "variant": f"{'Customer' if segment.customer_segment else 'Survey'} ad {rank}",
            "rank": rank,
            "audience": segment.name if segment.customer_segment else str(audience),
            "share": segment.audience_share,
            "rule": f"{' + '.join(finding.antecedent)} → {finding.consequent}",
            "antecedent": list(finding.antecedent),
            "meta_targeting": json.dumps(audience.meta_targeting(copy.countries)),
            "sensitive": sensitive,
            "exported": advertiser.allow_sensitive or not sensitive,
            "segment": segment.name,
            "customer_segment": segment.customer_segment,
            "headlines": headlines,
            "descriptions": descriptions,
            "link": advertiser.link,
            "written_by": written_by,
        }
