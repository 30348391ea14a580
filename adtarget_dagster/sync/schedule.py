"""When to sync again."""

import time
from collections.abc import Sequence

from adtarget_dagster.audiences.ledger_head import has_exported, read_head
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.sync.record import SyncRecord, has_sent
from adtarget_dagster.sync.status import LastSync, ListStatus
from adtarget_dagster.warehouse.files import digest_of

POLL_SECONDS = 1800  # as Google advises
RETRY_SECONDS = 300  # doubled by each further failure
MAX_RETRY_SECONDS = 2 * 3600
IDLE_SECONDS = 86_400  # members expire, and lists are flagged or deleted, with no change here


def inputs_digest(plan: Plan) -> str:
    """Names, consent and values can change with the lists' source, and not their version."""
    head = read_head(plan.project)
    return digest_of([head.version, head.source, plan.settings.destinations.model_dump()])


def can_sync(plan: Plan) -> bool:
    """An account that was taken out of the settings still has to be emptied."""
    return bool(plan.settings.destinations.given) or has_sent(plan.project)


def is_due(plan: Plan) -> bool:
    if not can_sync(plan) or not has_exported(plan.project):
        return False
    last = LastSync.load(plan.project)
    return last.inputs_digest != inputs_digest(plan) or time.time() >= last.due_at


def next_sync(last: LastSync, digest: str, lists: Sequence[ListStatus], record: SyncRecord, now: float) -> LastSync:
    failures = last.failures + 1 if any(each.is_unfinished for each in lists) else 0
    batches = [batch for each in record.lists for batch in each.batches.values()]
    waits = [IDLE_SECONDS, *(batch.unsure_until - now for batch in batches if batch.unsure_until > now)]
    # Someone who waits to be removed is in no export, so their opt-out may change none.
    if any(batch.pending for batch in batches) or any(each.to_remove for each in lists):
        waits.append(POLL_SECONDS)
    if failures:
        waits.append(min(RETRY_SECONDS * 2 ** (failures - 1), MAX_RETRY_SECONDS))
    before = {each[:3]: each for each in last.lists}
    # A sync that had nothing to send leaves the last one's counts on show.
    shown = [
        each._replace(added=old.added, removed=old.removed)
        if (old := before.get(each[:3])) and not (each.added or each.removed)
        else each
        for each in lists
    ]
    return LastSync(digest, now + min(waits), failures, tuple(shown))
