"""Which of a survey's topics a campaign has something to say on."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.surveys.ads.pitch import Pitch
from adtarget_dagster.surveys.ads.topics import AdTopic
from adtarget_dagster.surveys.answers import is_english
from adtarget_dagster.surveys.responses import SurveyItem

SAME_MEANING = 0.4  # the likeness from which a claim answers a wish that it does not name
SAME_FIELD = 0.26  # and from which a word, and the question that it answers, bear on a brief

_SHORT_WORD = re.compile("[a-z]{1,7}")


class TopicMatch(NamedTuple):
    topic: AdTopic
    claim: str | None = None


class TopicMatcher:
    """`topics` and their `vectors` are by item number. `phrases` is the advertiser's wording of some answers."""

    def __init__(
        self,
        items: Sequence[SurveyItem],
        topics: Mapping[int, AdTopic],
        vectors: Mapping[int, np.ndarray],
        phrases: Mapping[str, str],
        encoder: Encoder,
    ) -> None:
        self._items, self._topics, self._vectors, self._phrases = items, topics, vectors, phrases
        self._encoder, self._english = encoder, is_english(items)

    def matches(self, pitch: Pitch, subject: np.ndarray) -> dict[int, TopicMatch]:
        """The topics that the campaign's words name or answer. `subject` is the vector of those words."""
        worded = {n for n in self._topics if {self._items[n].label, self._items[n].answer} & self._phrases.keys()}
        matches = {n: TopicMatch(self._topics[n]) for n in worded}
        for number, topic in self._topics.items():
            if (named := pitch.named(topic)) and self._means_the_same(number, named, subject):
                matches.setdefault(number, TopicMatch(named))
            # With no words to go by, an ad can still ask about a taste or a wish.
            elif pitch.is_blank and pitch.advertiser.needs_ads and self._needs_no_brief(number):
                matches.setdefault(number, TopicMatch(AdTopic(str(topic), topic.kind)))
        wishes = [n for n, topic in self._topics.items() if topic.kind in ("benefit", "offer", "slogan")]
        if wishes and pitch.claims:
            likeness = self._encoder.encode(pitch.claims) @ np.array([self._vectors[n] for n in wishes]).T
            for row in np.argsort(-likeness.max(axis=1), kind="stable"):
                if likeness[row].max() >= SAME_MEANING:
                    nearest = wishes[likeness[row].argmax()]
                    matches.setdefault(nearest, TopicMatch(self._topics[nearest], pitch.claims[row]))
        return matches

    def _means_the_same(self, number: int, named: AdTopic, subject: np.ndarray) -> bool:
        """A short common word may have another sense in the brief: a metal frame is nothing to fans of metal."""
        if named.kind != "interest" or not _SHORT_WORD.fullmatch(str(named)):
            return True
        group = self._items[number].group
        options = list(dict.fromkeys(item.option for item in self._items if item.group == group))
        word, question = self._encoder.encode([str(named), f"{group} {', '.join(options[:30])}"]) @ subject
        return bool(word >= SAME_MEANING or min(word, question) >= SAME_FIELD)

    def _needs_no_brief(self, number: int) -> bool:
        topic, item = self._topics[number], self._items[number]
        # In English, a slogan such as "Made locally" states a fact. In other languages every topic is of that kind.
        asks = topic.kind in ("interest", "benefit") or not self._english
        return asks and len(topic.needs) < 2 and "/" not in item.option
