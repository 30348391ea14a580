"""Which answers an ad can talk about, and in which words.

Most answers make no ad text: "Agree", "Twice a week", "$25,000 to $49,999". Those that name a thing do, and so does a
yes or a high mark, through the thing that was asked about.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from adtarget_dagster.language.folding import fold, word_pattern
from adtarget_dagster.language.stopwords import ENGLISH_STOP_WORDS
from adtarget_dagster.surveys.answers import (
    find_labels,
    is_english,
    is_labelled,
    is_personal,
    is_refusal,
    is_vague,
    thing_named,
)
from adtarget_dagster.surveys.responses import SurveyItem

Kind = Literal["interest", "thing", "benefit", "offer", "slogan", "purchase"]


_APPROVAL = word_pattern("""
    yes agree* favorabl* favourabl* like love* enjoy* interested important satisfied good excellent ja oui sí sim да
    так はい 是
""")
_HEDGE = word_pattern("somewhat slightly fairly moderately a_little a_bit")

_NOT_A_THING = re.compile(
    r"(^|[,.] )\W*(\w?\d+\W+)?(when|where|who(?! is your| are your)|how(?! do you (?!feel|rate|like|find|know)))\b"
    r"|\b(hear|heard|find out|learn) (of|about)\b"
)
_FOND = word_pattern("""
    favo* like love* enjoy* prefer* fan fans interest* hobb* into passion* eat drink* cook* bake brew serve* dish*
    dessert* play read listen* watch* sport* activit* genre*
""")
_ADJECTIVE = re.compile(
    r"(?:.*[ -])?(\w{3,}(ed|ous|ful|able|less|made)|light|dark|medium|strong|weak|mild|bold|bright|sweet|sour|bitter"
    r"|hot|cold|warm|rare|done|soft|hard|firm|thick|thin|small|large|big|long|short|high|low|full|plain|regular|new|old"
    r"|fresh|frozen|dry|rich|smooth|black|white|red|green|blue|brown|modern|classic|casual|formal|online|spicy|salty)$"
)
_ABOUT_THE_READER = word_pattern("you your favo* most typical* usual* best")
_DISLIKES = word_pattern(
    "least worst dislike* hate* avoid* problem* frustrat* annoy* barrier* prevent* stop* not don't improve*"
)
_RANKS = word_pattern("rank* order_of in_order")
_OFFER = word_pattern("offer* promotion* discount* deal deals incentive* perk* reward*")
_BENEFIT = word_pattern(
    "matter* importan* value look_for why reason* factor* priorit* feature* influenc* rate satisf* aspect*"
)
_NAMES = word_pattern(
    "brand* character* compan* store* shop* team* artist* app apps platform* film* movie* show* game*"
)
_ASKED_ABOUT = re.compile(
    r"(?:\bfan of|\binterested in"
    r"|^(?:do|would) you (?:\w+ly )?(?:like|love|enjoy|drink|eat|play|watch)) (?!to )([^?]+)",
    re.IGNORECASE,
)
_NAME_AND_NOUN = re.compile(r"^the ((?:[A-Z]\S* )*[A-Z]\S*)(?: [a-z]+){1,2}$")  # "the Star Trek franchise"
_KIND_OF = re.compile(r"\b(?:type|kind|sort|style)s? of (.+?) ?(?:do you|would you|\b(?:you|is|are)\b)", re.IGNORECASE)
_NATIONAL = re.compile(r"(French|Dutch|Greek|Swiss|Thai|(Engl|Brit|Ir|Span|Turk)ish|\w+(ican|alian|ndian|sian|nese))$")
_CLASS = word_pattern("music food drink dairy meat fruit sport content exercise transport entertainment product pet")
_SLOGAN = re.compile(r"^(made|built|designed|easy|simple|safe|ready|good for)\b|^\w+ \w+ly$|^\w+(able|ful|ive|ient)$")


@dataclass(frozen=True)
class AdTopic:
    phrase: str  # as it is written in the middle of a sentence
    kind: Kind
    needs: tuple[str, ...] = ()  # it means nothing without one of these nouns: "apple" as a kind of "pie"
    is_adjective: bool = False
    wording: str | None = None  # the advertiser's

    def __str__(self) -> str:
        return self.wording or (f"{self.phrase} {self.needs[0]}" if len(self.needs) == 1 else self.phrase)


def find_topics(items: Sequence[SurveyItem], phrases: Mapping[str, str]) -> dict[str, AdTopic]:
    """The topic of each item that has one, by label. `phrases`, by label or answer, overrules the wording."""
    english, labels = is_english(items), find_labels(items)
    groups_using: defaultdict[str, set[str]] = defaultdict(set)
    siblings: defaultdict[str, set[str]] = defaultdict(set)
    for item in items:
        groups_using[item.answer].add(item.question)
        siblings[item.group].add(item.option)
    named = {group: _are_names(group, options) for group, options in siblings.items()}
    described = {group: _are_adjectives(options) for group, options in siblings.items()}
    topics = {}
    for item in items:
        if (phrase := phrases.get(item.label, phrases.get(item.answer))) is not None:
            topic = AdTopic(phrase, _kind(item, phrase) if english else "slogan") if phrase.strip() else None
        # In any language, an answer that many questions share is a point on a scale.
        elif is_labelled(item, labels) or not (
            phrase := _thing(item, english, on_scale=len(groups_using[item.answer]) > 2)
        ):
            topic = None
        elif english:
            topic = _in_english(item, phrase if named[item.group] else _mid_sentence(phrase), described[item.group])
        else:
            topic = AdTopic(phrase, "slogan")
        if topic:
            topics[item.label] = topic
    return topics


def _thing(item: SurveyItem, english: bool, *, on_scale: bool) -> str | None:
    question, answer = fold(item.question), fold(item.answer)
    if is_personal(item) or is_refusal(item):
        return None
    if item.row:
        ranked_first = answer == "1" and bool(_RANKS.search(question))
        approves = _APPROVAL.search(answer) and not (_HEDGE.search(answer) or _DISLIKES.search(question))
        return thing_named(item.row) if ranked_first or approves else None
    if english and _APPROVAL.match(answer) and (asked := _ASKED_ABOUT.search(item.question)):
        return thing_named(_NAME_AND_NOUN.sub(r"\1", asked[1]))
    if on_scale or is_vague(item.answer):
        return None
    if english and (_NOT_A_THING.search(question) or _DISLIKES.search(question)):
        return None
    if english and "?" in question and not _ABOUT_THE_READER.search(question):
        return None
    return thing_named(item.answer)


def _in_english(item: SurveyItem, phrase: str, among_adjectives: bool) -> AdTopic | None:
    """The topic, with the noun that its question lends it: "Apple" says little without "Which type of pie?"."""
    kind, words = _kind(item, phrase), fold(phrase).split()
    if kind not in ("interest", "thing"):
        return AdTopic(phrase, kind)
    adjective = bool(_ADJECTIVE.match(phrase)) or (among_adjectives and len(words) == 1)
    sort = _KIND_OF.search(item.question)
    noun = fold(thing_named(sort[1]) or "") if sort and not item.row else ""
    if noun and len(noun.split()) <= 2 and noun not in fold(phrase) and (adjective or not _stands_alone(phrase, noun)):
        return AdTopic(phrase.lower() if phrase.istitle() else phrase, kind, (noun,), adjective)
    if not adjective:
        return AdTopic(phrase, kind)
    asked = re.findall(r"[a-z]{3,}", fold(item.group))
    nouns = tuple(word for word in asked if word not in ENGLISH_STOP_WORDS and not _FOND.match(word))
    return AdTopic(phrase.lower(), kind, nouns, is_adjective=True) if len(nouns) > 1 else None


def _stands_alone(phrase: str, noun: str) -> bool:
    """Whole milk is a kind of dairy, and jazz of music, but neither needs that word."""
    return noun.endswith(("s", "ing")) or bool(_CLASS.match(noun)) or len(phrase.split()) > 2


def _are_adjectives(options: set[str]) -> bool:
    things = [fold(text) for option in options if (text := thing_named(option))]
    return sum(bool(_ADJECTIVE.match(text)) for text in things) >= max(0.3 * len(things), 2)


def _are_names(question: str, options: set[str]) -> bool:
    """Do a question's options keep their capitals? Those of several words show it, as "Han Solo" does for "Yoda"."""
    longer = [option.split() for option in options if len(option.split()) > 1]
    titled = sum(words[-1][0].isupper() for words in longer)
    return titled > 0.7 * len(longer) if len(longer) > 2 else bool(_NAMES.search(fold(question)))


def _mid_sentence(phrase: str) -> str:
    first, *rest = phrase.split()
    if any(map(str.isupper, first[1:])) or _NATIONAL.match(first) or (rest and rest[-1][0].isupper()):
        return phrase  # "DIY", "Internet of Things"
    return phrase[0].lower() + phrase[1:]


def _kind(item: SurveyItem, phrase: str) -> Kind:
    question = fold(item.question)
    if _OFFER.search(question) or re.search(r"^(a )?free |% off", fold(phrase)):
        return "offer"
    if _BENEFIT.search(question) or re.search("agree|important|satisfied", fold(item.answer)):
        return "slogan" if _SLOGAN.search(fold(phrase)) else "benefit"
    return "interest" if _FOND.search(question) else "thing"
