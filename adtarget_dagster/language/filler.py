"""Words that say nothing of a text's subject, such as "the" and "für"."""

from collections.abc import Mapping
from functools import cache

from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from adtarget_dagster.language.folding import fold

LEAST_FILLER = 0.05  # of the words in prose; lists of keywords have less, and no language
LEAST_FILLER_WORDS = 2  # one alone may be chance: "war" is filler in German
LEAST_FILLER_WORDS_BESIDE_ENGLISH = 20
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


def filler(uses: Mapping[str, int]) -> set[str]:
    """The stop words of the language that explains most of these words' uses, unless that is English.

    Where English is mixed with another language, as profiles often are, that language's are given.
    """
    lists = _stop_words()
    foreign = {word: count for word, count in uses.items() if word not in lists["english"]}
    return _filler_of(uses, LEAST_FILLER_WORDS) or _filler_of(foreign, LEAST_FILLER_WORDS_BESIDE_ENGLISH)


def _filler_of(uses: Mapping[str, int], least_words: int) -> set[str]:
    lists = _stop_words()
    covered = {language: sum(uses[word] for word in uses.keys() & listed) for language, listed in lists.items()}
    language = max(sorted(covered), key=covered.__getitem__)
    is_clear = covered[language] > max(covered["english"], LEAST_FILLER * sum(uses.values()))
    return lists[language] if is_clear and len(uses.keys() & lists[language]) >= least_words else set()


@cache
def _stop_words() -> dict[str, set[str]]:
    return {language: set(fold("\n".join(get_stop_words(language))).split("\n")) for language in AVAILABLE_LANGUAGES}
