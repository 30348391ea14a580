"""Writing the ledger's lists into exports/, each in its platform's format."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.audiences.platforms import PLATFORMS, Platform
from adtarget_dagster.warehouse.files import make_private, replacing
from adtarget_dagster.warehouse.sql import query, quote_value

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class ListSize(NamedTuple):
    campaign: str
    platform: Platform
    people: int
    to_remove: int


@dataclass(frozen=True)
class ListWriter:
    """`db` has the views of an open ledger."""

    db: "DuckDBPyConnection"
    files: ListFiles

    def write_lists(self, sizes: Sequence[ListSize]) -> None:
        for size in sizes:
            if size.people:
                self._write("ledger_lists", size, self.files.list_file(size.campaign, size.platform))

    def write_removals(self, campaigns: Sequence[str], sizes: Sequence[ListSize]) -> None:
        """Write the removal lists, and delete those that are settled."""
        wanted = self.removal_files(sizes)
        for file in {self.files.removal_file(name, each) for name in campaigns for each in PLATFORMS} - wanted.keys():
            self.files.delete(file)
        for file, size in wanted.items():
            self._write("ledger_remove", size, file)

    def removal_files(self, sizes: Sequence[ListSize]) -> dict[Path, ListSize]:
        return {self.files.removal_file(size.campaign, size.platform): size for size in sizes if size.to_remove}

    def _write(self, view: str, size: ListSize, file: Path) -> None:
        rows = query("audiences/ledger/file", table=view, campaign=size.campaign, platform=size.platform)
        with replacing(file) as draft:
            make_private(self.files.folder / size.campaign)
            self.db.execute(f"copy ({rows.text}) to {quote_value(draft)} (header {bool(size.platform.header)})")
