"""Bringing one list on a platform in line with its export."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import duckdb
from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.barring import barred_leavers
from adtarget_dagster.audiences.configured import audience_of
from adtarget_dagster.audiences.ledger import open_ledger
from adtarget_dagster.audiences.ledger_head import read_head
from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.platforms.client import Client, PlatformError, RemoteList
from adtarget_dagster.sync.journal import PARQUET_OPTIONS, Journal
from adtarget_dagster.sync.record import SyncedList, SyncRecord
from adtarget_dagster.sync.status import ListStatus, State
from adtarget_dagster.warehouse.engine import DuckDBEngine, create_view
from adtarget_dagster.warehouse.sql import Query, query, quote_value

RENEW_AFTER = 0.9  # of the time for which the platform keeps a member
VALUE_TOLERANCE = 0.2  # forecasts move a little every day, which is not worth sending everyone again


@dataclass(frozen=True)
class SyncContext:
    """What the lists of one sync share. `db` has the views `listed` and `held_out`, as of one version."""

    plan: Plan
    version: int
    db: DuckDBPyConnection
    record: SyncRecord
    scratch: Path
    cannot_add: str | None  # why nobody may be added
    progress: Callable[[str], None]

    def is_superseded(self) -> bool:
        return read_head(self.plan.project).version != self.version


class Turnover(NamedTuple):
    """The export beside the members who were last approved."""

    people: int
    approved: int
    staying: int

    @property
    def is_large(self) -> bool:
        return 2 * self.staying < max(self.people, self.approved)


class ListSync:
    """Call `record_approval`, `remove`, `add` and `finish` in turn, or `preview` alone."""

    def __init__(self, context: SyncContext, synced: SyncedList, topic: str | None, *, is_approved: bool) -> None:
        """A list with no topic is no longer wanted, and is emptied."""
        self.synced, self._context, self._topic, self._is_approved = synced, context, topic, is_approved
        self._db, self._engine = context.db, DuckDBEngine(context.db)
        self._journal = Journal(context.db, context.record, synced)
        self.platform = next(each for each in PLATFORMS if each.name == synced.platform)
        self.name = f"{synced.campaign} (adtarget {context.record.tag})"
        self.error: str | None = None
        destination = context.plan.settings.destinations.given.get(synced.platform)
        self.is_configured = destination is not None and destination.account == synced.account
        self._remote: RemoteList | None = None
        self._wanted = context.scratch / f"{uuid4().hex}.parquet"
        self._sent = {True: 0, False: 0}
        self._select()
        self._turnover = self._measure_turnover()

    @property
    def _waits(self) -> bool:
        return bool(self._topic) and self._turnover.is_large and not self._is_approved

    def record_approval(self) -> None:
        """The members are kept apart from what was sent, so that a sync which is cut short needs no new approval."""
        if not self._waits and self._turnover != (unchanged := Turnover(*[self._turnover.people] * 3)):
            self._select()
            file = self._context.record.new_file()
            self._db.execute(f"copy ({query('sync/members').text}) to {quote_value(file)} (format parquet)")
            self.synced.approved, self._turnover = file.name, unchanged
            self._context.record.save()

    def remove(self, client: Client) -> None:
        """Take off those who have left or, while the change waits for approval, those of them who must not stay."""
        if not self.synced.remote_id or not (self._topic or self.synced.batches):
            return
        self._select()
        self._remote = client.find_list(self.synced.remote_id)
        if not self._remote:  # someone deleted it, so a new one needs their approval
            self.synced.remote_id, self.synced.approved, self.synced.files, self.synced.batches = None, None, [], {}
            self.synced.unconfirmed.clear()
            self._turnover = self._measure_turnover()
            return
        if self._remote.blocked:
            raise PlatformError(self._remote.blocked)
        self._journal.poll(client)  # what failed is simply sent again
        leavers = query("sync/to_remove", kept="listed_rows", key="pair")
        if self._waits and self._journal.count(leavers):
            leavers = self._less_those_who_may_stay(leavers)
        self._send(client, leavers, adding=False)

    def add(self, client: Client) -> None:
        context, synced = self._context, self.synced
        if self._waits or (self._topic and context.cannot_add):
            return
        self._select()
        self.record_approval()
        if not self._turnover.people or context.is_superseded():
            return
        if not synced.remote_id:
            context.record.save()  # with the tag, by which a list that is made now can be found after a kill
            self._remote = client.ensure_list(self.name, with_values=synced.with_values)
            synced.remote_id = self._remote.id
        self._stage_wanted()
        self._send(client, query("sync/to_remove", kept="wanted", key="identity"), adding=False)  # corrected names
        if not context.is_superseded():
            self._send(client, self._to_add(), adding=True)

    def finish(self) -> ListStatus:
        synced, version = self.synced, self._context.version
        self._journal.compact()
        status = self.preview()
        if status.state in ("synced", "processing") and synced.remote_id:
            if all(sent < version for sent, _, _ in synced.unconfirmed):
                synced.unconfirmed.append((version, time.time(), synced.last_batch))
            if status.state == "synced":
                synced.synced_at = time.time()
        return status._replace(synced_at=synced.synced_at)

    def take_confirmed(self) -> list[tuple[int, float]]:
        """The versions that the platform has carried out, with their times of sending. It may be at a later one."""
        synced = self.synced
        busy_from = min((number for number, batch in synced.batches.items() if batch.pending), default=inf)
        done = [(version, at) for version, at, last_batch in synced.unconfirmed if last_batch < busy_from]
        del synced.unconfirmed[: len(done)]
        return done

    def preview(self) -> ListStatus:
        synced = self.synced
        self._select()
        self._stage_wanted()
        kept, key = ("listed_rows", "pair") if self._context.cannot_add else ("wanted", "identity")
        to_add, to_remove = map(self._journal.count, (self._to_add(), query("sync/to_remove", kept=kept, key=key)))
        state, note = self._state(to_add + to_remove)
        return ListStatus(
            campaign=synced.campaign,
            platform=self.platform.title,
            account=synced.account,
            topic=self._topic or "no longer wanted",
            state=state,
            people=self._turnover.people,
            added=self._sent[True],
            removed=self._sent[False],
            to_add=to_add,
            to_remove=to_remove,
            rejected=sum(batch.rejected for batch in synced.batches.values()),
            match_rate=((self._remote and self._remote.match_rate) or synced.match_rate) if self._topic else None,
            list_name=self.name if synced.remote_id else None,
            synced_at=synced.synced_at,
            note=note,
        )

    def _state(self, outstanding: int) -> tuple[State, str | None]:
        if self.error and not self.is_configured:
            way_out = (
                f"If you can no longer reach this former account: `adtarget sync --abandon {self.synced.account}`."
            )
            return "failed", f"{self.error} {way_out}"
        if self.error:
            return "failed", self.error
        if outstanding and self._waits:
            is_first = not self._turnover.approved
            return "needs approval", "This is its first sync." if is_first else "Most of the list would change."
        note = self._context.cannot_add if self._topic else None
        if outstanding:
            return "behind", note
        if pending := [batch for batch in self.synced.batches.values() if batch.pending]:
            wait = f"{self.platform.title} has yet to confirm the changes, which can take a day. A later sync will ask."
            risk = None if all(batch.adds for batch in pending) else "Until then, those who left may still see ads."
            return "processing", " ".join(filter(None, (wait, risk, note)))
        return "synced", note

    def _select(self) -> None:
        """Make `listed_rows` this list's export."""
        rows = query("sync/listed_rows", list=self.synced, is_wanted=bool(self._topic))
        create_view(self._db, "listed_rows", rows)

    def _stage_wanted(self) -> None:
        """Make `wanted`: the same rows, with what else is known of each where the tables are current."""
        if not self._wanted.exists():
            has_details = not self._context.cannot_add
            with_values = has_details and self.synced.with_values
            rows = query("sync/wanted", platform=self.platform, has_details=has_details, with_values=with_values)
            self._db.execute(f"copy ({rows.text}) to {quote_value(self._wanted)} ({PARQUET_OPTIONS})")
        self._engine.attach("wanted", [self._wanted], {})

    def _to_add(self) -> Query:
        lifetime = self._remote and self._remote.lifetime
        return query(
            "sync/to_add",
            has_details=not self._context.cannot_add,
            sent_after=time.time() - RENEW_AFTER * lifetime if lifetime else 0.0,
            tolerance=VALUE_TOLERANCE,
        )

    def _send(self, client: Client, rows: Query, *, adding: bool) -> None:
        def after_each(count: int) -> bool:
            self._sent[adding] += count
            done = f"{self._sent[adding]:,} {'added' if adding else 'removed'}"
            self._context.progress(f"{self.synced.campaign} on {client.title}: {done}")
            return not (adding and self._context.is_superseded())  # the rest may include a new opt-out

        before = self._sent[adding]
        self._journal.send(client, rows, adding=adding, after_each=after_each)
        if self._sent[adding] > before and (error := self._journal.poll(client)):
            raise PlatformError(error)

    def _measure_turnover(self) -> Turnover:
        files = [self._context.record.folder / self.synced.approved] if self.synced.approved else []
        self._engine.attach("approved", files, {"member": "UINTEGER"})
        return Turnover(*self._engine.fetch_rows(query("sync/turnover"))[0])

    def _less_those_who_may_stay(self, leavers: Query) -> Query:
        """Only those who can be shown to be eligible and not held out are spared."""
        project, settings = self._context.plan.project, self._context.plan.settings
        with suppress(duckdb.Error), self._db.cursor() as gate:  # apart, since the gate makes many tables
            with open_ledger(project, gate):
                barred_leavers(gate, project, audience_of(settings).minimum_age)
            eligible = query("sync/eligible_pairs", platform=self.platform)
            gate.execute(f"create or replace table eligible_pairs as {eligible.text}")
            return query("sync/must_leave", campaign=self.synced.campaign)
        return leavers
