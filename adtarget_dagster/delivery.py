"""Delivering lists by a sync, or recording an upload by hand. Removals go out whatever is broken."""

from collections.abc import Callable, Sequence
from pathlib import Path

from adtarget_dagster.audiences.platforms import Platform
from adtarget_dagster.audiences.uploads import confirm_uploads
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import is_current
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.safeguard import last_valid_plan, safeguard
from adtarget_dagster.sync.schedule import can_sync
from adtarget_dagster.sync.syncing import Approval, SyncResult, sync_lists

MAX_ROUNDS = 3


def deliver(
    folder: Path | str,
    approval: Approval | None = None,
    *,
    dry_run: bool = False,
    progress: Callable[[str], None] = lambda doing: None,
) -> SyncResult:
    """Sync the exports as they stand, and again if a run or a `forget` changes them meanwhile."""
    folder, approval = Path(folder).resolve(), approval or Approval()
    for _ in range(MAX_ROUNDS):
        safeguard(folder)
        plan, mistake = plan_to_sync(folder)
        if not can_sync(plan):
            raise UserError("There is nowhere to sync to. Add [destinations.meta] or [destinations.google].")
        result = sync_lists(plan, approval, dry_run=dry_run, cannot_add=mistake, progress=progress)
        if not result.is_superseded:
            break
        approval = approval._replace(version=approval.version or result.version)
    return result


def record_upload(
    plan: Plan, version: int, campaigns: Sequence[str] | None, platforms: Sequence[Platform], *, sure: bool = True
) -> dict[str, int]:
    """Confirm an upload by hand, and return how many removals that settles of each campaign."""
    # Both show what is confirmed, and would be withdrawn if they were left stale.
    current = [name for name in ("exports", "report") if is_current(plan, name)]
    settled = confirm_uploads(plan.project, version, campaigns, platforms, sure=sure)
    if current:
        with Refresher(plan.renewed()) as refresher:
            refresher.refresh(current[-1])
    return settled


def plan_to_sync(folder: Path) -> tuple[Plan, str | None]:
    """If adtarget.toml has a mistake, the plan is that of the last valid one, which serves only for removals."""
    try:
        return open_plan(folder), None
    except UserError as error:
        return last_valid_plan(folder), str(error)
