"""How the last sync left each list. Unlike the record of what was sent, it may be lost."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.files import write_atomically

State = Literal["synced", "processing", "needs approval", "behind", "failed"]


class ListStatus(NamedTuple):
    """How a sync left a list. The times are Unix times."""

    campaign: str
    platform: str
    account: str
    topic: str
    state: State
    people: int = 0
    added: int = 0
    removed: int = 0
    to_add: int = 0
    to_remove: int = 0
    rejected: int = 0
    match_rate: str | None = None
    list_name: str | None = None
    synced_at: float | None = None
    note: str | None = None

    @property
    def is_unfinished(self) -> bool:
        return self.state in ("failed", "behind")


def require_finished(lists: Iterable[ListStatus]) -> None:
    if any(each.is_unfinished for each in lists):
        raise UserError("Some lists are not in sync. The next sync goes on from where this one stopped.")


class LastSync(NamedTuple):
    """All that the table `sync_status` and the sensor read. Losing it costs only a sync that sends nothing."""

    inputs_digest: str = ""
    due_at: float = 0  # when to sync again even if those stay the same
    failures: int = 0  # in a row
    lists: tuple[ListStatus, ...] = ()

    @classmethod
    def load(cls, project: Project) -> "LastSync":
        with suppress(OSError, ValueError, TypeError):
            *head, lists = json.loads(_last_sync_file(project).read_bytes())
            return cls._make([*head, tuple(map(ListStatus._make, lists))])
        return cls()

    def save(self, project: Project) -> None:
        write_atomically(_last_sync_file(project), json.dumps(self))


def _last_sync_file(project: Project) -> Path:
    return project.state / "sync" / "last.json"
