"""How `adtarget init` tells order files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from adtarget_dagster.customers.fields import MONEY, ORDER_FIELDS, SHOPIFY_HEADER, WHO
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match, Setting

_NAMES = r"orders?|purchases?|transactions?|sales|invoices?|receipts?"
_NOBODY = "it names no customer: export it with their id or e-mail address"


def _orders(head: FileHead) -> Match | None:
    """A log of impressions has users, items and times too, so orders need money, an order id or an apt name."""
    match = head.match(ORDER_FIELDS, named=_NAMES)
    if not match or (head.is_named("conversions?") and "item" not in match.headers):
        return None
    found = match.headers.keys()
    is_export = bool(head.find([SHOPIFY_HEADER, "email (billing)", "billing email"]))
    if not (
        is_export or head.is_named(_NAMES) or (found & {*MONEY, "order_id"} and not head.find(["click", "clicked"]))
    ):
        return None
    if found.isdisjoint(WHO):
        return replace(match, problem=_NOBODY) if is_export or head.is_named(_NAMES) else None
    # With an address in each row, they would otherwise pass for contacts.
    return replace(match, evidence=Evidence.CERTAIN if is_export or "order_id" in found else Evidence.HEADER_AND_NAME)


def _more_settings(paths: Sequence[Path]) -> Iterator[Setting]:
    yield Setting("horizon_days", 30, "how far ahead to forecast: 90 or 365 if customers buy seldom")
    yield Setting(
        comment='To choose people, add [[campaigns]] with a name, and perhaps items = ["an item or category"].'
    )
    yield Setting(comment="For segments and recommendations from these purchases, add an empty section [interests].")


INPUTS = [
    InputKind(
        "orders", "lines", "user_id or email, time, item, amount", _orders, "pattern", more_settings=_more_settings
    )
]
