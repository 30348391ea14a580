"""How `adtarget init` tells contacts, opt-outs, identities and conversions."""

from adtarget_dagster.audiences.fields import CONTACTS, CONVERSIONS, IDENTITIES, OPT_OUTS
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match

_OPT_OUT_NAMES = (
    r"opt ?outs?|opted out|suppress\w*|unsub\w*|non ?subscribed|cleaned members"
    r"|do not \w+|dnc|block ?list|black ?list|exclu\w+"
)
_ORDER_HEADERS = ("order_id", "order_number", "order_date", "lineitem_name", "invoice", "invoice_no")
_WARNING = "IF THESE ARE OPT-OUTS, head a column user_id, email or phone and name the file in `suppress`"


def _contacts(head: FileHead) -> Match | None:
    """Orders have addresses too, but say nothing of age or consent, and so must not pass for contacts."""
    if head.find(_ORDER_HEADERS):
        return None
    return head.match(
        CONTACTS,
        named="contacts?|customers?|crm|subscribed|subscribers|audience|members",
        any_of=("email", "phone", "mobile"),
    )


def _opt_outs(head: FileHead) -> Match | None:
    """The name settles it: taken for contacts, these people would be advertised to."""
    if not head.is_named(_OPT_OUT_NAMES):
        return None
    return Match(Evidence.CERTAIN, problem="" if head.match(OPT_OUTS) else _WARNING)


def _conversions(head: FileHead) -> Match | None:
    names = "conversions?"
    return head.match(CONVERSIONS, named=names, any_of=("user_id", "email")) if head.is_named(names) else None


INPUTS = [
    InputKind("audience", "contacts", "user_id or email, phone", _contacts),
    InputKind("audience", "suppress", "opt-outs", _opt_outs, files="list"),
    InputKind("audience", "identities", "user_id, alias", lambda head: head.match(IDENTITIES, named="identities")),
    InputKind("audience", "conversions", "who bought", _conversions),
]
