"""The click model that serves a project, with all that scoring needs beside it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.model.schedule import serving_day
from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.settings.compute import Compute
from adtarget_dagster.warehouse.manifest import Partition

if TYPE_CHECKING:
    import pyarrow as pa

    from adtarget_dagster.clicks.model.model import CtrModel
    from adtarget_dagster.clicks.serving.strangers import BarredUsers

Gate = Callable[[str], bool]
"""Whether a cell, such as the "no" of a column "consent", bars the use of its row's history."""

GateFinder = Callable[[tuple[str, ...]], Mapping[str, Gate]]
"""The gates among some rows' headers. One column may say how to read another."""

_REMEDY = "Run `adtarget run ctr_model` first."
_CAVEATS = {
    True: None,
    False: "On the tested days, choosing for each user was not shown to beat one ad for all.",
    None: "The tested days give no verdict on whether choosing for each user beats one ad for all.",
}
_UNTESTED = "It is not known whether choosing for each user beats one ad for all. See `adtarget run ctr_summary`."


@dataclass(frozen=True)
class ServingModel:
    """A model, with the settings that say how its rows are read. It needs none of the files that it came from."""

    model: "CtrModel"
    day: date
    version: str
    layout: LogLayout
    options: ReadOptions
    compute: Compute
    cost_per_click: float | str | None
    erased: ErasedUsers
    gates_of: GateFinder
    caveat: str | None
    """What to tell whoever chooses ads with it, unless that was shown to help."""
    barred: "BarredUsers | None" = None
    """In a project that knows of consent, age or opt-outs. `load_gated_model` finds them."""

    def without_barred_history(self, rows: "pa.Table") -> "pa.Table":
        return self.barred.as_strangers(rows) if self.barred else rows


def serving_partition(plan: Plan) -> Partition:
    """The pinned day's model, or else the latest. While a run trains the next one, the one before still serves."""
    clicks = plan.settings.clicks
    if clicks is None:
        raise UserError(
            f"{plan.project.folder / 'adtarget.toml'} has no [clicks] section. Add one that names your logs."
        )
    stored = [
        partition for partition in plan.project.warehouse.manifests("ctr_model") if partition.day in plan.log_days()
    ]
    if not stored:
        raise UserError(f"No click model has been trained yet. {_REMEDY}")
    partition = (
        Partition("ctr_model", serving_day(clicks.model.pin, plan.log_days())) if clicks.model.pin else max(stored)
    )
    if partition not in stored:
        raise UserError(f"The pinned model of {partition.day} has not been trained yet. {_REMEDY}")
    return partition


def load_serving_model(plan: Plan, gates_of: GateFinder, loaded: ServingModel | None) -> ServingModel:
    """The files are not read again if they are those of `loaded`."""
    partition = serving_partition(plan)

    from adtarget_dagster.clicks.model import rows, storage

    settings, clicks, manifest = plan.settings, plan.settings.clicks, plan.manifest(partition)
    assert clicks and partition.day
    if manifest is None:
        raise UserError(f"The click model of {partition.day} has just been deleted. {_REMEDY}")
    folder, layout = plan.project.warehouse.folder(partition, manifest), LogLayout.of(clicks)
    model = loaded.model if loaded and loaded.version == manifest.version else storage.load(folder)
    if model.fields != rows.fields_of(layout):
        raise UserError(f"The fields in adtarget.toml have changed since the click model was trained. {_REMEDY}")
    options = ReadOptions(
        columns=clicks.columns,
        encoding=clicks.encoding,
        time_format=clicks.time_format,
        timezone=settings.timezone,
        max_set_aside=settings.reading.max_set_aside,
    )
    summary = plan.manifest(Partition("ctr_summary"))
    return ServingModel(
        model=model,
        day=partition.day,
        version=manifest.version,
        layout=layout,
        options=options,
        compute=settings.compute,
        cost_per_click=clicks.model.cost_per_click,
        erased=plan.project.erased,
        gates_of=gates_of,
        caveat=_CAVEATS[summary.figures.get("personal_choice_wins")] if summary else _UNTESTED,
    )
