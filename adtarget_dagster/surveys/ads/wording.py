"""Headlines and bodies from templates. None of the built-in ones says anything about its reader's person."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from adtarget_dagster.settings.surveys import PLACEHOLDER
from adtarget_dagster.surveys.ads.topics import AdTopic, Kind

# Google's limits for search ads, which are below the 40 and 125 that Meta advises.
HEADLINE_LENGTH, BODY_LENGTH = 30, 90

# A topic may be singular, plural or a name, so no template makes it the subject of a verb or gives it an article.
HEADLINES: dict[Kind, list[str]] = {
    "interest": ["Love {topic}?", "Into {topic}?", "For fans of {topic}", "All about {topic}?"],
    "benefit": ["Care about {topic}?", "Serious about {topic}?", "Big on {topic}?"],
    "offer": ["{Topic} with {product}", "Get {topic}", "How about {topic}?"],
    "slogan": ["{Topic} | {product}"],
}
BODIES: dict[tuple[Kind, Kind | None], list[str]] = {
    ("interest", "interest"): [
        "If you love {topic} and {other}, you'll love {product}.",
        "{Topic} or {other}? Why not both? See what's new at {product}.",
        "From {topic} to {other}, find your next favorite at {product}.",
        "{Topic} or {other}? Why not both? See what's new.",
        "From {topic} to {other}, find your next favorite here.",
    ],
    ("interest", "benefit"): [
        "If you love {topic} and care about {other}, you'll feel at home with {product}.",
        "If you love {topic} and care about {other}, you've come to the right place.",
    ],
    ("interest", "offer"): [
        "If you love {topic}, now's the time to try {product} and get {other}.",
        "If you love {topic}, now's the time: order today and get {other}.",
    ],
    ("benefit", "benefit"): [
        "Why choose between {topic} and {other}? With {product}, you don't have to.",
        "Why choose between {topic} and {other}? With us, you don't have to.",
    ],
    ("benefit", "offer"): [
        "If you care about {topic}, try {product} today and get {other}.",
        "If you care about {topic}, order today and get {other}.",
    ],
    ("interest", None): [
        "Can't get enough of {topic}? Neither can we. See what's new at {product}.",
        "We love {topic} as much as you do. Come see what {product} has in store.",
        "If you're into {topic}, you'll love {product}. Take a look today.",
        "Can't get enough of {topic}? Neither can we. See what's new.",
        "We love {topic} as much as you do. Come see what we have in store.",
        "If you're into {topic}, you've come to the right place. Take a look.",
        "Calling all fans of {topic}.",
    ],
    ("benefit", None): [
        "At {product}, we take {topic} seriously. See for yourself.",
        "You shouldn't have to compromise on {topic}. Give {product} a try.",
        "We take {topic} as seriously as you do. See for yourself.",
        "You shouldn't have to compromise on {topic}. Give us a try.",
    ],
    ("offer", None): [
        "Try {product} today and get {topic}.",
        "There's never been a better time to try us. Order today and get {topic}.",
    ],
}
# These have no words of their own, so they suit any language and any phrase.
BARE_HEADLINES = ["{Topic}", "{Other}", "{product}"]
BARE_BODIES = ["{Topic}. {Other}. {product}.", "{Topic}. {Other}.", "{Topic}. {product}.", "{Topic}."]


def width(text: str) -> int:
    """Google counts each Chinese, Japanese or Korean character twice."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


class Copywriter:
    """Writes one campaign's ads, taking turns among the templates so that they differ."""

    def __init__(self, product: str | None, headlines: Sequence[str] = (), bodies: Sequence[str] = ()) -> None:
        self._product, self._headlines, self._bodies = product, headlines, bodies
        self._uses: Counter[str] = Counter()
        self._written: set[str] = set()

    def write(self, topic: AdTopic, other: AdTopic | None) -> tuple[str, str] | None:
        """A headline and a body, or None if no template fits without cutting or repeating a text."""
        values = {"product": self._product}
        for name, each in (("topic", topic), ("other", other)):
            values[name] = each.phrase if each else None
            values[name.title()] = _capitalised(each.phrase) if each else None
        paired = BODIES.get((topic.kind, other.kind), []) if other else []
        if other and " and " in topic.phrase + other.phrase:  # not "macaroni and cheese and pie"
            paired = [template for template in paired if " and {other}" not in template]
        headlines = [self._headlines] if self._headlines else [HEADLINES[topic.kind], BARE_HEADLINES]
        tiers = [paired, BODIES.get((topic.kind, None), [])]
        naming = [[template for template in tier if "{product}" in template] for tier in tiers]
        bodies = [self._bodies] if self._bodies else [*naming, *tiers, BARE_BODIES]
        headline, body = self._fill(headlines, values, HEADLINE_LENGTH), self._fill(bodies, values, BODY_LENGTH)
        if not headline or not body:
            return None
        self._uses.update([headline[0], body[0]])
        self._written |= {headline[1], body[1]}
        return headline[1], body[1]

    def _fill(
        self, tiers: Sequence[Sequence[str]], values: dict[str, str | None], length: int
    ) -> tuple[str, str] | None:
        """The first template that fits, and its text. Within a tier of worded ones, the least used goes first."""
        for tier in tiers:
            for template in tier if tier in (BARE_HEADLINES, BARE_BODIES) else sorted(tier, key=self._uses.__getitem__):
                if all(values[name] for name in PLACEHOLDER.findall(template)):
                    text = PLACEHOLDER.sub(lambda found: values[found[1]] or "", template)
                    if width(text) <= length and text not in self._written:
                        return template, text
        return None


def _capitalised(phrase: str) -> str:
    return phrase if any(map(str.isupper, phrase.split()[0])) else phrase[0].upper() + phrase[1:]  # iPhone stays
