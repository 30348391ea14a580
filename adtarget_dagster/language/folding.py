"""Comparing words whatever their letter case and accents."""

import re
import unicodedata

import regex

# In other scripts, such as Thai and Devanagari, a mark is a letter's vowel and tells words apart.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}])\p{M}+")


def fold(text: str) -> str:
    """`Crème` gives `creme`."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().replace("’", "'")
    return unicodedata.normalize("NFC", _ACCENTS.sub("", letters))


def word_pattern(words: str) -> re.Pattern[str]:
    """A pattern that finds any of these words in folded text. `_` stands for a space, and `*` for any letters."""
    choices = (re.escape(fold(word)).replace(r"\*", r"\w*").replace("_", " ") for word in words.split())
    return re.compile(rf"(?<!\w)(?:{'|'.join(choices)})(?!\w)")


def essence(text: str) -> str:
    """Equal for texts that differ only in case, spacing or punctuation."""
    return re.sub(r"\W+", "", fold(text))
