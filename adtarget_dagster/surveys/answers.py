"""What kind of answer an item is, by its wording: a refusal, a personal matter, a label, or the name of a thing."""

import re
from collections import defaultdict
from collections.abc import Sequence

from adtarget_dagster.language.demographics import ASKS_AGE, ASKS_GENDER
from adtarget_dagster.language.folding import fold, word_pattern
from adtarget_dagster.surveys.responses import SurveyItem

MOST_WORDS = 8

# Ad platforms forbid copy that asserts or implies such things about its reader.
_PERSONAL = word_pattern("""
    race racial ethnic* religio* faith church mosque pray* christian* muslim* jewish hindu* atheis* sexual* gay
    lesbian* lgbt* transgender gender disab* diagnos* disease* illness* disorder* symptom* medical* medicat*
    health_condition* mental anxiety depress* diabet* cancer pregnan* acne weight_loss lose_weight overweight
    allerg* income earn* salary debt* bankrupt* unemploy* employ* occupation job profession* education degree
    marital married divorc* relationship vote* voting politic* party_affiliation union criminal convict* citizen*
    nationality immigra* household region country city state_do live living location your_name concern* suffer*
    condition conditions children kids
    einkommen beruf* wohn* familienstand *abschluss bundesland krank* revenu* métier situation
    habitez diplôme maladie* ingreso* ocupación estado_civil estudios vive* enfermedad* renda escolaridade profissão
    mora reddito inkomen dochód wykształcenie доход* дохід образовани* освіт* религи* реліг* город* місто *年収* *職業*
    *收入* *职业*
""")
NEGATION = word_pattern("""
    no not none never nothing neither nor cannot *n't nein nicht nie kein* non pas jamais aucun* nunca ningun* nada não
    nenhum* mai nessun* nee niet geen нет не ні hayır tidak いいえ 否 不*
""")
_REJECTION = word_pattern("n/a unsure unlikely disagree* dislike* dissatisf* unfavo* unfamiliar unimportant poor bad")
_VAGUE = word_pattern("""
    other others both all_of maybe depends yes neutral agree* sometimes often always rarely usually daily weekly
    monthly yearly once twice very somewhat slightly extremely average true false whenever ja oui sí sim да так はい 是
    sonstige* andere* autre* otro* otra* outro* altro inne другое інше その他 其他 vielleicht manchmal oft selten immer
    täglich wöchentlich monatlich sehr parfois souvent toujours veces siempre vezes sempre иногда часто редко
""")
_CATCH_ALL = word_pattern("other others something_else sonstige* andere* autre* otro* otra* outro* altro inne другое")
_SENTENCE = word_pattern(
    "i i'm i've me my we us our you your it it's is are was were has have had because this that here"
)
_ENGLISH = word_pattern("what which how why who where when you your the is are please gender")
_AMOUNT = re.compile(r"[$€£¥₹]|^\W*\d(?!\d*% off|d\b)|\b(than|under|over|about|around|up to|least|most) \d")
_CODE = re.compile(r"(.*?) ?\b([A-Z]|\d{1,3})$")
_SUBTITLE = re.compile(r"^.+\b(?:Episode|Part|Volume|Chapter|Season) [IVX\d]+:? (?=\w)")
_LEAD_IN = re.compile(r"^(interest(ed)? in|i (really )?(like|love|enjoy)|i'?m interested in) (?!to )", re.IGNORECASE)


def is_english(items: Sequence[SurveyItem]) -> bool:
    groups = {fold(item.question) for item in items}
    return sum(bool(_ENGLISH.search(question)) for question in groups) >= 0.3 * len(groups) or groups == {""}


def is_refusal(item: SurveyItem) -> bool:
    return bool(NEGATION.search(fold(item.answer)) or _REJECTION.search(fold(item.answer)))


def is_personal(item: SurveyItem) -> bool:
    question = fold(item.question).replace("genre", "")  # in English, of music or films
    asks = any(pattern.search(question) for pattern in (_PERSONAL, ASKS_AGE, ASKS_GENDER))
    return bool(item.role or asks or _PERSONAL.search(fold(item.answer)))


def is_catch_all(item: SurveyItem) -> bool:
    return bool(_CATCH_ALL.match(fold(item.answer)))


def is_vague(answer: str) -> bool:
    """Is it a yes or no, an amount or a point on a scale?"""
    text = fold(thing_named(answer) or "other")
    return bool(_VAGUE.search(text) or NEGATION.search(text) or _REJECTION.search(text))


def find_labels(items: Sequence[SurveyItem]) -> set[str]:
    """The answers, rows and grids that only a respondent could tell apart, such as Sample A and Sample B."""
    series: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for text in {text for item in items for text in (item.answer, item.row, item.group)}:
        if (coded := _CODE.match(text)) and (coded[1] or coded[2].isalpha()):
            series[coded[1]][coded[2]] = text
    counted = (codes for codes in series.values() if len(codes) > 1 and any(map(_starts_a_series, codes)))
    return {text for codes in counted for text in codes.values()}


def is_labelled(item: SurveyItem, labels: set[str]) -> bool:
    return not labels.isdisjoint((item.answer, item.row, item.group))


def _starts_a_series(code: str) -> bool:
    return code in ("A", "X", "1") or len(code) == 3  # taste tests use random codes of three digits


def thing_named(text: str) -> str | None:
    """The thing that a text names, without asides, or None if it is a sentence or an amount."""
    text = _LEAD_IN.sub("", " ".join(re.sub(r"\([^()]*\)", " ", text).split()))
    text = _SUBTITLE.sub("", text)
    text = re.split(r"(?<=[^\W\d]{2}) ?/|(?<=\w{4})\. | [-–—] |--|, (?!.*\b(?:and|or)\b)", text)[0].strip(' .,:;!?"')
    amount = _AMOUNT.search(fold(text)) or not re.search(r"[^\W\d]{2}", text)
    return None if amount or len(text.split()) > MOST_WORDS or _SENTENCE.search(_without_numerals(text)) else text


def _without_numerals(text: str) -> str:
    return fold(re.sub(r"(?<=[a-z] )I\b(?! [a-z]|')", "", text))  # "Part I" holds no pronoun
