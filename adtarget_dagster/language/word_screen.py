"""Finding sensitive topics in text by lists of words. It needs no model."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from adtarget_dagster.language.folding import fold

OWN_LIST, ORDINARY = "your list", "ordinary"
# A site that mentions its health and safety policy is not about health: a long brief needs a hit in so many words.
WORDS_PER_HIT = 150
MIN_BEFORE_AN_ENDING = 2  # letters: `*pril` is a drug in ramipril, and none in April

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\ud7ff]")  # Thai and East Asian scripts do not space their words
_RACE_QUESTION = re.compile(r"race\s*[:?]", re.IGNORECASE)


class WordScreen:
    """Finds the built-in sensitive words, and the user's own, in text."""

    def __init__(self, own_words: Iterable[str] = ()) -> None:
        own = {spelling: OWN_LIST for term in own_words for spelling in (spaced(term), term)}
        self._vocabularies = [Vocabulary(own), _built_in()] if own else [_built_in()]

    def topic_of(self, text: str | None) -> str | None:
        """Name the sensitive topic of a text, with the word that shows it: `health (diabetes)`."""
        # A capital may start a word, as in GayTimes, or lie within one, as in DraftKings.
        for reading in dict.fromkeys([spaced(text or ""), text or ""]):
            words = _words(reading)
            hits = [hit for each in self._vocabularies for hit in each.find(words) if hit[0] != ORDINARY]
            if hits and len(hits) >= len(words) // WORDS_PER_HIT:
                return "{} ({})".format(*hits[0])
        return None

    def topic_of_answer(self, label: str) -> str | None:
        """The same for a survey's answer with its question, where `Race:` is no sport."""
        return "ethnicity (race)" if _RACE_QUESTION.match(label) else self.topic_of(label)


class Vocabulary:
    """Terms with their topics. A term may be plural, and `*` stands for any ending or any beginning."""

    def __init__(self, topics: dict[str, str]) -> None:
        self._whole, self._stems, self._endings, self._unspaced = (dict[str, str]() for _ in range(4))
        self._openings = set[str]()  # the words that a longer term goes on from
        for term, topic in topics.items():
            if not (words := _words(term)):
                continue
            plain = " ".join(words)
            self._openings.update(" ".join(words[:count]) for count in range(1, len(words)))
            if _UNSPACED.search(term):
                self._unspaced[plain] = topic
            elif term.strip().endswith("*"):
                self._stems[plain] = topic
            else:
                forms = self._endings if term.strip().startswith("*") else self._whole
                forms |= dict.fromkeys([plain, f"{plain}s", f"{plain}es" if plain[-1] in "hosxz" else plain], topic)
        self._longest_stem, self._any_ending = max(map(len, self._stems), default=0), tuple(self._endings)

    def find(self, words: list[str]) -> Iterator[tuple[str, str]]:
        """The topic and the words of each term in a text, from left to right. The longest term at a word wins."""
        yield from ((topic, term) for term, topic in self._unspaced.items() for _ in range(" ".join(words).count(term)))
        start = 0
        while start < len(words):
            found, end = None, start + 1
            for stop in range(start + 1, len(words) + 1):
                phrase = " ".join(words[start:stop])
                if topic := self._topic_of(phrase, len(words[stop - 1])):
                    found, end = (topic, phrase), stop
                if phrase not in self._openings:
                    break
            if found:
                yield found
            start = end

    def _topic_of(self, phrase: str, last_word: int) -> str | None:
        if topic := self._whole.get(phrase):
            return topic
        for cut in range(min(len(phrase), self._longest_stem), len(phrase) - last_word, -1):
            if topic := self._stems.get(phrase[:cut]):
                return topic
        if last_word == len(phrase) and phrase.endswith(self._any_ending):
            rest = phrase[MIN_BEFORE_AN_ENDING:]
            return next((topic for ending, topic in self._endings.items() if rest.endswith(ending)), None)
        return None


def spaced(text: str) -> str:
    """`gay_times` and `GayTimes` as two words."""
    return _CAMEL.sub(" ", text).replace("_", " ")


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


@cache
def _built_in() -> Vocabulary:
    listed = tomllib.loads(Path(__file__).with_name("sensitive_words.toml").read_text("utf-8"))
    return Vocabulary(
        {term: topic for topic, groups in listed.items() for terms in groups.values() for term in terms.split(",")}
    )
