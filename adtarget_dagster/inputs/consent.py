"""What the cells of consent, opt-out and status columns say. The word lists are model-written."""

import re
from typing import Literal

from adtarget_dagster.inputs.casts import NO, YES
from adtarget_dagster.inputs.numbers import BLANKS
from adtarget_dagster.language.folding import fold

Answer = Literal["blank", "yes", "no", "subscribed", "not_subscribed", "refused", "date", "unknown"]
SUBSCRIPTION_ANSWERS: tuple[Answer, ...] = ("subscribed", "not_subscribed", "refused")

_PHRASES = (
    r"un.?subscribed|opted.?out|do.?not.?(contact|e?.?mail|sell|share|market|call|target|track|solicit)"
    r"|don.?t (contact|e?.?mail|sell|share|market)|consent.?(withdrawn|revoked|denied)|spam.?(complaint|report)"
    r"|abgemeldet|d[eé]sabonn[eé]|d[eé]sinscrit|desuscrit[oa]|dad[oa] de baja|uitgeschreven|disiscritt[oa]"
)
_WORDS = (
    r"un.?subscribe|unsub|opt.?out|cleaned|(hard.?)?bounced|(user.|manually.)?suppressed|complained|black.?listed"
    r"|block.?listed|dnc|no.?marketing|no.?ads|no.?consent|deceased|redacted"
)
_NOT_SUBSCRIBED = r"(non|not|never).?subscribed|non.?marketing contact|not.?opted.?in"
REFUSAL = (
    rf"(?i)(^|[^a-z])({_PHRASES})"
    rf"""|(^|[,;|:\["'])\s*({_WORDS}|{_NOT_SUBSCRIBED})\s*($|[,;|\]"'])"""
)
"""Finds a refusal in any column: a telling phrase anywhere, or a single word as a cell or as one of its tags."""

_ANSWERS: dict[Answer, str] = {
    "blank": "|".join(map(re.escape, (*BLANKS, "[]", "{}"))) + r"|0000 00 00.*|0001 01 01.*|not set",
    "yes": "|".join(re.escape(fold(word)) for word in YES)
    + "|x|✓|✔|on|ok|checked|j|sim|tak|да|evet|granted|given|agreed?|accepted|allowed|consented|confirmed|active"
    + "|enabled|subscriber|valid|verified|i agree.*|i consent.*|yes,? .*",
    "no": "|".join(re.escape(fold(word)) for word in NO)
    + "|off|unchecked|nee|nej|nei|nie|nao|нет|not (suppressed|unsubscribed|opted out)",
    "subscribed": r"subscribed|(single |double |confirmed )?opt(ed)? ?in|marketing contact|angemeldet"
    r"|abonniert|abonne|inscrit|suscrit[oa]|iscritt[oa]",
    "not_subscribed": rf"{_NOT_SUBSCRIBED}|pending|unconfirmed|transactional|archived|not given|inactive|invalid",
    "date": r"\d{4} \d\d \d\d.*|\d\d?[/. ]\d\d?[/. ]\d{2,4}\b.*",
}
_PATTERNS = {answer: re.compile(pattern) for answer, pattern in _ANSWERS.items()}
_REFUSAL = re.compile(REFUSAL)
_WITHDRAWN = re.compile(r"denied|declined|refused|rejected|revoked|withdrawn|objected|stop")
# Klaviyo's consent property lists the channels that were agreed to.
_CHANNELS = re.compile(r"\W*((email|sms|web|mobile|directmail)\W*)+")


def answer_of(cell: str) -> Answer:
    folded = fold(cell).strip()
    text = re.sub(r"(?<=\w)[_-](?=\w)", " ", folded)
    if answer := next((answer for answer, pattern in _PATTERNS.items() if pattern.fullmatch(text)), None):
        return answer
    if refuses(cell) or _WITHDRAWN.fullmatch(text):
        return "refused"
    return "yes" if _CHANNELS.fullmatch(text) else "unknown"


def agrees(cell: str) -> bool:
    """Whether a cell says yes under a header that asks for consent. Some tools write the day on which it was given."""
    return answer_of(cell) in ("yes", "subscribed", "date")


def refuses(cell: str) -> bool:
    """Whether a cell says no whatever its header, as `unsubscribed` and `vip, do-not-contact` do."""
    return bool(_REFUSAL.search(cell))
