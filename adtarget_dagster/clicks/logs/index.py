"""Which shards make up the logs. It outlives the files, so that days rotated away can be kept."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated, Self

from pydantic import AliasChoices, Field, TypeAdapter

from adtarget_dagster.clicks.logs.cache import IngestCache, LogFile, ShardStore
from adtarget_dagster.clicks.logs.shards import Shard
from adtarget_dagster.warehouse.files import write_atomically

READ, DUPLICATE, ARCHIVED = "read", "duplicate", "archived"
_FILE = "ledger.json"


@dataclass(frozen=True)
class IndexEntry:
    """One day of one file."""

    file: str
    file_digest: str
    status: str
    shard: Annotated[Shard, Field(validation_alias=AliasChoices("shard", "piece"))]
    # The shard as last read from its file, and its column for each header. An archived day is always derived from
    # this, so that taking a field out of the settings and putting it back loses nothing.
    original: str
    columns: dict[str, str]

    @property
    def row(self) -> tuple[str, date, str, int, int, str]:
        """Its row in the table log_files."""
        return self.file, self.shard.day, self.status, self.shard.impressions, self.shard.clicks, self.shard.name


@dataclass(frozen=True)
class ShardIndex:
    """A run's entries, and the cache's recipe that made their shards."""

    recipe: str
    entries: list[IndexEntry]

    @classmethod
    def load(cls, store: ShardStore) -> Self:
        if not (path := store.folder / _FILE).exists():
            return cls("", [])
        return TypeAdapter(cls).validate_json(path.read_bytes())

    def save(self, store: ShardStore) -> None:
        write_atomically(store.folder / _FILE, TypeAdapter(ShardIndex).dump_json(self).decode())

    def successor(self, cache: IngestCache, files: Mapping[str, LogFile], archived_before: date | None) -> "ShardIndex":
        """Every day of the files now present and of the archive. A day that two files hold alike counts once."""
        columns = {field.header: field.column for field in cache.layout.fields}
        found: list[IndexEntry] = []
        seen: set[str] = set()
        for name, file in files.items():
            for shard in file.shards:
                status = DUPLICATE if shard.name in seen else READ
                found.append(IndexEntry(name, file.digest, status, shard, shard.name, columns))
                seen.add(shard.name)
        for entry in self._rotated_away(files, archived_before or date.min):
            is_current = self.recipe == cache.recipe
            for shard in [entry.shard] if is_current else cache.reread(entry.original, entry.columns):
                if shard.name not in seen:
                    found.append(replace(entry, status=ARCHIVED, shard=shard))
                    seen.add(shard.name)
        return ShardIndex(cache.recipe, sorted(found, key=lambda each: (each.shard.day, each.shard.digest, each.file)))

    def commit(self, cache: IngestCache, previous: "ShardIndex") -> None:
        """Save it and tidy the cache. The previous shards stay, for a run that is still working from them."""
        self.save(cache.store)
        needed = {name for entry in self.entries + previous.entries for name in (entry.shard.name, entry.original)}
        cache.store.keep_only(shards=needed, accounts=cache.accounts_in_use)

    def _rotated_away(self, files: Mapping[str, LogFile], archived_before: date) -> list[IndexEntry]:
        """The entries whose file has gone or has dropped their day, rather than corrected it."""
        present = {file.digest for file in files.values()}
        known = {digest for entry in self.entries for digest in (entry.file_digest, entry.shard.digest)}
        corrected = {
            (name, shard.day)
            for name, file in files.items()
            for shard in file.shards
            if file.digest not in known and shard.digest not in known
        }
        return [
            entry
            for entry in self.entries
            if entry.shard.day < archived_before
            and entry.file_digest not in present
            and (entry.file, entry.shard.day) not in corrected
        ]
