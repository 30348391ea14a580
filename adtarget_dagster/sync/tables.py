"""What the last sync did, for the warehouse, the UI and the report."""

from collections import Counter
from datetime import UTC, datetime

from adtarget_dagster.build import Build, Check, Column, Outcome, declared_in, table
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.sync.status import LastSync, ListStatus, State

NOT_SYNCED: dict[State, str] = {
    "failed": "Failed",
    "behind": "Behind",
    "needs approval": "Waiting for approval",
    "processing": "Sent, but not yet confirmed",
}


@table(
    when=lambda s: s.destinations.given,
    state=lambda project: LastSync.load(project).lists,
    columns=[
        Column("campaign", "VARCHAR", "The campaign, or its exclusion list."),
        Column("platform", "VARCHAR", "Meta or Google."),
        Column("account", "VARCHAR", "The ad account."),
        Column("list_name", "VARCHAR", "Its name on the platform."),
        Column("topic", "VARCHAR", "Whom it holds."),
        Column("state", "VARCHAR", "synced, processing, needs approval, behind or failed."),
        Column("synced_at", "TIMESTAMP", "When it was last found to equal the export, in UTC."),
        Column("people", "BIGINT", "The people in the export."),
        Column("added", "BIGINT", "The additions sent by the last sync that sent any row."),
        Column("removed", "BIGINT", "The removals that it sent."),
        Column("to_add", "BIGINT", "The rows still to add."),
        Column("to_remove", "BIGINT", "The rows still to remove."),
        Column("rejected", "BIGINT", "The rows that the platform refused for good, such as for lack of consent."),
        Column("match_rate", "VARCHAR", "The share that the platform recognised. Meta gives none."),
        Column("note", "VARCHAR", "The failure, or why it waits."),
    ],
    checks={"lists_synced": "No list has failed, fallen behind or waits for approval."},
    headline=True,
)
def sync_status(build: Build) -> Outcome:
    """Each list on Meta and Google, as the last sync left it."""
    lists = LastSync.load(build.project).lists
    build.store_rows(each._asdict() | {"synced_at": _time(each.synced_at)} for each in lists)
    problems = " ".join(describe(each) for each in lists if each.state not in ("synced", "processing"))
    states = Counter(each.state for each in lists)
    counts = [f"Lists in sync: {states['synced']} of {len(lists)}."]
    counts += [f"{words}: {states[state]}." for state, words in NOT_SYNCED.items() if states[state]]
    return Outcome(
        summary=" ".join(counts) if lists else "No list is synced yet: run `adtarget sync`.",
        checks=[Check("lists_synced", not problems, problems)],
    )


def describe(status: ListStatus) -> str:
    is_confirmed = status.state == "synced"
    counts = {
        "added" if is_confirmed else "sent to be added": status.added,
        "removed" if is_confirmed else "sent to be removed": status.removed,
        "to add": status.to_add,
        "to remove": status.to_remove,
        "rejected": status.rejected,
    }
    facts = [counted(status.people, "person", "people")]
    facts += [f"{counted(count, 'row')} {what}" for what, count in counts.items() if count]
    facts += [f"match rate {status.match_rate}"] if status.match_rate else []
    said = (
        f"{status.campaign} ({status.topic}) on {status.platform} {status.account}: {status.state}; {', '.join(facts)}."
    )
    return f"{said} {status.note}" if status.note else said


def _time(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S") if seconds else None


TABLES = declared_in(__name__)
