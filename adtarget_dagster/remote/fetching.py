"""The step before planning: bringing each remote input's local copy up to date.

A fetch that fails changes nothing but the error that is noted, so no table goes stale and nothing is withdrawn.
"""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.copies import STATE_FILE, CopyState, Fetched
from adtarget_dagster.project import Project
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.accounts import PlatformReport
from adtarget_dagster.settings.remote import COPIES, DatabaseQuery, RemoteInput
from adtarget_dagster.warehouse.files import flush


def is_due(project: Project, settings: Settings) -> bool:
    """Whether a source was last tried longer ago than the sensors' interval, or a copy is no longer wanted."""
    tried = (CopyState.load(remote.folder).tried_at for remote in settings.remote_inputs)
    is_late = any(time.time() - each >= settings.automation.fetch_seconds for each in tried)
    return is_late or bool(_unwanted(project, settings))


def fetch_inputs(
    project: Project, settings: Settings, progress: Callable[[str], None] = lambda key: None
) -> list[UserError]:
    """Try every source, and return the errors of those that failed."""
    errors = []
    if settings.remote_inputs or (project.folder / COPIES).exists():
        with _tidy_copies(project, settings):
            for remote in settings.remote_inputs:
                progress(remote.key)
                errors += _refresh(project, settings, remote)
    return errors


def erase_from_copies(project: Project, settings: Settings) -> None:
    """Blank the rows of erased users, with no source involved."""
    if (project.folder / COPIES).exists():
        with _tidy_copies(project, settings):
            pass


@contextmanager
def _tidy_copies(project: Project, settings: Settings) -> Iterator[None]:
    """Lock the copies, and delete the unwanted ones, a killed fetch's draft and the rows of erased users."""
    root = project.folder / COPIES
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(root.with_suffix(".lock")):
        project.erased.reload()
        for folder in _unwanted(project, settings):
            shutil.rmtree(folder)
        for remote in settings.remote_inputs:
            state = CopyState.load(remote.folder)
            if remote.folder.exists() and state.erased_digest != project.erased.digest:
                try:
                    _erase(project, settings, remote, _files_in(remote.folder))
                except UserError:  # what cannot be read cannot be shown to be free of them
                    shutil.rmtree(remote.folder)
                    state = CopyState(has_rows=state.has_rows)
                state.erased_digest = project.erased.digest
                state.save(remote.folder)
        yield


def _unwanted(project: Project, settings: Settings) -> set[Path]:
    return set((project.folder / COPIES).glob("*/")) - {remote.folder for remote in settings.remote_inputs}


def _refresh(project: Project, settings: Settings, remote: RemoteInput) -> list[UserError]:
    state, draft, errors = CopyState.load(remote.folder), remote.folder.with_name("draft"), []
    known = {name: version for name, version in state.versions.items() if (remote.folder / name).exists()}
    try:
        draft.mkdir()
        fetched = _fetch(project, settings, remote, known, draft)
        if not fetched.versions or (state.has_rows and not fetched.has_rows and not _may_be_empty(remote)):
            remedy = " If that is right, add allow_empty = true to it" if fetched.versions else ""
            raise UserError(f"the query gave no rows.{remedy}".rstrip("."))
        changed = [name for name, version in fetched.versions.items() if version != known.get(name)]
        _erase(project, settings, remote, [draft / name for name in changed])
        for name in changed:
            _install(draft / name, remote.folder / name)
        for path in set(_files_in(remote.folder)) - {remote.folder / name for name in fetched.versions}:
            path.unlink()
        state = CopyState(*fetched, erased_digest=project.erased.digest, error=None)
    except UserError as error:
        state.error = f"`{remote.key}` was not fetched from {remote.label}: {str(error).rstrip('.')}."
        errors.append(UserError(state.error, private=error.private))
    finally:
        shutil.rmtree(draft)
    state.tried_at = time.time()
    state.save(remote.folder)
    return errors


def _fetch(project: Project, settings: Settings, remote: RemoteInput, known: dict[str, str], into: Path) -> Fetched:
    if isinstance(remote.source, str):
        from adtarget_dagster.remote.objects import fetch_objects

        return fetch_objects(remote.source, remote.takes_many_files, known, into)
    if isinstance(remote.source, PlatformReport):
        from adtarget_dagster.remote.reports import fetch_report

        return fetch_report(remote.source, remote.path, settings.timezone, known, into)
    from adtarget_dagster.remote.databases import fetch_query

    by_day = remote.source.by_day or (settings.clicks.time if settings.clicks and remote.key == "logs" else None)
    return fetch_query(remote.source, by_day, project.folder, known, into)


def _may_be_empty(remote: RemoteInput) -> bool:
    return isinstance(remote.source, DatabaseQuery) and remote.source.allow_empty


def _erase(project: Project, settings: Settings, remote: RemoteInput, paths: list[Path]) -> None:
    if project.erased and paths:
        from adtarget_dagster.remote.erasing import erase_from_files

        erase_from_files(paths, remote, settings, project.erased)


def _install(draft: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.chmod(0o600)
    flush(draft)
    draft.replace(path)


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file() and path.name != STATE_FILE]
