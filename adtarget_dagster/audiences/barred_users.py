"""The gate before choosing ads: which of the logs' users have refused, or may be under age."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from adtarget_dagster.audiences.remembered import has_remembered
from adtarget_dagster.audiences.tables.eligibility import audience_of, has_gate
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.clicks.serving.serving_model import ServingModel, load_serving_model
from adtarget_dagster.drafts import DRAFTS, Draft
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect, create_view, duckdb_config
from adtarget_dagster.warehouse.files import digest_of
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.sql import query

if TYPE_CHECKING:
    import pyarrow as pa

_GATE_TABLES = ("contacts", "identities", "erased_links", "order_lines", "opt_outs")


def load_gated_model(plan: Plan, loaded: ServingModel | None = None) -> ServingModel:
    """The serving model with its barred users, by today's files. If those cannot be read, everybody is barred."""
    serving = _load_model(plan, loaded)
    if not serving.layout.user or not (has_gate(plan.settings) or has_remembered(plan.project)):
        return serving

    from adtarget_dagster.clicks.serving.strangers import BarredUsers

    # Remembered opt-outs hold even after [audience] has gone from the settings.
    settings = plan.settings.model_copy(update={"audience": audience_of(plan.settings)})
    plan, source = Plan(plan.project, settings, plan.declared.values()), ""
    try:
        logs = _training_logs(plan, serving)
        source = _source_digest(plan, logs)
        if loaded and loaded.barred and loaded.barred.source == source:
            return replace(serving, barred=loaded.barred)
        return replace(serving, barred=BarredUsers.of(_barred_ids(plan, logs), source))
    except Exception as error:  # only a mistake in the files is sure to recur until they change
        barred = BarredUsers(problem=str(error), source=source if isinstance(error, UserError) else "")
        return replace(serving, barred=barred)


def require_gated_model(plan: Plan, *, chooses: bool = True) -> ServingModel:
    """For a job that can stop, as a server cannot. One that chooses nothing heeds only what its own rows say."""
    serving = load_gated_model(plan) if chooses else _load_model(plan)
    if serving.barred and not serving.barred.ids:
        raise UserError(f"It is not known who has opted out or is under age. {serving.barred.problem}")
    return serving


def _load_model(plan: Plan, loaded: ServingModel | None = None) -> ServingModel:
    from adtarget_dagster.audiences.row_gates import gate_finder

    return load_serving_model(plan, gate_finder(plan.settings), loaded)


def _training_logs(plan: Plan, serving: ServingModel) -> list[Path]:
    """Nobody else has a history in the model."""
    days = [Partition("impressions", each.day) for each in plan.sources(Partition("ctr_model", serving.day))]
    if len(stored := plan.manifests(days)) < len(days):
        raise UserError("Some logs of the click model are not stored. Run `adtarget run ctr_model`.")
    return [file for each in stored.items() for file in plan.project.warehouse.parquet(*each)]


def _source_digest(plan: Plan, logs: list[Path]) -> str:
    tables = [Partition(name) for name in _GATE_TABLES if name in plan.tables]
    stored = [manifest.digest for manifest in plan.manifests(tables).values()]
    recipes = list(map(plan.fingerprint, tables))
    plan.project.digest.save()
    return digest_of([recipes, stored, list(map(str, logs)), audience_of(plan.settings).minimum_age])


def _barred_ids(plan: Plan, logs: list[Path]) -> "pa.ChunkedArray":
    """Changed files are read in a draft, so an opt-out holds before any run, and no run is held up."""
    from adtarget_dagster.audiences.barring import judge_people
    from adtarget_dagster.audiences.directory import stage_directory
    from adtarget_dagster.audiences.eligibility import check_opt_outs_by_id
    from adtarget_dagster.audiences.identities import group_persons, join_sources

    settings, draft = plan.settings, Draft(plan.project)
    with plan.project.warehouse.lock(DRAFTS), connect(duckdb_config(settings.compute)) as db:
        try:
            refresher, engine = Refresher(Plan(draft.open(), settings, plan.declared.values())), DuckDBEngine(db)
            for name in (name for name in _GATE_TABLES if name in plan.tables):
                [(partition, manifest)] = refresher.refresh(name).items()
                create_view(db, name, refresher.plan.project.warehouse.select(partition, manifest))
            join_sources(db)
            stage_directory(plan.project, db, "contacts")
            engine.stage("all_contacts", query("audiences/gate/with_former_contacts"))
            create_view(db, "contacts", "from all_contacts")
            create_view(db, "persons", group_persons(db))
            engine.stage("log_users", query("audiences/gate/log_users", files=list(map(str, logs))))
            age = audience_of(settings).minimum_age
            judged = judge_people(db, ["order_lines", "log_users"], age, has_contacts=False, has_logs=False)
            check_opt_outs_by_id(db, has_contacts="contacts" in plan.tables)
            engine.stage("eligibility", judged)
            return engine.fetch(query("audiences/gate/barred_log_users"))["user_id"]
        finally:
            draft.discard()
