"""What is known of each list on a platform. It cannot be rebuilt, since no platform tells who is on a list."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from uuid import uuid4

from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.durable import DurableFile, secure


@dataclass
class Batch:
    """One call that adds or removes rows. It is on record before it is sent. Batches are numbered in order."""

    adds: bool
    sent_at: float
    may_follow: int  # the latest batch that the platform may have applied before this one
    ok: bool = False
    pending: str | None = None  # its request, until the platform says what became of it
    unsure_until: float = 0  # a call whose reply was lost may still be applied until then
    rejected: int = 0


@dataclass
class SyncedList:
    platform: str
    account: str
    campaign: str
    access: dict[str, str | None] = field(default_factory=dict)  # its AdAccount, for when the settings drop it
    remote_id: str | None = None
    with_values: bool = False
    approved: str | None = None  # the file of its members as they were last let through
    files: list[str] = field(default_factory=list)  # the rows of its batches
    batches: dict[int, Batch] = field(default_factory=dict)
    last_batch: int = 0
    unconfirmed: list[tuple[int, float, int]] = field(default_factory=list)  # version, when all was sent, last batch
    synced_at: float | None = None
    match_rate: str | None = None


def has_sent(project: Project) -> bool:
    """Whether anyone may be on a platform's list."""
    return any(each["batches"] for each in (_head_file(project).read() or {}).get("lists", ()))


def _head_file(project: Project) -> DurableFile:
    return project.durable("sync", holds="who was sent to the ad platforms")


class SyncRecord:
    """A head that names Parquet files, which never change. Only one process may have it open."""

    def __init__(self, project: Project) -> None:
        self._file = _head_file(project)
        self.folder = project.state / "sync" / "sent"
        self.folder.mkdir(parents=True, exist_ok=True)
        head = self._file.read() or {"tag": uuid4().hex[:6], "lists": [], "digests": {}}
        self.tag: str = head["tag"]  # in the lists' names, so that two projects never share a list
        self.lists = [
            SyncedList(**each | {"batches": {int(number): Batch(**batch) for number, batch in each["batches"].items()}})
            for each in head["lists"]
        ]
        self._digests: dict[str, str] = head["digests"]
        for name, digest in self._digests.items():
            self._file.verify(self.folder / name, digest)

    def new_file(self) -> Path:
        return self.folder / f"{uuid4().hex[:12]}.parquet"

    def save(self) -> None:
        """Commit, and delete the files that no list names."""
        names = [name for each in self.lists for name in (*each.files, each.approved) if name]
        self._digests = {name: self._digests.get(name) or secure(self.folder / name) for name in names}
        self._file.write({"tag": self.tag, "lists": list(map(asdict, self.lists)), "digests": self._digests})
        for file in self.folder.iterdir():
            if file.name not in self._digests:
                file.unlink()
