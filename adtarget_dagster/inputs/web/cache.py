"""Pages fetched so far, filed under the user whose page it is, so that forgetting a user is deleting a folder."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from adtarget_dagster.warehouse.files import write_atomically

NOBODY = ""
"""The owner of brands' and seed sites' pages."""


@dataclass(frozen=True)
class Page:
    """What a link gave. After a failure it holds the reason and, unless it was withdrawn, any earlier text."""

    url: str  # after redirects
    text: str = ""
    links: list[str] = field(default_factory=list)
    validators: dict[str, str] = field(default_factory=dict)  # the headers that make a refresh conditional
    fetched_at: float = 0
    problem: str | None = None


class PageCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, link: str, owner: str = NOBODY) -> Page | None:
        path = self._path(link, owner)
        return Page(**json.loads(path.read_text("utf-8"))) if path.exists() else None

    def put(self, link: str, page: Page, owner: str = NOBODY) -> None:
        write_atomically(self._path(link, owner), json.dumps(asdict(page)))

    def forget(self, user_ids: Iterable[str]) -> None:
        """Delete every page that was ever fetched for these users."""
        for user_id in user_ids:
            if (folder := self._folder / _name(user_id)).exists():
                shutil.rmtree(folder)

    def _path(self, link: str, owner: str) -> Path:
        return self._folder / _name(owner) / f"{_name(link)}.json"


def _name(text: str) -> str:
    return hashlib.sha256(f"page cache {text}".encode()).hexdigest()[:32]
