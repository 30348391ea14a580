"""The days that are kept when their files are rotated away. Only `adtarget drop-archive` removes one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import duckdb

from adtarget_dagster.build.fingerprint import digest_of
from adtarget_dagster.clicks.logs.cache import IngestCache
from adtarget_dagster.clicks.logs.index import IndexEntry
from adtarget_dagster.clicks.logs.overlaps import RowMatcher, shared_columns
from adtarget_dagster.errors import UserError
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
    _refuse_other_labels(kept.values(), cache.layout.label.header)
    return list(kept.values())


def _refuse_other_labels(archived: Iterable[IndexEntry], label: str) -> None:
    """Their files are gone, so the new label cannot be read, and a model must not learn two labels as one."""
    if other := [each for each in archived if each.label and each.label.casefold() != label.casefold()]:
        old, end = other[0].label, max(each.day for each in other) + timedelta(1)
        raise UserError(
            f"Archived rows before {end} were labelled by '{old}', and `label` under [clicks] is now '{label}'. If the "
            f'column was only renamed, write label = "{old}" and columns = {{ "{old}" = "{label}" }}. If it means '
            f"something else, put those days' files back, or run `adtarget drop-archive --before {end}`."
        )


def _not_corrected(cache: IngestCache, old: IndexEntry, new: IndexEntry) -> IndexEntry | None:
    """The rows of a file's old version that the new one does not replace.

    A correction may change any cell but the time, so rows are paired by that alone, or with their user where times
    are too coarse to tell. A row goes only where another takes its place, and so a rolling file that keeps a part of
    the day, or one late row, loses nothing.
    """
    matcher = RowMatcher(cache.db, shared_columns(cache.layout, [old, new]))
    with requiring_intact(cache, old):
        matcher.compare(cache.open(new))
        matcher.keep()
        matcher.compare(cache.open(old))
    match_on = next(filter(matcher.is_replaced, ["shown_at", "event_key"]), None)
    if not match_on:
        return old
    if not matcher.remove_repeats(match_on):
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
