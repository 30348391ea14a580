"""`adtarget sync`, for the command, the asset and Python. Removals go out whatever is broken."""

from collections.abc import Callable
from pathlib import Path

from adtarget_dagster.build.plan import Plan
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


def plan_to_sync(folder: Path) -> tuple[Plan, str | None]:
    """If adtarget.toml has a mistake, the plan is that of the last valid one, which serves only for removals."""
    try:
        return open_plan(folder), None
    except UserError as error:
        return last_valid_plan(folder), str(error)
