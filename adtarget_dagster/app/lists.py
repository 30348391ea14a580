"""Getting the lists to the platforms: downloads, recording an upload, and approving a sync."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from adtarget_dagster.app.pages import freshness, plan_of, redirect, render
from adtarget_dagster.audiences.ledger import open_ledger
from adtarget_dagster.audiences.ledger_head import has_exported
from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.audiences.list_writer import ListSize
from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import is_current
from adtarget_dagster.delivery import deliver, plan_to_sync, record_upload
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.copies import require_fetched
from adtarget_dagster.safeguard import safeguard
from adtarget_dagster.sync.schedule import can_sync
from adtarget_dagster.sync.syncing import Approval
from adtarget_dagster.warehouse.engine import connect

SHEETS = {"ad_variants.csv": "All ads, to read", "ads_meta.csv": "For Meta", "ads_google.csv": "For Google"}

_CHANGED = "That file is out of date, or no longer needed. Open Lists again for the current files."


class Downloads(NamedTuple):
    """The files that may be handed out now."""

    plan: Plan
    mistake: str | None  # in adtarget.toml. Removal lists go out even so
    version: int | None
    removals: list[ListSize]
    lists: list[ListSize]
    sheets: list[str]
    confirmed: dict[str, dict[str, tuple[int, str]]]  # campaign: platform: version, time
    awaiting_sync: list[str]  # the synced platforms from which someone is still to be removed


def _downloads(folder: Path) -> Downloads:
    safeguard(folder)  # as every command does: a new opt-out withdraws the lists, and goes on the removal lists
    plan, mistake = plan_to_sync(folder)
    files, sizes, confirmed, version = ListFiles(folder), [], {}, None
    if has_exported(plan.project):
        with connect() as db, open_ledger(plan.project, db) as ledger:
            sizes, confirmed, version = ledger.sizes(), ledger.head.confirmed, files.version
    # No removal would reach a copy that was uploaded by hand to a platform that is synced.
    synced = [size for size in sizes if size.platform.name in plan.settings.destinations.given]
    sizes = [size for size in sizes if size not in synced]
    lists = [size for size in sizes if files.list_file(size.campaign, size.platform).exists()]
    sheets = [name for name in SHEETS if (plan.project.ad_sheets / name).exists()]
    return Downloads(
        plan,
        mistake,
        version,
        [size for size in sizes if size.to_remove],
        lists if not mistake and _may_hand_out(plan, "exports") else [],
        sheets if not mistake and _may_hand_out(plan, "ad_variants") else [],
        confirmed,
        sorted({size.platform.title for size in synced if size.to_remove}),
    )


def _may_hand_out(plan: Plan, table: str) -> bool:
    with suppress(UserError):
        require_fetched(plan.project.folder)
        return is_current(plan, table)
    return False


def lists(request: Request, problem: str = "") -> Response:
    downloads = _downloads(request.app.state.folder)
    values = {"downloads": downloads, "problem": problem, "is_recorded": "recorded" in request.query_params}
    values |= {"freshness": freshness(downloads.plan), "can_sync": can_sync(downloads.plan), "SHEETS": SHEETS}
    return render(request, "lists.html", 422 if problem else 200, **values)


def download(request: Request) -> Response:
    """A list's name has its version, which is asked for when the upload is recorded."""
    downloads, asked = _downloads(request.app.state.folder), request.query_params
    if (sheet := asked.get("sheet", "")) in downloads.sheets:
        return _attachment(sheet, (downloads.plan.project.ad_sheets / sheet).read_bytes())
    files, is_removal = ListFiles(downloads.plan.project.folder), "remove" in asked
    for campaign, platform, *_ in downloads.removals if is_removal else downloads.lists:
        if (campaign, platform.name) == (asked.get("campaign"), asked.get("platform")):
            with suppress(FileNotFoundError):
                content = (files.removal_file if is_removal else files.list_file)(campaign, platform).read_bytes()
                if str(downloads.version) == asked.get("version") == str(files.version):  # also after reading it
                    version = f"-v{downloads.version}" if downloads.version else ""
                    return _attachment(f"{'REMOVE-' * is_removal}{campaign}-{platform.name}{version}.csv", content)
    raise HTTPException(409, _CHANGED)


def _attachment(name: str, content: bytes) -> Response:
    return Response(content, 200, {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}, "text/csv")


async def uploaded(request: Request) -> Response:
    data = await request.form(max_files=0)
    campaigns, version = list(map(str, data.getlist("campaign"))), str(data.get("version", "")).strip().lstrip("vV")
    platforms = [each for each in PLATFORMS if each.name == data.get("platform")]

    def record() -> Response:
        try:
            if not (campaigns and platforms and version.isdecimal() and len(version) < 10):
                raise UserError(
                    "Tick the campaigns that you uploaded, and give the number after “-v” in the files' names."
                )
            record_upload(plan_of(request), int(version), campaigns, platforms)
        except UserError as error:
            return lists(request, f"Nothing was recorded. {error}")
        return redirect("/lists?recorded")

    return await run_in_threadpool(record)


def planned_sync(request: Request) -> Response:
    folder = request.app.state.folder
    return render(
        request, "sync.html", sync=deliver(folder, dry_run=True), freshness=freshness(plan_to_sync(folder)[0])
    )


async def start_sync(request: Request) -> Response:
    """The approval holds only for the version of the lists that was shown."""
    data = await request.form(max_files=0)
    if not (version := str(data.get("version"))[:9]).isdecimal():
        raise HTTPException(400, "Open the sync again.")
    request.app.state.jobs.start(Approval(list(map(str, data.getlist("approve"))), int(version)))
    return redirect("/progress")


ROUTES = [
    Route("/lists", lists),
    Route("/download", download),
    Route("/uploaded", uploaded, methods=["POST"]),
    Route("/sync", planned_sync),
    Route("/sync", start_sync, methods=["POST"]),
]
