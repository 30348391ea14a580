"""Finding sensitive topics in text, by its words and by its meaning."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from adtarget_dagster.errors import UserError
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.model import Model
from adtarget_dagster.language.word_screen import WordScreen, spaced
from adtarget_dagster.settings.language import ModelSource

if TYPE_CHECKING:
    from adtarget_dagster.build import Build

ORDINARY = "ordinary"
SHARPNESS = 15  # the higher, the fewer of the nearest examples have a say
CLOSENESS_WEIGHT = 0.25  # a name that is far from every example is given the benefit of the doubt
THRESHOLD = 0.115
LEAST_CAUGHT, MOST_WRONGLY_REFUSED = 0.6, 0.2  # of the examples, which are hard ones
LEAST_SENSITIVE_SENTENCES = 1 / 3
MAX_SENTENCES = 100  # of a longer text, so many are read, evenly spread
_NAMES_A_STEP = 10_000

_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+|\n")
_SERIAL_NUMBER = re.compile(r"\d{3,}")  # without it, a million ids such as user4711 are one text to read
_LETTERS = re.compile(r"[^\W\d_]{2}")


class Screen:
    """A text is sensitive if it has a listed word, or is closer in meaning to sensitive examples than to others.

    Only a project that has no campaign, and so exports nothing, may do without an encoder.
    """

    def __init__(self, own_words: Iterable[str], encoder: Encoder | None) -> None:
        self.words, self._encoder = WordScreen(own_words), encoder

    @classmethod
    def of(cls, build: "Build", own_words: Iterable[str], model: ModelSource | None) -> Self:
        return cls(own_words, Encoder.of(build, model) if model else None)

    def topic_of(self, text: str | None) -> str | None:
        """Name a text's sensitive topic, and what shows it: `health (diabetes)`, or `health (like "sleep aids")`."""
        return self.words.topic_of(text) or self._topic_of_prose(text or "")

    def topic_of_answer(self, label: str) -> str | None:
        """The same for a survey's answer with its question."""
        return self.words.topic_of_answer(label) or self._topic_of_prose(label)

    def topics_of(self, names: Iterable[str | None]) -> dict[str, str]:
        """The topic of each sensitive name among many. However many there are, each gets the whole screen."""
        distinct = sorted(set(filter(None, names)))
        topics = {name: topic for name in distinct if (topic := self.words.topic_of(name))}
        readings = {name: _SERIAL_NUMBER.sub("", name) for name in distinct if name not in topics}
        texts, found = sorted(filter(_LETTERS.search, set(readings.values()))), dict[str, str | None]()
        for first in range(0, len(texts), _NAMES_A_STEP):
            batch = texts[first : first + _NAMES_A_STEP]
            found |= zip(batch, self._by_meaning(batch), strict=True)
        return topics | {name: topic for name, text in readings.items() if (topic := found.get(text))}

    def _topic_of_prose(self, text: str) -> str | None:
        sentences = list(filter(_LETTERS.search, _SENTENCE_END.split(text)))
        sentences = sentences[:: len(sentences) // MAX_SENTENCES + 1]
        found = list(filter(None, self._by_meaning(sentences)))
        return found[0] if found and len(found) >= LEAST_SENSITIVE_SENTENCES * len(sentences) else None

    def _by_meaning(self, texts: Sequence[str]) -> list[str | None]:
        if not texts or not self._encoder:
            return [None] * len(texts)
        scores, nearest = _score(self._encoder.encode([*map(spaced, texts)]) @ _tried_examples(self._encoder.model).T)
        topics = ('{} (like "{}")'.format(*_examples()[0][place]) for place in nearest)
        return [topic if score > THRESHOLD else None for score, topic in zip(scores, topics, strict=True)]


@cache
def _tried_examples(model: Model) -> np.ndarray:
    """The examples' vectors, once the model has shown that it can tell some of them by the others."""
    vectors, count = model.phrase_vectors(_phrases()), len(_examples()[0])
    places = np.arange(0, len(vectors), 8)
    cosines = vectors[places] @ vectors.T
    cosines[np.arange(len(places)), places] = -1
    refused = _score(cosines)[0] > THRESHOLD
    caught, wrongly = refused[places < count].mean(), refused[places >= count].mean()
    if caught < LEAST_CAUGHT or wrongly > MOST_WRONGLY_REFUSED:
        raise UserError(
            f"The model under [language] cannot screen topics: it catches {caught:.0%} of the sensitive examples, "
            f"and refuses {wrongly:.0%} of the ordinary ones. Choose another, or remove that section."
        )
    return vectors


def _score(cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From texts x examples: how sensitive each text is by the examples' vote, and its nearest sensitive example."""
    count = len(_examples()[0])
    votes, sensitive = np.exp(SHARPNESS * cosines), cosines[:, :count]
    lead = np.log(votes[:, :count].sum(axis=1) / votes[:, count:].sum(axis=1)) / SHARPNESS
    return lead + CLOSENESS_WEIGHT * sensitive.max(axis=1), sensitive.argmax(axis=1)


def _phrases() -> list[str]:
    sensitive, ordinary = _examples()
    return [phrase for _, phrase in sensitive] + ordinary


@cache
def _examples() -> tuple[list[tuple[str, str]], list[str]]:
    """The sensitive phrases, each after its topic, and the ordinary ones."""
    listed = tomllib.loads(Path(__file__).with_name("sensitive_examples.toml").read_text("utf-8"))
    phrases = {topic: [phrase.strip() for phrase in text.split(",")] for topic, text in listed.items()}
    ordinary = phrases.pop(ORDINARY)
    return [(topic, phrase) for topic in phrases for phrase in phrases[topic]], ordinary
