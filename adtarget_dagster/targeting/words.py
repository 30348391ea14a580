"""Text as people write it, cut into comparable words."""

import html
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache

import regex
from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from adtarget_dagster.language.folding import fold

MAX_WORD_LENGTH = 64  # anything longer is a token or a hash
LEAST_FILLER = 0.05  # of the words in prose; lists of keywords have less, and no language
LEAST_FILLER_WORDS = 2  # one alone may be chance: "war" is filler in German
# The English list of `stop-words` holds telling words too, such as "home".
_ENGLISH_FILLER = """
    a about above after again against all also am among an and another any anyone are as at be because been before being
    below between both but by can could d did do does doing don down during each either even ever every everyone few for
    from further get gets got had has have having he her here hers him his how however i if in into is isn it its itself
    just let ll m many may me might more most much must my no nor not now of off on once one only onto or other others
    our ours out over own per re s same shall she should since so some someone still such t than that the their theirs
    them then there these they this those though through to too under until up upon us ve very via was we were what when
    where whether which while who whom whose why will with within without would yet you your yours
"""
ENGLISH_FILLER = frozenset(_ENGLISH_FILLER.split())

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


def filler(uses: Mapping[str, int]) -> set[str]:
    """The stop words of the language that explains most of these words' uses, unless that is English."""
    lists = _stop_words()
    covered = {language: sum(uses[word] for word in uses.keys() & listed) for language, listed in lists.items()}
    language = max(sorted(covered), key=covered.__getitem__)
    is_clear = covered[language] > max(covered["english"], LEAST_FILLER * sum(uses.values()))
    return lists[language] if is_clear and len(uses.keys() & lists[language]) >= LEAST_FILLER_WORDS else set()


@cache
def _stop_words() -> dict[str, set[str]]:
    return {language: set(fold("\n".join(get_stop_words(language))).split("\n")) for language in AVAILABLE_LANGUAGES}
