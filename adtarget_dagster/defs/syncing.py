"""The asset that syncs the lists, and the sensor that runs it when they change."""

import time
from contextlib import suppress

import dagster as dg
from pydantic import Field

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.defs.liveness import alive, tables_in_runs
from adtarget_dagster.errors import UserError
from adtarget_dagster.sync.schedule import RETRY_SECONDS, can_sync, inputs_digest, is_due
from adtarget_dagster.sync.status import LastSync, ListStatus
from adtarget_dagster.sync.tables import describe
from adtarget_dagster.warehouse.durable import StateLost
from adtarget_dagster.warehouse.files import digest_of

ASSET = "synced_lists"


class SyncConfig(dg.Config):
    approve: list[str] = Field(default=[], description="Campaigns whose first sync, or large change, you approve.")


def sync_definitions(loaded: Plan) -> dg.Definitions:
    with suppress(StateLost):  # the sync then fails with the cause, and the location still loads
        if not can_sync(loaded):
            return dg.Definitions()
    from adtarget_dagster.delivery import deliver, plan_to_sync
    from adtarget_dagster.sync.syncing import Approval

    folder, automation = loaded.project.folder, loaded.settings.automation

    @dg.asset(name=ASSET, deps=["exports"] if "exports" in loaded.tables else [], group_name="sync")
    def asset(context: dg.AssetExecutionContext, config: SyncConfig) -> dg.MaterializeResult:
        """The lists on Meta and Google. Nobody is added to a list until a person has approved it."""
        try:
            with alive(loaded.project, context.run.run_id):
                result = deliver(folder, Approval(config.approve), progress=context.log.info)
        except UserError as error:
            raise dg.Failure(str(error), allow_retries=False) from None
        metadata = {_label(each): describe(each) for each in result.lists}
        if failed := [describe(each) for each in result.lists if each.state == "failed"]:
            raise dg.Failure("\n".join(failed), metadata=metadata, allow_retries=False)
        return dg.MaterializeResult(metadata=metadata)

    job = dg.define_asset_job("sync", [asset], description="Makes the lists on the platforms equal the exports.")

    @dg.sensor(
        job=job,
        description="Syncs when the lists change, after a failure, and while Google is still at work.",
        minimum_interval_seconds=automation.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING if automation.enabled else dg.DefaultSensorStatus.STOPPED,
    )
    def list_changes(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        plan, _ = plan_to_sync(folder)
        if ASSET in tables_in_runs(plan, context.instance):
            return dg.SkipReason("The last sync has not finished.")
        if not is_due(plan):
            return dg.SkipReason("No sync is due.")
        # A run that could record nothing leaves the sync due, and must not be repeated at every tick.
        attempt = digest_of([inputs_digest(plan), LastSync.load(plan.project).due_at, time.time() // RETRY_SECONDS])
        return dg.RunRequest(run_key=attempt, asset_selection=[asset.key])

    return dg.Definitions(assets=[asset], jobs=[job], sensors=[list_changes])


def _label(status: ListStatus) -> str:
    return f"{status.campaign} on {status.platform} {status.account}"
