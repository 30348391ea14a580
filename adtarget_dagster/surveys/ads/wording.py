"""Headlines and bodies. The built-in templates only greet and invite: whatever an ad states, its advertiser said."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from adtarget_dagster.language.folding import essence
from adtarget_dagster.settings.surveys import PLACEHOLDER
from adtarget_dagster.surveys.ads.checks import BODY_LENGTH, HEADLINE_LENGTH, find_fault, width
from adtarget_dagster.surveys.ads.pitch import Pitch, spelling
from adtarget_dagster.surveys.ads.segment import Angle
from adtarget_dagster.surveys.ads.topics import AdTopic, Kind

MOST_HEADLINES, MOST_DESCRIPTIONS = 15, 4  # of a responsive search ad
MOST_QUOTES = 12

# A topic may be singular, plural or a name, so no template makes it the subject of a verb or gives it an article.
HEADLINES: dict[Kind, list[str]] = {
    "interest": ["Love {topics}?", "For {common} lovers", "For fans of {topics}", "Calling all {one} fans"],
    "benefit": ["Care about {topic}?", "Big on {topic}?"],
    "purchase": ["Shop {topic}", "Discover {topic}"],
}
# For want of a sentence to quote.
PLAIN_BODIES: dict[Kind, list[str]] = {
    "interest": ["If you enjoy {topics}, take a look at {us}.", "{One} fans, take a look at {us}."],
    "benefit": ["If you care about {topic}, take a look at {us}."],
}
# True by the orders: the topic is among what that segment buys most.
CUSTOMER_OPENERS = {
    "new": "See why newcomers go for {topic}.",
    "one-time": "Wondering what to order next? Have a look at {topic}.",
    "occasional": "Find out why our customers pick {topic}.",
    "loyal": "See why our regulars choose {topic}.",
    "slipping away": "Time to browse again? Start with {topic}.",
    "lapsed": "We'd love to see you again. How about {topic}?",
}
INVITATIONS = ["Discover {product}.", "Take a look at {product}.", "See for yourself.", "Take a look."]
# These have no words of their own, so they suit any language and any phrase.
BARE_HEADLINES = ["{Topic} | {product}", "{Topic}"]
BARE_BODIES = ["{Topic}. {product}."]


class AdDraft(NamedTuple):
    headline: str
    body: str


class Copywriter:
    """Writes one campaign's ads, taking turns among the templates and claims so that they differ."""

    def __init__(
        self, pitch: Pitch, headlines: Sequence[str] = (), bodies: Sequence[str] = (), *, english: bool = True
    ) -> None:
        self._pitch, self._headlines, self._bodies, self._english = pitch, headlines, bodies, english
        self._uses: Counter[str] = Counter()
        self._written: set[str] = set()

    def write(
        self, angle: Angle, rivals: Sequence[AdTopic] = (), other: str | None = None, stage: str | None = None
    ) -> AdDraft | None:
        """An ad, or None if nothing true fits. It quotes nothing that is only about one of the `rivals`."""
        on_topic, general = self._quotes(angle, rivals)
        if angle.topic.kind == "thing" and not (on_topic or self._headlines):
            return None  # a bare noun makes no ad
        claim = next((each for each in [*on_topic, *general] if each in self._pitch.claims), None)
        values = self._values(angle) | {"other": other, "Other": other and _capitalised(other), "claim": claim}
        headlines = self._filled(self._headlines, values) or self._built_in_headlines(angle, on_topic, values)
        for headline in self._fitting(headlines, HEADLINE_LENGTH, angle, other):
            bodies = self._filled(self._bodies, values) or self._built_in_bodies(
                headline, angle, on_topic, general, values, stage
            )
            if body := next(self._fitting(bodies, BODY_LENGTH, angle, other), None):
                used = [*self._headlines, *chain(*HEADLINES.values()), *self._bodies, *INVITATIONS]
                self._uses.update(each for each in used if (text := _fill(each, values)) and text in headline + body)
                self._uses.update(quote for quote in [*on_topic, *general] if quote in body)
                return AdDraft(headline, body)
        return None

    def fault_of(self, draft: AdDraft, angle: Angle) -> str | None:
        allowed = self._allowed(angle)
        return find_fault(draft.headline, HEADLINE_LENGTH, allowed, self._written) or find_fault(
            draft.body, BODY_LENGTH, allowed, self._written | {essence(draft.headline)}
        )

    def accept(self, draft: AdDraft) -> None:
        self._written.update(map(essence, draft))

    def assets(self, draft: AdDraft, angle: Angle, rivals: Sequence[AdTopic]) -> tuple[list[str], list[str]]:
        """A responsive search ad's headlines and descriptions, the draft's first. Each stands alone."""
        quotes, values = list(chain(*self._quotes(angle, rivals))), self._values(angle)
        invitations = [text for each in INVITATIONS if self._english and (text := _fill(each, values))]
        headlines = [
            *self._filled(["{product}"], values),
            *quotes,
            *self._filled(["{Topic}"], values),
            *invitations[:2],
        ]
        unsaid: list[str] = []
        for quote in quotes:
            if not any(_repeats(quote, said) for said in [draft.body, *unsaid]):
                unsaid.append(quote)
        descriptions = [*map(_as_sentence, [*unsaid, *quotes]), *invitations]
        return (
            _distinct([draft.headline, *map(_as_headline, headlines)], HEADLINE_LENGTH, MOST_HEADLINES),
            _distinct([draft.body, *descriptions], BODY_LENGTH, min(max(2, 1 + len(unsaid)), MOST_DESCRIPTIONS)),
        )

    def _quotes(self, angle: Angle, rivals: Sequence[AdTopic]) -> tuple[list[str], list[str]]:
        """The advertiser's words on this topic, and those that go with any."""
        pitch, topic = self._pitch, angle.topic
        quotes = sorted([*pitch.sentences, *pitch.claims], key=self._uses.__getitem__)
        on_topic = [angle.claim] if angle.claim else [each for each in quotes if spelling(topic, each)]
        others = [each for each in quotes if each not in on_topic]
        general = [each for each in others if pitch.opens_the_brief(each) or not any(spelling(t, each) for t in rivals)]
        general.sort(key=lambda each: not pitch.speaks_of(topic, each))
        return on_topic[:MOST_QUOTES], general[:MOST_QUOTES]

    def _values(self, angle: Angle) -> dict[str, str | None]:
        topic = None if angle.claim or angle.topic.kind == "offer" else str(angle.topic)
        # "Love latte?" lacks an article, and "for pies lovers" has a plural too many.
        whole = topic and (not topic.islower() or re.search(r"[^s]s$|ing$", topic))
        plain = topic and not re.search(r"[^s]s$|^The | (and|of) ", topic)
        return {
            "topic": topic,
            "Topic": topic and _capitalised(topic),
            "topics": topic if whole or not plain else None,
            "one": topic if plain else None,
            "One": _capitalised(topic) if topic and plain else None,
            "common": topic if topic and plain and topic.islower() else None,
            "product": self._pitch.product,
            "us": self._pitch.product or "what we do",
        }

    def _built_in_headlines(self, angle: Angle, on_topic: list[str], values: dict[str, str | None]) -> list[str]:
        if self._headlines:
            return []
        worded = self._filled(HEADLINES.get(angle.topic.kind, []), values) if self._english else []
        claims = [_as_headline(each) for each in on_topic if each in self._pitch.claims]
        bare = [text for each in BARE_HEADLINES if (text := _fill(each, values))] or self._filled(["{product}"], values)
        return [*worded, *claims, *bare] if angle.topic.kind == "interest" else [*claims, *worded, *bare]

    def _built_in_bodies(
        self,
        headline: str,
        angle: Angle,
        on_topic: list[str],
        general: list[str],
        values: dict[str, str | None],
        stage: str | None,
    ) -> Iterator[str]:
        """What answers the topic, then what is sold and a claim, then whose ad it is, as far as there is room."""
        if self._bodies:
            return
        leads = on_topic
        if stage and self._english:
            leads = self._filled([CUSTOMER_OPENERS[stage]], values)
        described = [each for each in general if self._pitch.introduces(angle.topic, each)]
        claims = [each for each in [*on_topic, *general] if each in self._pitch.claims]
        product = self._pitch.product or ""
        invitations = self._filled(INVITATIONS[:2] if product else INVITATIONS, values) if self._english else [product]
        if stage and self._english:
            invitations = self._filled(["Shop {product}."], values)  # its opener has invited already
        leads = [each for each in [*leads, *described] if essence(each) != essence(headline)]
        for lead in leads or [each for each in claims if essence(each) != essence(headline)]:
            body = _as_sentence(lead)
            if lead not in self._pitch.sentences and not stage:
                body = _extended(body, described, headline)
            for more in [*([each] for each in claims), []]:
                text = _extended(body, more, headline)
                if text != body or not more:
                    yield text if product and product in headline + text else _extended(text, invitations, "")
        if leads:
            return  # it would only be a weaker copy of an earlier ad
        plain = PLAIN_BODIES.get(angle.topic.kind, []) if self._english else BARE_BODIES
        yield from self._filled(plain, values) or [_as_sentence(each) for each in invitations if each and on_topic]

    def _filled(self, templates: Sequence[str], values: dict[str, str | None]) -> list[str]:
        """The templates that have all their values, the least used first."""
        return [text for each in sorted(templates, key=self._uses.__getitem__) if (text := _fill(each, values))]

    def _fitting(self, texts: Iterable[str], length: int, angle: Angle, other: str | None) -> Iterator[str]:
        templates = [*self._headlines, *self._bodies]
        own = [*self._allowed(angle), other or "", *(part for each in templates for part in PLACEHOLDER.split(each))]
        own = [part.strip() for part in own if essence(part)]
        return (text for text in texts if not find_fault(text, length, own, self._written))

    def _allowed(self, angle: Angle) -> list[str]:
        pitch = self._pitch
        return [*pitch.claims, *pitch.sentences, *filter(None, [pitch.product, self._values(angle)["topic"]])]


def _capitalised(phrase: str) -> str:
    return phrase if any(map(str.isupper, phrase.split()[0])) else phrase[0].upper() + phrase[1:]  # iPhone stays


def _fill(template: str, values: dict[str, str | None]) -> str | None:
    if all(values.get(name) for name in PLACEHOLDER.findall(template)):
        return PLACEHOLDER.sub(lambda found: values[found[1]] or "", template)
    return None


def _as_sentence(text: str) -> str:
    return _capitalised(text if text[-1] in ".!?。！？" else f"{text}.")


def _as_headline(text: str) -> str:
    return _capitalised(text.rstrip(".!") or text)  # Google allows no exclamation mark there


def _repeats(quote: str, said: str) -> bool:
    """Is most of a quote already said, or is it a longer form of what is?"""
    new, old = (re.findall(r"\w+", text.lower()) for text in (quote, said))
    return sum(word in old for word in new) > 0.6 * len(new) or essence(" ".join(new[:4])) in essence(said)


def _extended(body: str, quotes: Sequence[str], headline: str) -> str:
    """The body with the first of these that fits and is not yet said."""
    longer = (f"{body} {_as_sentence(each)}" for each in quotes if each and not _repeats(each, f"{headline} {body}"))
    return next((text for text in longer if width(text) <= BODY_LENGTH), body)


def _distinct(texts: Iterable[str], length: int, most: int) -> list[str]:
    kept: dict[str, str] = {}
    for text in texts:
        if width(text) <= length:
            kept.setdefault(essence(text), text)
    return list(kept.values())[:most]
