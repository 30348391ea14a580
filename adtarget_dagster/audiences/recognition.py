"""How `adtarget init` tells contacts, opt-outs, identities and conversions."""

import re
from contextlib import suppress

from adtarget_dagster.audiences.fields import CONTACTS, CONVERSIONS, IDENTITIES, OPT_OUTS
from adtarget_dagster.audiences.roles import refuses_throughout
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.headers import mentions, words
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match

_OPT_OUT_NAMES = (
    r"opt ?outs?|opted out|suppress\w*|unsub\w*|non ?subscribed|cleaned members"
    r"|do not \w+|dnc|block ?list|black ?list|exclu(de[ds]?|sions?)|bounce[sd]?|complaints?"
    r"|abmeld\w+|abgemeldet\w*|sperrliste|robinson\w*|bajas?|d[eé]sabonn\w+|d[eé]sinscri\w+|afmeld\w+|disiscri\w+"
    r"|(werbe)?widerspr\w+|avregistr\w+|descadastr\w+"
)
_ORDER_HEADERS = ("order_id", "order_number", "order_date", "lineitem_name", "invoice", "invoice_no")
_CONTACT_NAMES = "contacts?|customers?|crm|subscribed|subscribers|audience|members|kunden|kontakte|client[ei]?s?"
_PLAIN_NAME = re.compile(rf"(({_CONTACT_NAMES}|all|my|e ?mails?|list|export|\d+)( |$))+")
_DOUBTFUL_NAMES = r"remov\w+|deleted|erased|blocked|banned|cleaned|invalid|spam"
_DETAILS = ("email", "phone", "mobile")
_IN_DOUBT = "it may list contacts or opt-outs: name it in `contacts` or `suppress` under [audience]"
_WARNING = "IF THESE ARE OPT-OUTS, head a column user_id, email or phone and name the file in `suppress`"


def _contacts(head: FileHead) -> Match | None:
    """Orders have addresses too, but say nothing of age or consent, and so must not pass for contacts."""
    if head.find(_ORDER_HEADERS):
        return None
    match = head.match(CONTACTS, named=_CONTACT_NAMES, any_of=_DETAILS)
    cells = [cell for name in _DETAILS if match for cell in head.columns.get(match.headers.get(name, ""), ()) if cell]
    if cells and not any(re.search(r"[@\d]", cell) for cell in cells):  # Microsoft Forms writes "anonymous"
        return None
    return Match(Evidence.SHAPE, problem=_IN_DOUBT) if match and _may_be_opt_outs(head, match) else match


def _may_be_opt_outs(head: FileHead, match: Match) -> bool:
    """No list of words knows every name for opt-outs, so bare addresses are contacts only under a name like that."""
    name = words(head.path.name.partition(".")[0])
    is_bare = "user_id" not in match.headers and len(head.columns) < 4
    if is_bare and not (head.is_named(_CONTACT_NAMES) and _PLAIN_NAME.fullmatch(name)):
        return True
    return head.is_named(_DOUBTFUL_NAMES) or any(refuses_throughout(*column) for column in head.columns.items())


def _opt_outs(head: FileHead) -> Match | None:
    """The name settles it: taken for contacts, these people would be advertised to."""
    if not head.is_named(_OPT_OUT_NAMES):
        # A folder such as "excluded" may hold anything.
        is_in_their_folder = mentions(head.folders, _OPT_OUT_NAMES) and _contacts(head)
        return Match(Evidence.CERTAIN, problem=_IN_DOUBT) if is_in_their_folder else None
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
