"""Finding sensitive topics in text by lists of words. It needs no model."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from adtarget_dagster.language.folding import fold
from adtarget_dagster.language.sensitive_words import INNOCENT_PHRASES, WORDS

OWN_LIST = "your list"
# A site that mentions its health and safety policy is not about health: a long brief needs a hit in so many words.
WORDS_PER_HIT = 150

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD_START = re.compile(r" (?=(\w\w))")
_NOT_WORD = re.compile(r"[\W_]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\ud7ff]")  # Thai and East Asian scripts do not space their words
_RACE_QUESTION = re.compile(r"race\s*[:?]", re.IGNORECASE)


class WordScreen:
    """Finds the built-in sensitive words, and the user's own, in text."""

    def __init__(self, own_words: Iterable[str] = ()) -> None:
        self._own = _any_of(own_words)

    def topic_of(self, text: str | None) -> str | None:
        """Name the sensitive topic of a text, with the word that shows it: `health (diabetes)`."""
        # A capital may start a word, as in GayTimes, or lie within one, as in DraftKings.
        for reading in dict.fromkeys([spaced(text or ""), text or ""]):
            words = f" {_plain(reading)} "
            hits = [(OWN_LIST, hit) for hit in self._own.findall(words)] + _built_in_hits(words)
            if hits and len(hits) >= (words.count(" ") - 1) // WORDS_PER_HIT:
                topic, word = hits[0]
                return f"{topic} ({word.strip()})"
        return None

    def topic_of_answer(self, label: str) -> str | None:
        """The same for a survey's answer with its question, where `Race:` is no sport."""
        return "ethnicity (race)" if _RACE_QUESTION.match(label) else self.topic_of(label)


def spaced(text: str) -> str:
    """`gay_times` and `GayTimes` as two words."""
    return _CAMEL.sub(" ", text).replace("_", " ")


def _built_in_hits(words: str) -> list[tuple[str, str]]:
    """Only the terms that begin like a word are tried on it, since a catalogue has many names to screen."""
    words = _innocent().sub("", words)
    return [
        (topic, found[0])
        for start in _WORD_START.finditer(words)
        for topic, pattern in _terms_by_start().get(start[1], ())
        if (found := pattern.match(words, start.start()))
    ]


@cache
def _terms_by_start() -> dict[str, list[tuple[str, re.Pattern[str]]]]:
    terms = defaultdict(list)
    for topic, words in WORDS.items():
        for term in words.split(","):
            terms[_plain(term)[:2], topic].append(term)
    patterns = defaultdict(list)
    for (start, topic), alike in terms.items():
        patterns[start].append((topic, _any_of(alike)))
    return patterns


@cache
def _innocent() -> re.Pattern[str]:
    return _any_of(INNOCENT_PHRASES.split(","))


def _any_of(terms: Iterable[str]) -> re.Pattern[str]:
    spellings = dict.fromkeys(each for term in terms for each in (spaced(term), term))
    return re.compile("|".join(filter(None, map(_pattern, spellings))) or "(?!)")


def _plain(text: str) -> str:
    return _NOT_WORD.sub(" ", fold(text)).strip()


def _pattern(term: str) -> str:
    words = re.escape(_plain(term))
    if not words or _UNSPACED.search(term):
        return words
    return rf" {words}\w*" if term.strip().endswith("*") else rf" {words}(?:e?s)?(?= )"
