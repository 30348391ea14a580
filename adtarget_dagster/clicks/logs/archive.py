"""The days that are kept when their files are rotated away. Only `adtarget drop-archive` removes one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import duckdb

from adtarget_dagster.build.fingerprint import digest_of
from adtarget_dagster.clicks.logs.cache import IngestCache
from adtarget_dagster.clicks.logs.index import IndexEntry
from adtarget_dagster.clicks.logs.overlaps import RowMatcher, shared_columns
from adtarget_dagster.warehouse.durable import StateLost


def rotated_away(cache: IngestCache, before: Sequence[IndexEntry], present: Sequence[IndexEntry]) -> list[IndexEntry]:
    """What the files now present no longer hold of the entries `before`."""
    digests, shards = {each.file_digest for each in present}, {each.original for each in present}
    known = {(each.file, each.file_digest) for each in before}
    new_versions = {(each.file, each.day): each for each in present if (each.file, each.file_digest) not in known}
    kept: dict[str, IndexEntry] = {}
    for entry in before:
        if entry.file_digest not in digests and entry.original not in shards:
            new = new_versions.get((entry.file, entry.day))
            if rest := _not_corrected(cache, entry, new) if new else entry:
                kept.setdefault(rest.original, rest)
    return list(kept.values())


def _not_corrected(cache: IngestCache, old: IndexEntry, new: IndexEntry) -> IndexEntry | None:
    """The rows of a file's old version that the new one does not replace.

    A correction may change any cell but the time, so rows are paired by that alone. A row goes only where another
    takes its place, and so a rolling file that keeps a part of the day, or one late row, loses nothing.
    """
    matcher = RowMatcher(cache.db, shared_columns(cache.layout, [old, new]), match_on="shown_at")
    with requiring_intact(cache, old):
        matcher.compare(cache.open(new))
        matcher.keep()
        matcher.compare(cache.open(old))
    if not matcher.is_replaced():
        return old
    if not matcher.remove_repeats():
        return None
    name = f"{old.day}-{digest_of([old.original, new.original])[:24]}.parquet"
    rest = f"{cache.store.select(old.original)} where impression_key in ({matcher.LINES}) order by impression_key"
    cache.store.add(cache.db, name, rest)
    return replace(old, original=name)


@contextmanager
def requiring_intact(cache: IngestCache, entry: IndexEntry) -> Iterator[None]:
    damaged = [name for name in entry.stored_files if not cache.store.is_intact(name)]
    lost = StateLost(
        f"{cache.store.shards / (damaged or entry.stored_files)[0]} is missing or damaged. It held archived rows of "
        f"{entry.day} from {entry.file}. Restore it from a backup, or put that log file back. To give them up for "
        f"good, run `adtarget drop-archive {entry.day}`."
    )
    if damaged:
        raise lost
    try:
        yield
    except duckdb.InvalidInputException:  # format 1 has no checksums
        raise lost from None
