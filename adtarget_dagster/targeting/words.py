"""Text as people write it, cut into comparable words."""

import html
import unicodedata
from collections.abc import Iterator

import regex

from adtarget_dagster.language.folding import fold

MAX_WORD_LENGTH = 64  # anything longer is a token or a hash

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
_PIECE = regex.compile(
    rf"""
    (?i:https?://(?:www\.)?|www\.) (?P<host>[a-zA-Z0-9.\-]+) [!-~]*
    | (?P<email>[a-zA-Z0-9_.+\-]{{1,64}}+ @ [a-zA-Z0-9\-]+ (?:\.[a-zA-Z0-9\-]+)+)
    | \# (?P<hashtag>{_LETTER}+)
    | @ (?P<word>[a-zA-Z0-9_]+) (?!{_LETTER})
    | (?P<word>[{_LETTER}--\p{{M}}] {_LETTER}*)
    | (?P<unspaced>[{_UNSPACED}&&[\p{{L}}\p{{M}}]]+)
    | (?P<word>[\p{{Extended_Pictographic}}--[©®]])
    """,
    regex.VERBOSE | regex.VERSION1,
)
_HUMP = regex.compile(r"(?<=\p{Ll})(?=[\p{Lu}\d])|(?<=\p{Lu})(?=\p{Lu}\p{Ll})")
_INVISIBLE = regex.compile(r"[\u00ad\u200c\u200d\u2060\ufe0e\ufe0f™]")
_HAN = regex.compile(r"\p{Han}")


def words(text: str) -> list[str]:
    """The words of a text, in lower case and without accents. No word spans a space.

    A hashtag gives itself and its parts, a mention its handle, a URL its host, and an e-mail address nothing.
    Scripts that are written without spaces give overlapping pairs of characters.

    >>> words("Café #ColdBrew @Ana_B https://www.example.com/a?b=1 咖啡豆")
    ['cafe', 'coldbrew', 'cold', 'brew', 'ana_b', 'example.com', '咖啡', '啡豆', '咖', '啡', '豆']
    """
    if text.isascii() and text.isalnum():  # most spellings in a vocabulary
        return [text.lower()] if len(text) <= MAX_WORD_LENGTH else []
    if ";" in text:
        text = html.unescape(text)
    plain = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    return [word for piece in _PIECE.finditer(plain) for word in _words_of(piece) if len(word) <= MAX_WORD_LENGTH]


def _words_of(piece: regex.Match[str]) -> Iterator[str]:
    if word := piece["word"]:
        yield fold(word)
    elif host := piece["host"]:
        yield host.lower().rstrip(".") or host
    elif tag := piece["hashtag"]:
        parts = _HUMP.split(tag)
        yield from map(fold, [tag, *parts] if len(parts) > 1 else parts)
    elif run := piece["unspaced"]:
        yield from (run[start : start + 2] for start in range(len(run) - 1))
        yield from _HAN.findall(run) if len(run) > 1 else run  # one Chinese character is often a word
