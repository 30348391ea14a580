"""Finding sensitive topics in text."""

import re
import unicodedata
from collections.abc import Iterable

from adtarget_dagster.language.sensitive_words import WORDS

OWN_LIST = "your list"
# A site that mentions its health and safety policy is not about health: a long brief needs a hit in so many words.
WORDS_PER_HIT = 150

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_WORD = re.compile(r"[\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\ud7ff]")  # Thai and East Asian scripts do not space their words
_RACE_QUESTION = re.compile(r"race\s*[:?]", re.IGNORECASE)


class Screen:
    """Finds the built-in sensitive words, and the user's own, in text."""

    def __init__(self, own_words: Iterable[str] = ()) -> None:
        lists = {topic: words.split(",") for topic, words in WORDS.items()} | {OWN_LIST: list(own_words)}
        patterns = {topic: "|".join(filter(None, map(_pattern, words))) for topic, words in lists.items()}
        self._topics = [topic for topic, pattern in patterns.items() if pattern]
        self._words = re.compile("|".join(f"({patterns[topic]})" for topic in self._topics))

    def topic_of(self, text: str | None) -> str | None:
        """Name the sensitive topic of a text, with the word that shows it: `health (diabetes)`."""
        words = _plain(text or "")
        hits = list(self._words.finditer(f" {words} "))
        if not hits or len(hits) < (words.count(" ") + 1) // WORDS_PER_HIT:
            return None
        return f"{self._topics[(hits[0].lastindex or 1) - 1]} ({hits[0][0].strip()})"

    def topic_of_answer(self, label: str) -> str | None:
        """The same for a survey's answer with its question, where `Race:` is no sport."""
        return "ethnicity (race)" if _RACE_QUESTION.match(label) else self.topic_of(label)


def _plain(text: str) -> str:
    unaccented = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _NOT_WORD.sub(" ", _CAMEL.sub(" ", unaccented).casefold()).strip()


def _pattern(term: str) -> str:
    words = re.escape(_plain(term))
    if not words or _UNSPACED.search(term):
        return words
    return rf" {words}\w*" if term.strip().endswith("*") else rf" {words}(?:e?s)?(?= )"
