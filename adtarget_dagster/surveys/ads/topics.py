"""Which answers an ad can talk about, and in which words.

Most answers make no ad text: "Agree", "Twice a week", "$25,000 to $49,999". Those that name a thing do, and so does a
yes or a high mark, through the thing that was asked about.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from adtarget_dagster.language.demographics import ASKS_AGE, ASKS_GENDER
from adtarget_dagster.language.folding import fold, word_pattern
from adtarget_dagster.surveys.responses import Item

Kind = Literal["interest", "benefit", "offer", "slogan"]

MOST_WORDS = 8

# Ad platforms forbid copy that asserts or implies such things about its reader.
_PERSONAL = word_pattern("""
    race racial ethnic* religio* faith church mosque pray* christian* muslim* jewish hindu* atheis* sexual* gay
    lesbian* lgbt* transgender gender disab* diagnos* disease* illness* disorder* symptom* medical* medicat*
    health_condition* mental anxiety depress* diabet* cancer pregnan* acne weight_loss lose_weight overweight
    allerg* income earn* salary debt* bankrupt* unemploy* employ* occupation job profession* education degree
    marital married divorc* relationship vote* voting politic* party_affiliation union criminal convict* citizen*
    nationality immigra* household region country city state_do live living location your_name concern* suffer*
    condition conditions einkommen beruf* wohn* familienstand *abschluss bundesland krank* revenu* métier situation
    habitez diplôme maladie* ingreso* ocupación estado_civil estudios vive* enfermedad* renda escolaridade profissão
    mora reddito inkomen dochód wykształcenie доход* дохід образовани* освіт* религи* реліг* город* місто *年収* *職業*
    *收入* *职业*
""")
_REFUSAL = word_pattern("""
    no not none never nothing neither nor don't doesn't didn't won't wouldn't can't n/a unsure unlikely disagree*
    dislike* dissatisf* unfavo* unfamiliar unimportant poor bad nein nicht nie kein* non pas jamais aucun* nunca
    ningun* nada não nenhum* mai nessun* nee niet geen нет не ні hayır tidak いいえ 否 不*
""")
_VAGUE = word_pattern("""
    other others both all_of maybe depends yes neutral agree* sometimes often always rarely usually daily weekly
    monthly yearly once twice very somewhat slightly extremely average true false whenever ja oui sí sim да так はい 是
    sonstige* andere* autre* otro* otra* outro* altro inne другое інше その他 其他 vielleicht manchmal oft selten immer
    täglich wöchentlich monatlich sehr parfois souvent toujours veces siempre vezes sempre иногда часто редко
""")
_APPROVAL = word_pattern("""
    yes agree* favorabl* favourabl* like love* enjoy* interested important satisfied good excellent ja oui sí sim да
    так はい 是
""")
_SENTENCE = word_pattern(
    "i i'm i've me my we us our you your it it's is are was were has have had because this that here"
)
_ENGLISH = word_pattern("what which how why who where when you your the is are please gender")

_NOT_A_THING = re.compile(r"^\W*(\w?\d+\W+)?(how|when|where|who)\b|\b(hear|heard|find out|learn) (of|about)\b")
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
_SUBTITLE = re.compile(r"^.+\b(?:Episode|Part|Volume|Chapter|Season) [IVX\d]+:? (?=\w)")
_KIND_OF = re.compile(r"\b(?:type|kind|sort|style)s? of (.+?) ?(?:do you|would you|\bis\b|\bare\b)", re.IGNORECASE)
_LEAD_IN = re.compile(r"^(interest(ed)? in|i (really )?(like|love|enjoy)|i'?m interested in) (?!to )", re.IGNORECASE)
_SLOGAN = re.compile(r"^(made|built|designed|easy|simple|safe|ready|good for)\b|^\w+ \w+ly$|^\w+(able|ful|ive|ient)$")


@dataclass(frozen=True)
class AdTopic:
    phrase: str  # as it is written in the middle of a sentence
    kind: Kind


def is_english(items: Sequence[Item]) -> bool:
    groups = {fold(item.question) for item in items}
    return sum(bool(_ENGLISH.search(question)) for question in groups) >= 0.3 * len(groups) or groups == {""}


def is_refusal(item: Item) -> bool:
    return bool(_REFUSAL.search(fold(item.answer)))


def find_topics(items: Sequence[Item], phrases: Mapping[str, str]) -> dict[str, AdTopic]:
    """The topic of each item that has one, by label. `phrases`, by label or answer, overrules the wording."""
    english = is_english(items)
    groups_using: defaultdict[str, set[str]] = defaultdict(set)
    siblings: defaultdict[str, set[str]] = defaultdict(set)
    for item in items:
        groups_using[item.answer].add(item.question)
        siblings[item.group].add(item.row or item.answer)
    named = {group: _are_names(group, options) for group, options in siblings.items()}
    topics = {}
    for item in items:
        phrase = phrases.get(item.label, phrases.get(item.answer))
        # In any language, an answer that many questions share is a point on a scale.
        if phrase is None and (found := _thing(item, english, on_scale=len(groups_using[item.answer]) > 2)):
            phrase = found if not english or named[item.group] else _mid_sentence(found)
        if phrase:
            topics[item.label] = AdTopic(phrase, _kind(item, phrase) if english else "slogan")
    return topics


def _thing(item: Item, english: bool, *, on_scale: bool) -> str | None:
    question, answer = fold(item.question), fold(item.answer)
    personal = any(pattern.search(question) for pattern in (_PERSONAL, ASKS_AGE, ASKS_GENDER))
    if item.role or personal or _PERSONAL.search(answer) or is_refusal(item):
        return None
    if item.row:
        ranked_first = answer == "1" and bool(_RANKS.search(question))
        return (
            _tidy(item.row) if ranked_first or (_APPROVAL.search(answer) and not _DISLIKES.search(question)) else None
        )
    if english and _APPROVAL.match(answer) and (asked := _ASKED_ABOUT.search(item.question)):
        return _tidy(_NAME_AND_NOUN.sub(r"\1", asked[1]))
    if on_scale or _VAGUE.search(fold(_tidy(item.answer) or "other")):
        return None
    if english and (_NOT_A_THING.search(question) or _DISLIKES.search(question)):
        return None
    if english and "?" in question and not _ABOUT_THE_READER.search(question):
        return None
    thing = _tidy(item.answer)
    if thing and (sort := _KIND_OF.search(item.question)) and (noun := _tidy(sort[1])):
        # "Apple" is a poor answer without its question, "Which type of pie?".
        short = len(thing.split()) <= 2 and len(noun.split()) <= 2 and not fold(noun).endswith("s")
        return (
            f"{thing.capitalize() if thing.istitle() else thing} {noun}"
            if short and fold(noun) not in fold(thing)
            else thing
        )
    return thing


def _tidy(text: str) -> str | None:
    """The thing that a text names, without asides, or None if it is a sentence or an amount."""
    text = _LEAD_IN.sub("", " ".join(re.sub(r"\([^()]*\)", " ", text).split()))
    text = _SUBTITLE.sub("", text)
    text = re.split(r"(?<=[^\W\d]{2}) ?/|(?<=\w{4})\. | [-–—] |--|, (?!.*\b(?:and|or)\b)", text)[0].strip(' .,:;!?"')
    amount = re.search(r"^\W*\d(?!\d*% off|d\b)", fold(text)) or not re.search(r"[^\W\d]{2}", text)
    return None if amount or len(text.split()) > MOST_WORDS or _SENTENCE.search(_without_numerals(text)) else text


def _without_numerals(text: str) -> str:
    return fold(re.sub(r"(?<=[a-z] )I\b(?! [a-z]|')", "", text))  # "Part I" holds no pronoun


def _are_names(question: str, options: set[str]) -> bool:
    """Do a question's options keep their capitals? Those of several words show it, as "Han Solo" does for "Yoda"."""
    longer = [option.split() for option in options if len(option.split()) > 1]
    titled = sum(words[-1][0].isupper() for words in longer)
    return titled > 0.7 * len(longer) if len(longer) > 2 else bool(_NAMES.search(fold(question)))


def _mid_sentence(phrase: str) -> str:
    first, *rest = phrase.split()
    if any(map(str.isupper, first[1:])) or (rest and rest[-1][0].isupper()):
        return phrase  # "DIY", "Internet of Things"
    return phrase[0].lower() + phrase[1:]


def _kind(item: Item, phrase: str) -> Kind:
    question = fold(item.question)
    if _OFFER.search(question) or re.search(r"^(a )?free |% off", fold(phrase)):
        return "offer"
    if _BENEFIT.search(question) or re.search("agree|important|satisfied", fold(item.answer)):
        return "slogan" if _SLOGAN.search(fold(phrase)) else "benefit"
    return "interest"
