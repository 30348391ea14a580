"""adtarget from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from adtarget_dagster import runner
from adtarget_dagster.audiences.barred_users import load_gated_model, require_gated_model
from adtarget_dagster.build.publish import republish
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.delivery import deliver
from adtarget_dagster.errors import UserError
from adtarget_dagster.preview import Preview, try_campaign
from adtarget_dagster.sync.status import ListStatus
from adtarget_dagster.sync.syncing import Approval
from adtarget_dagster.warehouse import engine
from adtarget_dagster.warehouse.sql import quote_value

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection

    from adtarget_dagster.clicks.serving.scorer import LiveScorer


def run(*assets: str, project: Path | str = ".", force: bool = False) -> None:
    """Bring assets (default: all) and their inputs up to date, as `adtarget run` does.

    With `force`, the assets themselves are rebuilt even if they are not stale.
    """
    runner.run(project, assets, force=force)


def sync(*, project: Path | str = ".", approve: Sequence[str] = (), dry_run: bool = False) -> list[ListStatus]:
    """Send the exports as they stand to the platforms, and say how each list was left. `approve` names campaigns."""
    return deliver(project, Approval(approve), dry_run=dry_run).lists


def preview(campaign: str, *, project: Path | str = ".", **changes: object) -> Preview:
    """The audience that a campaign would get with these keys changed, as `adtarget preview` shows. Nothing is kept."""
    return try_campaign(open_plan(project), campaign, changes)


def connect(project: Path | str = ".") -> "DuckDBPyConnection":
    """A connection to the tables as they are now. It can change nothing in them, and blocks no run."""
    plan = open_plan(project)
    if not plan.project.warehouse.manifests():
        raise UserError(f"Nothing is built in {plan.project.folder} yet. Start with `adtarget run`.")
    republish(plan)
    db = engine.connect(engine.duckdb_config(plan.settings.compute))
    return db.execute(f"attach {quote_value(plan.project.database)} as warehouse (read_only); use warehouse")


def score(
    impressions: "pd.DataFrame",
    *,
    project: Path | str = ".",
    cost_per_click: float | str | None = None,
    what_if: bool = False,
) -> "pd.DataFrame":
    """A copy of the impressions with `p_click`, and `ecpm` where there is a price, as `adtarget score` gives."""
    from adtarget_dagster.clicks.serving.file_scoring import BatchScorer

    serving = require_gated_model(open_plan(project), chooses=what_if)
    return BatchScorer(serving, cost_per_click, what_if).score_frame(impressions)


def scorer(project: Path | str = ".") -> "LiveScorer":
    """A scorer to keep, which scores rows and chooses ads as `adtarget serve` does, and takes up new models."""
    from adtarget_dagster.clicks.serving.scorer import LiveScorer

    folder = Path(project).resolve()
    return LiveScorer(lambda loaded: load_gated_model(open_plan(folder), loaded))
