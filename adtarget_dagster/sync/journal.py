"""The rows that were sent to one list, each with its batch, and what is therefore still to send.

A row counts as on the list from the moment that its batch is on record, and as off it only once the platform has
confirmed a later removal. So a kill or a lost reply can cause a repeat, but never a missed removal.
"""

import gc
import time
from collections.abc import Callable
from dataclasses import asdict
from math import ceil

from duckdb import DuckDBPyConnection

from adtarget_dagster.platforms.client import Client, Member, PlatformError, Receipt
from adtarget_dagster.sync.record import Batch, SyncedList, SyncRecord
from adtarget_dagster.warehouse.engine import DuckDBEngine, conform, create_view, fetch_value, stage_rows
from adtarget_dagster.warehouse.sql import Query, query, quote_value

MAX_PROCESSING_SECONDS = 2 * 86_400  # Google says one day
# Small row groups let a batch be read alone, and hashes do not compress.
PARQUET_OPTIONS = "format parquet, row_group_size 20480, compression uncompressed"

_MEMBER = {
    **dict.fromkeys(("email", "phone", "first_name", "last_name"), "BLOB"),
    **{"postcode": "VARCHAR", "country": "VARCHAR", "value": "DOUBLE", "consent": "BOOLEAN", "token": "BIGINT"},
}
_ENTRY = _MEMBER | {"batch": "INTEGER"}
_BATCH = {
    **{"batch": "INTEGER", "adds": "BOOLEAN", "sent_at": "DOUBLE", "may_follow": "INTEGER"},
    **{"ok": "BOOLEAN", "pending": "VARCHAR", "unsure_until": "DOUBLE"},
}


class Journal:
    """It shows itself in `db` as the view `entries`."""

    def __init__(self, db: DuckDBPyConnection, record: SyncRecord, synced: SyncedList) -> None:
        self._db, self._engine, self._record, self._list = db, DuckDBEngine(db), record, synced

    def attach(self) -> None:
        self._engine.attach("sent_rows", [self._record.folder / name for name in self._list.files], _ENTRY)
        batches = [asdict(batch) | {"batch": number} for number, batch in self._list.batches.items()]
        stage_rows(self._engine.db, "batches", batches, _BATCH)
        create_view(self._db, "entries", query("sync/entries"))

    def count(self, rows: Query) -> int:
        self.attach()
        return fetch_value(self._db, f"select count(*) from ({rows.text})")

    def send(self, client: Client, rows: Query, *, adding: bool, after_each: Callable[[int], bool]) -> None:
        """Send the rows in batches. `after_each` hears how many were sent, and says whether to go on."""
        synced, first, size = self._list, self._list.last_batch + 1, client.batch_size
        assert synced.remote_id
        self.attach()
        batch = f"{first} + (row_number() over () - 1) // {size}"
        numbered = f"select *, {batch} as batch from ({conform(rows, _MEMBER).text})"
        name, count = self._write(Query(rows.name, numbered))
        if not count:
            (self._record.folder / name).unlink()
            return
        synced.files.append(name)
        synced.last_batch += ceil(count / size)
        self._engine.attach("outgoing", [self._record.folder / name], _ENTRY)
        for number in range(first, synced.last_batch + 1):
            members = list(map(Member._make, self._engine.fetch_rows(query("sync/batch", batch=number))))
            self._send_batch(client, synced.remote_id, number, members, adding)
            gc.collect(1)  # httpx leaves each request, with its megabytes of rows, in a reference cycle
            if not after_each(len(members)):
                return

    def poll(self, client: Client) -> str | None:
        """Learn what became of the pending batches, and return the error of one that failed."""
        now, error, is_busy = time.time(), None, False
        for batch in self._list.batches.values():
            if 0 < batch.unsure_until < now:
                batch.unsure_until, batch.may_follow = 0, self._list.last_batch
            if batch.pending and not is_busy:  # the later ones are unlikely to be done, and calls are rationed
                receipt = client.status(batch.pending)
                if receipt.pending and now - batch.sent_at > MAX_PROCESSING_SECONDS:
                    receipt = Receipt(error=f"{client.title} never said what became of a request.")
                if not (is_busy := bool(receipt.pending)):
                    self._note(batch, receipt)
                    batch.may_follow, error = self._list.last_batch, error or receipt.error
        if error:
            self._list.unconfirmed.clear()
        self._record.save()
        return error

    def compact(self) -> None:
        """Drop the entries that no longer matter, so that nothing is kept of someone who has been removed."""
        synced, kept = self._list, query("sync/kept_entries")
        if synced.files and (len(synced.files) > 1 or self.count(kept) < self.count(Query("all", "from sent_rows"))):
            self.attach()
            synced.files = [self._write(kept)[0]]
            self.attach()
            used = {number for (number,) in self._db.execute("select distinct batch from sent_rows").fetchall()}
            synced.batches = {number: batch for number, batch in synced.batches.items() if number in used}
            self._record.save()

    def _send_batch(self, client: Client, list_id: str, number: int, members: list[Member], adding: bool) -> None:
        now, lost = time.time(), client.lost_replies
        batch = Batch(adding, now, number, unsure_until=now + client.reorders_for if client.reorders_for else 0)
        self._list.batches[number] = batch
        self._record.save()
        try:
            receipt = client.send(list_id, members, adding=adding, with_values=self._list.with_values)
        except PlatformError:
            if client.lost_replies == lost:
                batch.unsure_until = 0
            raise
        if client.lost_replies == lost:
            batch.unsure_until = 0
        self._note(batch, receipt)
        self._record.save()
        if receipt.error:
            raise PlatformError(receipt.error)

    def _note(self, batch: Batch, receipt: Receipt) -> None:
        batch.pending, batch.rejected = receipt.pending, receipt.rejected
        batch.ok = not (receipt.pending or receipt.error)
        self._list.match_rate = receipt.match_rate or self._list.match_rate

    def _write(self, rows: Query) -> tuple[str, int]:
        file = self._record.new_file()
        [(count,)] = self._db.execute(
            f"copy ({conform(rows, _ENTRY).text}) to {quote_value(file)} ({PARQUET_OPTIONS})"
        ).fetchall()
        return file.name, count
