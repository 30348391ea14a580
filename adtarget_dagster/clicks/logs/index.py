"""Which shard holds each day of each log file. It outlives the files, so that days rotated away can be kept."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from uuid import uuid4

from pydantic import TypeAdapter

from adtarget_dagster.clicks.logs.layout import LogField
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.durable import StateLost
from adtarget_dagster.warehouse.files import content_digest, write_atomically

_DROPS = "logs/last_drop"


@dataclass(frozen=True)
class IndexEntry:
    """One day of one file, as it was last read."""

    file: str
    file_digest: str
    day: date
    # An archived day is always derived from this shard, so that taking a field out of the settings and putting it
    # back loses nothing. `columns` gives its column for each header that the file had.
    original: str
    columns: dict[str, str]
    clicks: str | None = None
    """The file with the keys of its clicked impressions, where clicks come in files of their own."""
    label: str | None = None
    """The setting that its labels were read by."""
    timezone: str | None = None
    """The zone that its times were converted to. None if the file's times had none, and so stand as written."""

    @property
    def stored_files(self) -> list[str]:
        return [self.original, *filter(None, [self.clicks])]

    def has(self, field: LogField) -> bool:
        if field.column == "user_id":  # format 1 did not note its header
            return "user_id" in (self.columns.get(field.header), self.columns.get(""))
        return field.header in self.columns


@dataclass(frozen=True)
class Entries:
    """`archived` outlive their files, and `others` do not. `in_use` names the shards that the last run needed."""

    archived: list[IndexEntry] = field(default_factory=list)
    others: list[IndexEntry] = field(default_factory=list)
    in_use: list[str] = field(default_factory=list)


class ShardIndex:
    """The archived entries are a durable record, and the rest is a cache. Hold the lock of log_files to change it."""

    def __init__(self, project: Project) -> None:
        folder = project.state / "logs"
        self._cache, self._format_1 = folder / "index.json", folder / "ledger.json"
        self._drops = project.state / _DROPS
        self._record = project.durable("log_archive", holds="the list of archived log days")
        self._entries, self._archived = TypeAdapter(Entries), TypeAdapter(list[IndexEntry])

    def load(self) -> Entries:
        if self._format_1.exists():
            self.save(self._load_format_1())
            self._format_1.unlink()
        archived, cached = self._archived.validate_python(self._record.read() or []), Entries()
        with suppress(FileNotFoundError, ValueError):
            cached = self._entries.validate_json(self._cache.read_bytes())
        days = {entry.day for entry in archived}
        return Entries(archived, [entry for entry in cached.others if entry.day not in days], cached.in_use)

    def save(self, entries: Entries) -> None:
        if entries.archived or self._record.path.exists():
            self._record.write(self._archived.dump_python(entries.archived, mode="json"))
        write_atomically(self._cache, self._entries.dump_json(entries, exclude={"archived"}).decode())

    def drop(self, is_unwanted: Callable[[IndexEntry], bool]) -> None:
        """Take entries out of the archive. The next run deletes their shards."""
        entries = self.load()
        write_atomically(self._drops, uuid4().hex)
        self.save(Entries([entry for entry in entries.archived if not is_unwanted(entry)], entries.others))

    def _load_format_1(self) -> Entries:
        try:
            stored = json.loads(self._format_1.read_bytes())["entries"]
            for each in stored:
                each["day"] = each["piece"]["day"]
                each["columns"] |= {"": "user_id"} if each["piece"]["filled"].get("user_id") else {}
            entries = self._archived.validate_python(stored)
            days = {entry.day for entry, each in zip(entries, stored, strict=True) if each["status"] == "archived"}
        except (ValueError, LookupError, TypeError):
            raise StateLost(
                f"{self._format_1} is damaged. It listed the archived log days, which cannot be rebuilt. Restore it "
                "from a backup. If no day was archived, or to give those days up, delete it."
            ) from None
        return split_entries(entries, days.__contains__)


def last_drop(project: Project) -> str | None:
    """Changes whenever something is dropped from the archive."""
    return content_digest(path) if (path := project.state / _DROPS).exists() else None


def split_entries(
    entries: Iterable[IndexEntry], is_archived: Callable[[date], bool], in_use: Iterable[str] = ()
) -> Entries:
    split = Entries(in_use=sorted(in_use))
    for entry in entries:
        (split.archived if is_archived(entry.day) else split.others).append(entry)
    return split
