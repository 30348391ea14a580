"""Words that say nothing of a text's subject, such as "the" and "für"."""

from collections.abc import Mapping
from functools import cache

from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from adtarget_dagster.language.folding import fold

MIN_SHARE = 0.05  # of the words in prose; lists of keywords have less, and no language
MIN_DISTINCT = 2  # one alone may be chance: "war" is a stop word in German
MIN_DISTINCT_BESIDE_ENGLISH = 20
# The English list of `stop-words` holds telling words too, such as "home".
_ENGLISH = """
    a about above after again against all also am among an and another any anyone are as at be because been before being
    below between both but by can could d did do does doing don down during each either even ever every everyone few for
    from further get gets got had has have having he her here hers him his how however i if in into is isn it its itself
    just let ll m many may me might more most much must my no nor not now of off on once one only onto or other others
    our ours out over own per re s same shall she should since so some someone still such t than that the their theirs
    them then there these they this those though through to too under until up upon us ve very via was we were what when
    where whether which while who whom whose why will with within without would yet you your yours
"""
ENGLISH_STOP_WORDS = frozenset(_ENGLISH.split())


def foreign_stop_words(uses: Mapping[str, int]) -> set[str]:
    """The stop words of the language that explains most of these words' uses, unless that is English.

    Where English is mixed with another language, as profiles often are, that language's are given.
    """
    lists = _stop_words()
    foreign = {word: count for word, count in uses.items() if word not in lists["english"]}
    return _of_best_language(uses, MIN_DISTINCT) or _of_best_language(foreign, MIN_DISTINCT_BESIDE_ENGLISH)


def _of_best_language(uses: Mapping[str, int], min_distinct: int) -> set[str]:
    lists = _stop_words()
    covered = {language: sum(uses[word] for word in uses.keys() & listed) for language, listed in lists.items()}
    language = max(sorted(covered), key=covered.__getitem__)
    is_clear = covered[language] > max(covered["english"], MIN_SHARE * sum(uses.values()))
    return lists[language] if is_clear and len(uses.keys() & lists[language]) >= min_distinct else set()


@cache
def _stop_words() -> dict[str, set[str]]:
    return {language: set(fold("\n".join(get_stop_words(language))).split("\n")) for language in AVAILABLE_LANGUAGES}
