"""How `adtarget init` tells contacts, opt-outs, identities and conversions."""

import re
from contextlib import suppress

from adtarget_dagster.audiences.fields import CONTACTS, CONVERSIONS, IDENTITIES, OPT_OUTS
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match

_OPT_OUT_NAMES = (
    r"opt ?outs?|opted out|suppress\w*|unsub\w*|non ?subscribed|cleaned members"
    r"|do not \w+|dnc|block ?list|black ?list|exclu\w+|bounce[sd]?|complaints?"
    r"|abmeld\w+|abgemeldet\w*|sperrliste|robinson\w*|bajas?|d[eé]sabonn\w+|d[eé]sinscri\w+|afmeld\w+|disiscri\w+"
)
_ORDER_HEADERS = ("order_id", "order_number", "order_date", "lineitem_name", "invoice", "invoice_no")
_CONTACT_NAMES = "contacts?|customers?|crm|subscribed|subscribers|audience|members|kunden|kontakte|client[ei]?s?"
_DETAILS = ("email", "phone", "mobile")
_BARE_LIST = "it may list contacts or opt-outs: name it in `contacts` or `suppress` under [audience]"
_WARNING = "IF THESE ARE OPT-OUTS, head a column user_id, email or phone and name the file in `suppress`"


def _contacts(head: FileHead) -> Match | None:
    """Orders have addresses too, but say nothing of age or consent, and so must not pass for contacts."""
    if head.find(_ORDER_HEADERS):
        return None
    match = head.match(CONTACTS, named=_CONTACT_NAMES, any_of=_DETAILS)
    cells = [cell for name in _DETAILS if match for cell in head.columns.get(match.headers.get(name, ""), ()) if cell]
    if cells and not any(re.search(r"[@\d]", cell) for cell in cells):  # Microsoft Forms writes "anonymous"
        return None
    if match and match.evidence == Evidence.HEADER and "user_id" not in match.headers and len(head.columns) < 4:
        return Match(Evidence.SHAPE, problem=_BARE_LIST)
    return match


def _opt_outs(head: FileHead) -> Match | None:
    """The name settles it: taken for contacts, these people would be advertised to."""
    if not head.is_named(_OPT_OUT_NAMES):
        return None
    with suppress(UserError):
        if head.match(OPT_OUTS):
            return Match(Evidence.CERTAIN)
    return Match(Evidence.CERTAIN, problem=_WARNING)


def _conversions(head: FileHead) -> Match | None:
    names = "conversions?"
    return head.match(CONVERSIONS, named=names, any_of=("user_id", "email")) if head.is_named(names) else None


INPUTS = [
    InputKind("audience", "contacts", "user_id or email, phone", _contacts),
    InputKind("audience", "suppress", "opt-outs", _opt_outs, files="list"),
    InputKind("audience", "identities", "user_id, alias", lambda head: head.match(IDENTITIES, named="identities")),
    InputKind("audience", "conversions", "who bought", _conversions),
]
