"""Renders the report, or a part of it for the app."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from adtarget_dagster.audiences import RULES
from adtarget_dagster.build.findings import stored_manifests
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.clicks import MODEL_NAMES
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.report.actions import next_actions
from adtarget_dagster.report.data import ReportData
from adtarget_dagster.report.formats import breakable, prose, shown
from adtarget_dagster.report.setup import setup_of
from adtarget_dagster.report.terms import terms_in
from adtarget_dagster.warehouse.engine import connect

_HERE = Path(__file__).parent

# The titles of the sections in templates/, and then of the appendix's, which are in the features' folders.
SECTIONS = {
    "actions": "What to do next",
    "campaigns": "Campaigns",
    "results": "What the campaigns added",
    "ads": "Ads already run",
    "budget": "Budget",
    "new-ads": "New ads to test",
    "lists": "Lists",
    "sync": "Sync",
    "problems": "Data problems",
}
APPENDIX = {
    "audiences": "Audiences",
    "customers": "Customers",
    "targeting": "Targeting",
    "interests": "Interests",
    "surveys": "Survey and segments",
    "experiments": "Experiments",
    "clicks": "Clicks",
}


class Report:
    def __init__(self, data: ReportData) -> None:
        self.data = data
        self.actions = next_actions(self.data)

    def page(self) -> str:
        main, appendix = (
            {name: (title, body) for name, title in titles.items() if (body := self.section(name))}
            for titles in (SECTIONS, APPENDIX)
        )
        terms = terms_in("".join(body for _, body in (main | appendix).values()))
        return str(self._render("report.html", main=main, appendix=appendix, terms=terms))

    def section(self, name: str) -> Markup:
        """Without its title, and empty if the project has nothing for it."""
        return self._render(f"{name}/report.html" if name in APPENDIX else f"sections/{name}.html")

    def card(self, campaign: str) -> Markup:
        return Markup().join(
            self._render("card.html", plan=plan) for plan in self.data.where("campaign_plans", campaign=campaign)
        )

    def _render(self, template: str, **values: object) -> Markup:
        return Markup(environment().get_template(template).render(values, data=self.data, report=self).strip())


@contextmanager
def open_report(plan: Plan) -> Iterator[Report]:
    """Of the tables as they are stored, stale or not, except those whose columns have changed. It takes no lock."""
    manifests = {
        partition: manifest
        for partition, manifest in stored_manifests(plan, list(plan.tables)).items()
        if manifest.schema == plan.tables[partition.table].stored_schema(plan.settings)
    }
    groups = {name: table.group for name, table in plan.tables.items()}
    with connect() as db:
        yield Report(ReportData(plan.project, db, manifests, groups, setup_of(plan.settings)))


@cache
def environment(*folders: Path) -> Environment:
    """The report's templates, filters and macros, after any in these folders."""
    templates = Environment(
        loader=FileSystemLoader([*folders, _HERE / "templates", _HERE.parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"shown": shown, "prose": prose, "breakable": breakable, "counted": counted}
    templates.globals |= {"RULES": RULES, "MODEL_NAMES": MODEL_NAMES, "SECTIONS": SECTIONS}
    return templates
