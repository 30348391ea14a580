"""Finding sensitive topics in text, by its words and by its meaning."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from adtarget_dagster.errors import UserError
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.model import Model
from adtarget_dagster.language.word_screen import ORDINARY, WordScreen, spaced
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.warehouse.files import digest_of

if TYPE_CHECKING:
    from adtarget_dagster.build import Build

SHARPNESS = 4  # of the kernel: the higher, the fewer of the nearest examples have a say
RIDGE = 0.3
CLOSENESS_WEIGHT = 0.3  # a name that is far from every example is given the benefit of the doubt
THRESHOLD = 0.65
MIN_CAUGHT, MAX_WRONGLY_REFUSED = 0.6, 0.2  # of the examples, which are hard ones
MIN_SENSITIVE_SENTENCES = 1 / 3
MAX_SENTENCES = 100  # of a longer text, so many are read, evenly spread
GROUP_SAMPLE = 200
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
        return self.words.topic_of(text) or next(self._topics_of_prose([text or ""]))

    def topics_of_answers(self, labels: Sequence[str]) -> list[str | None]:
        """The same for each of a survey's answers, with its question."""
        by_meaning = zip(labels, self._topics_of_prose(labels), strict=True)
        return [self.words.topic_of_answer(label) or topic for label, topic in by_meaning]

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

    def topics_of_group(self, names: Sequence[str]) -> dict[str, str]:
        """The same for names that are picked together, if most are sensitive: among many, a few are mistakes."""
        sample = names[:: len(names) // GROUP_SAMPLE + 1]
        return self.topics_of(names) if 2 * len(self.topics_of(sample)) > len(sample) else {}

    def _topics_of_prose(self, texts: Sequence[str]) -> Iterator[str | None]:
        """The model reads all their sentences in one go, since each visit to its cache waits for the disk."""
        cut = [list(filter(_LETTERS.search, _SENTENCE_END.split(text))) for text in texts]
        cut = [sentences[:: len(sentences) // MAX_SENTENCES + 1] for sentences in cut]
        topics = iter(self._by_meaning([*chain.from_iterable(cut)]))
        for sentences in cut:
            found = list(filter(None, islice(topics, len(sentences))))
            yield found[0] if found and len(found) >= MIN_SENSITIVE_SENTENCES * len(sentences) else None

    def _by_meaning(self, texts: Sequence[str]) -> list[str | None]:
        if not texts or not self._encoder:
            return [None] * len(texts)
        return _classifier(self._encoder.model).topics_of(self._encoder.encode([*map(spaced, texts)]))


class TopicClassifier:
    """Kernel ridge regression on the built-in examples' vectors. It is fitted once for each model."""

    def __init__(self, model: Model) -> None:
        listed = tomllib.loads(Path(__file__).with_name("sensitive_examples.toml").read_text("utf-8"))
        examples = {topic: [phrase.strip() for phrase in text.split(",")] for topic, text in listed.items()}
        ordinary = examples.pop(ORDINARY)
        self._reasons = [f'{topic} (like "{phrase}")' for topic in examples for phrase in examples[topic]]
        phrases = [*chain.from_iterable(examples.values()), *ordinary]
        self._vectors = model.phrase_vectors(phrases)
        self._weights = model.kept(digest_of([phrases, len(ordinary), SHARPNESS, RIDGE]), self._fit)

    def topics_of(self, vectors: np.ndarray) -> list[str | None]:
        """For each text that is sensitive, the topic and the phrase of its nearest sensitive example."""
        cosines = vectors @ self._vectors.T
        nearest = cosines[:, : len(self._reasons)].argmax(axis=1)
        refused = self._is_sensitive(_kernel(cosines) @ self._weights, cosines)
        return [self._reasons[place] if each else None for place, each in zip(nearest, refused, strict=True)]

    def _is_sensitive(self, predictions: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        return predictions + CLOSENESS_WEIGHT * cosines[:, : len(self._reasons)].max(axis=1) > THRESHOLD

    def _fit(self) -> np.ndarray:
        """A weight for each example, once the model has shown that it can tell each of them by the others."""
        cosines, labels = self._vectors @ self._vectors.T, np.arange(len(self._vectors)) < len(self._reasons)
        inverse = np.linalg.inv(_kernel(cosines) + RIDGE * np.eye(len(labels)))
        weights = inverse @ labels
        left_out = labels - weights / inverse.diagonal()  # each example's prediction by a fit without it
        refused = self._is_sensitive(left_out, cosines - np.eye(len(labels)))
        caught, wrongly = refused[labels].mean(), refused[~labels].mean()
        if caught < MIN_CAUGHT or wrongly > MAX_WRONGLY_REFUSED:
            raise UserError(
                f"The model under [language] cannot screen topics: it catches {caught:.0%} of the sensitive examples, "
                f"and refuses {wrongly:.0%} of the ordinary ones. Choose another, or remove that section."
            )
        return weights


_classifier = cache(TopicClassifier)


def _kernel(cosines: np.ndarray) -> np.ndarray:
    return np.exp(SHARPNESS * (cosines - 1))
