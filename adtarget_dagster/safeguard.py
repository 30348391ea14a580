"""What must hold after every command and sensor tick, however it went.

No outdated list is left to upload, everyone barred is on the removal lists, and an outdated report says so.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import Timeout

from adtarget_dagster.audiences.ledger import restore_removal_files
from adtarget_dagster.audiences.ledger_head import has_exported
from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import if_stale
from adtarget_dagster.catalog import TABLES, open_plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import STATE_FOLDER, Project
from adtarget_dagster.report.tables import mark_outdated
from adtarget_dagster.settings import SETTINGS_FILE, load_settings
from adtarget_dagster.warehouse.files import write_atomically
from adtarget_dagster.warehouse.manifest import Partition

_LAST_SETTINGS = "last_valid.toml"


@contextmanager
def safeguarded(folder: Path | str) -> Iterator[None]:
    """If the block fails or is interrupted, safeguard the project, and add to the error what became of the lists."""
    try:
        yield
    except BaseException as error:
        if not hasattr(error, "safeguarded"):  # blocks may be nested
            vars(error)["safeguarded"] = True
            if note := safeguard(folder):
                error.add_note(note)
        raise


def safeguard(folder: Path | str, just_made: Plan | None = None) -> str:
    """Do it, and say what the user should know. Bad settings, damaged state and a full disk raise nothing."""
    folder = Path(folder).resolve()
    if not (folder / STATE_FOLDER).is_dir() and not (folder / SETTINGS_FILE).is_file():
        return ""
    plan = None
    with suppress(UserError, OSError):
        plan = just_made or open_plan(folder)
    try:
        outdated = withdraw_outdated(folder, plan)
        project = plan.project if plan else Project(folder)
        if resume_erasure(project):
            plan, outdated = plan and plan.renewed(), True
        return _update_removals(project, plan, outdated)
    except Exception as error:  # the failure that led here is the one to report
        return f"The removal lists in exports/ may be incomplete: {error}"


def resume_erasure(project: Project) -> bool:
    """Finish a `forget` that was cut short, unless it is still at work, and say whether there was one."""
    if project.unfinished_erasure.exists():
        from adtarget_dagster.audiences.forgetting import finish_erasure

        with suppress(Timeout), project.run_lock.acquire(blocking=False):
            if project.unfinished_erasure.exists():
                finish_erasure(project)
                return True
    return False


def remember_settings(project: Project) -> None:
    """Keep a copy of adtarget.toml, which has just been found valid."""
    copy, text = project.state / _LAST_SETTINGS, (project.folder / SETTINGS_FILE).read_bytes()
    if not copy.exists() or copy.read_bytes() != text:
        write_atomically(copy, text.decode())


def last_valid_plan(folder: Path) -> Plan:
    """By the settings that were last remembered, if any were."""
    copy = folder / STATE_FOLDER / _LAST_SETTINGS
    settings = load_settings(folder, copy if copy.exists() else None)
    return Plan(Project(folder), settings, TABLES)


def withdraw_outdated(folder: Path, plan: Plan | None) -> bool:
    """Delete the lists and mark the report, unless the plan shows them to be current. True if the lists are not."""
    with _if_outdated(plan, "exports") as lists_are_outdated:
        if lists_are_outdated:
            ListFiles(folder).withdraw()
    with _if_outdated(plan, "report") as report_is_outdated:
        if report_is_outdated:
            mark_outdated(folder)
    return lists_are_outdated


def _if_outdated(plan: Plan | None, table: str) -> AbstractContextManager[bool]:
    """Whatever cannot be shown to be current is outdated."""
    return if_stale(plan, Partition(table)) if plan and table in plan.tables else nullcontext(True)


def _update_removals(project: Project, plan: Plan | None, outdated: bool) -> str:
    folder = project.folder
    if not has_exported(project):
        return ""
    if outdated:
        from adtarget_dagster.audiences.removals import remove_barred

        with _if_outdated(plan, "exports") as outdated:  # again, so that lists which a run has just written are spared
            if outdated:
                remove_barred(plan.renewed() if plan else last_valid_plan(folder))
    else:
        restore_removal_files(project)
    if plan:
        remember_settings(project)
    if not outdated:
        return ""
    waiting = any(ListFiles(folder).folder.glob("*/remove/*.csv"))
    return "The lists in exports/ were out of date, and are withdrawn until a run builds them again." + (
        " Upload the removal lists under exports/*/remove/ now." if waiting else ""
    )
