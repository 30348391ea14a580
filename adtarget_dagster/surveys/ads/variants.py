"""Ad variants: a rule's age and gender give the audience, and its other answers give the text."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.language.demographics import ADULT
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.settings.surveys import AdCopy
from adtarget_dagster.surveys.ads import Advertiser
from adtarget_dagster.surveys.ads.audience import Demographic
from adtarget_dagster.surveys.ads.topics import AdTopic, find_topics, is_refusal
from adtarget_dagster.surveys.ads.wording import HEADLINE_LENGTH, Copywriter, width
from adtarget_dagster.surveys.reliability import MAY_BE_CHANCE
from adtarget_dagster.surveys.responses import Responses
from adtarget_dagster.warehouse.sheets import write_sheet

RULES_CONSIDERED = 5000
_LEAD_ORDER = ["interest", "benefit", "offer", "slogan"]
_RULE_COLUMNS = ("antecedent", "consequent", "support", "confidence", "lift", "p_value", "reliable")


@dataclass(frozen=True)
class Idea:
    """A rule that an ad can be written from."""

    rule: dict[str, Any]
    topics: tuple[AdTopic, ...]
    audience: Demographic
    complete: bool  # the ad and its audience use every answer in the rule
    sensitive: str | None  # the topic, if any, that keeps it from being exported


def find_ideas(
    responses: Responses,
    rules: pa.Table,
    survey: AdCopy,
    screen: Callable[[str], str | None] = lambda answer: None,
    adult: int = ADULT,
) -> list[Idea]:
    """Best first: those from reliable rules or, if there are none, the likeliest guesses.

    `screen` names an answer's sensitive topic. Ideas that have one come last, so that they take no other's place.
    """
    items = {item.label: item for item in responses.items}
    topics = find_topics(responses.items, survey.phrases)
    usable = topics.keys() | {label for label, item in items.items() if item.role}
    # A fixed consequent is the goal, and needs no words. Nobody advertises to those who would not buy.
    goals = {label for label, item in items.items() if not is_refusal(item)} if survey.consequent else usable
    sound = pc.field("reliable") | (pc.field("doubt") == MAY_BE_CHANCE)
    rules = rules.filter(sound & (pc.field("lift") > 1) & pc.field("consequent").isin(pa.array(goals, pa.string())))
    # "Woman" is not sensitive for having been asked as "gender identity".
    sensitive = {label: screen(item.answer if item.role else label) for label, item in items.items()}
    ideas = []
    for rule in rules.slice(0, RULES_CONSIDERED).to_pylist():
        conditions, labels = rule["antecedent"], [rule["consequent"], *rule["antecedent"]]
        found = dict.fromkeys(topics[label] for label in labels if label in topics)
        audience = Demographic.of((items[label] for label in labels), adult)
        if found and audience and usable.intersection(conditions):
            ordered, topic = sorted(found, key=_lead_first), next(filter(None, map(sensitive.get, labels)), None)
            ideas.append(Idea(rule, tuple(ordered), audience, usable.issuperset(conditions), topic))
    has_findings = any(idea.rule["reliable"] and not idea.sensitive for idea in ideas)
    return sorted((idea for idea in ideas if idea.rule["reliable"] or not has_findings), key=_best_first)


def for_campaigns(
    responses: Responses, ideas: list[Idea], survey: AdCopy, advertisers: Sequence[Advertiser], screen: Screen
) -> Iterator[dict[str, Any]]:
    """Each campaign's ads, or one set if there is no campaign. A sensitive product makes all its ads sensitive."""
    for campaign, own_product, allowed in advertisers or [Advertiser()]:
        product = own_product or survey.product
        for ad in ad_variants(responses, ideas, survey, product):
            topic = ad["sensitive"] or screen.topic_of(product)
            yield ad | {"campaign": campaign, "sensitive": topic, "exported": allowed or not topic}


def ad_variants(responses: Responses, ideas: list[Idea], survey: AdCopy, product: str | None) -> list[dict[str, Any]]:
    """Write up to `survey.variants` ads that differ from each other."""
    writer = Copywriter(product, survey.headlines, survey.bodies)
    written: list[Idea] = []
    variants = []
    tiers = (list(tier) for _, tier in groupby(ideas, key=lambda idea: bool(idea.sensitive)))
    for idea in (idea for tier in tiers for idea in _differing(tier, written)):
        if not (text := writer.write(idea.topics[0], idea.topics[1] if len(idea.topics) > 1 else None)):
            continue
        written.append(idea)
        audience, rule = idea.audience, idea.rule
        variants.append(
            {
                "variant": f"Survey ad {len(written)}",
                "rank": len(written),
                "headline": text[0],
                "body": text[1],
                "audience": str(audience),
                "gender": audience.gender,
                "age_min": audience.age_min,
                "age_max": audience.age_max,
                "share": audience.share(responses),
                "rule": f"{' + '.join(rule['antecedent'])} → {rule['consequent']}",
                **{name: rule[name] for name in _RULE_COLUMNS},
                "meta_targeting": json.dumps(audience.meta_targeting(survey.countries)),
                "sensitive": idea.sensitive,
            }
        )
        if len(variants) == survey.variants:
            break
    return variants


def write_variants(path: Path, variants: list[dict[str, Any]]) -> None:
    """A sheet for whoever sets up the ads."""
    rows = (
        [
            *(ad[name] for name in ("campaign", "variant", "headline", "body", "audience")),
            f"{ad['share']:.0%}",
            "reliable rule" if ad["reliable"] else "guess to test",
            ad["rule"],
            ad["meta_targeting"],
        ]
        for ad in variants
        if ad["exported"]
    )
    header = ["Campaign", "Ad name", "Headline", "Body", "Audience", "Share", "Basis", "Rule", "Meta targeting"]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_sheet(path, header, rows)


def _best_first(idea: Idea) -> tuple[bool, bool, bool, float]:
    too_long, _ = _lead_first(idea.topics[0])
    return bool(idea.sensitive), not idea.complete, too_long, idea.rule["p_value"]


def _lead_first(topic: AdTopic) -> tuple[bool, int]:
    return width(topic.phrase) > HEADLINE_LENGTH, _LEAD_ORDER.index(topic.kind)


def _differing(ideas: list[Idea], written: list[Idea]) -> Iterator[Idea]:
    """Ideas with topics that no `written` one has; after them, those that take a topic to other people."""
    for new_topics_only in (True, False):
        for idea in ideas:
            rivals = [other for other in written if set(other.topics) & set(idea.topics)]
            if not rivals or not (new_topics_only or any(other.audience == idea.audience for other in rivals)):
                yield idea
