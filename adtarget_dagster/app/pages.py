"""Rendering a page, and the pages that only show what the last run found."""

from pathlib import Path

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from adtarget_dagster.app.masking import masked
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import is_current
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.report.page import environment, open_report

_TEMPLATES = Path(__file__).with_name("templates")


def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    templates = environment(_TEMPLATES)
    templates.filters["masked"] = lambda html: Markup(masked(html))
    shared = {"path": request.url.path, "project": request.app.state.folder.name, "job": request.app.state.jobs.latest}
    return HTMLResponse(templates.get_template(template).render(shared | values, is_live=is_live(request)), status)


def is_live(request: Request) -> bool:
    """The page's script asks again, and takes only the parts that are marked `data-live`."""
    return "x-live" in request.headers


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303)


def plan_of(request: Request) -> Plan:
    return open_plan(request.app.state.folder)


def freshness(plan: Plan) -> str:
    """One of empty, stale and current."""
    if not plan.project.warehouse.committed():
        return "empty"
    return "stale" if "report" in plan.tables and not is_current(plan, "report") else "current"


def home(request: Request) -> Response:
    plan = plan_of(request)
    with open_report(plan) as report:
        return render(request, "home.html", report=report, settings=plan.settings, freshness=freshness(plan))


def results(request: Request) -> Response:
    plan = plan_of(request)
    with open_report(plan) as report:
        return render(request, "results.html", report=report, freshness=freshness(plan))


def whole_report(request: Request) -> Response:
    """The stored file may not know yet that it is outdated."""
    plan = plan_of(request)
    if freshness(plan) != "current" or "report" not in plan.tables:
        raise UserError("The report is out of date, or not made yet. Update the project first.")
    return HTMLResponse(masked((plan.project.folder / "report.html").read_text("utf-8")))


def start_run(request: Request) -> Response:
    request.app.state.jobs.start()
    return redirect("/progress")


def progress(request: Request) -> Response:
    return render(request, "progress.html") if request.app.state.jobs.latest else redirect("/")


def styles(request: Request) -> Response:
    return Response(environment(_TEMPLATES).get_template("app.css").render(), media_type="text/css")


ROUTES = [
    Route("/", home),
    Route("/results", results),
    Route("/report", whole_report),
    Route("/run", start_run, methods=["POST"]),
    Route("/progress", progress),
    Route("/app.css", styles),
]
