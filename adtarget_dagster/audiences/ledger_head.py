"""The ledger's head: its versions and confirmations, which can be read with no lock and no database."""

from dataclasses import dataclass, field
from pathlib import Path

from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.durable import DurableFile, StateLost


@dataclass
class Head:
    """All that the ledger knows besides its rows."""

    version: int = 0
    removals_only: list[int] = field(default_factory=list)  # the versions that had no lists but removal lists
    edits: int = 0  # counts the changes that no export made
    campaigns: list[str] = field(default_factory=list)  # all that were ever exported
    confirmed: dict[str, dict[str, tuple[int, str]]] = field(default_factory=dict)  # campaign: platform: version, time
    removal_files: list[str] = field(default_factory=list)  # those that exports/ should have
    source: str = ""  # a digest of what the lists were made from, until someone is taken off them
    files: dict[str, tuple[str, str]] = field(default_factory=dict)  # table: file, digest

    def confirmed_version(self, campaign: str, platform: str) -> int:
        """0 if no upload of this list is confirmed."""
        return self.confirmed.get(campaign, {}).get(platform, (0, ""))[0]


def ledger_file(project: Project) -> DurableFile:
    return project.durable("ledger", holds="what was exported, the pending removals and the hold-outs")


def has_exported(project: Project) -> bool:
    return ledger_file(project).digest is not None or format_1_folder(project).exists()


def read_head(project: Project) -> Head:
    return Head(**ledger_file(project).read() or {})


def ledger_state(project: Project) -> int | str:
    """For the fingerprint of a table that reads the ledger. It changes with each confirmation, removal or damage."""
    try:
        head = read_head(project)
    except StateLost:
        return "lost"
    whole = all(project.digest(project.state / file) == digest for file, digest in head.files.values())
    return head.edits if whole else "lost"


def format_1_folder(project: Project) -> Path:
    return project.state / "uploads"
