"""The page on which an audience is built, previewed, compared and saved."""

from collections.abc import Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from adtarget_dagster.app.choices import read_choices
from adtarget_dagster.app.form import CampaignForm, FieldError, Incomplete, in_form_words
from adtarget_dagster.app.lookup import look_up
from adtarget_dagster.app.pages import freshness, is_live, plan_of, redirect, render
from adtarget_dagster.app.rules import TESTS
from adtarget_dagster.app.saving import save_campaign
from adtarget_dagster.errors import UserError
from adtarget_dagster.preview import Previewer
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.campaigns import Campaign

UNNAMED, PINNED = "New audience", ":pinned"  # no campaign's name has a colon


class Builder:
    """One request's view of the form."""

    def __init__(self, request: Request) -> None:
        self._request, self._plan = request, plan_of(request)
        self._previewer: Previewer = request.app.state.previewer
        self._choices = read_choices(self._plan)
        self._form = CampaignForm(source="items" if self._choices.items else self._first_source)
        self._original: CampaignForm | None = None  # as it was saved when the page was opened
        self._pinned: CampaignForm | None = None
        self._compare = request.query_params.get("compare", "")

    def open(self, name: str | None) -> Response:
        if name is not None:
            if not (campaign := _named(self._plan.settings, name)):
                raise HTTPException(404, "There is no such campaign. It may have been renamed.")
            self._form = self._original = CampaignForm.of(campaign, self._choices.attributes)
        return self._page()

    def submit(self, data: FormData) -> Response:
        self._form, self._compare = CampaignForm.posted(data), str(data.get("compare", ""))
        self._original, self._pinned = (CampaignForm.decoded(str(data.get(key, ""))) for key in ("original", "pinned"))
        if data.get("do") == "pin":
            self._pinned, self._compare = self._form, PINNED
        if data.get("do") == "save":
            try:
                return self._save()
            except UserError as error:
                return self._page(refusal=in_form_words(error))
        return self._page(person=str(data.get("person", "")).strip())

    @property
    def _first_source(self) -> str:
        settings = self._plan.settings
        return "value" if settings.orders else "text" if settings.social else "interest"

    @property
    def _name(self) -> str:
        if self._original:
            return self._original.name
        if self._form.name.casefold() in (each.name.casefold() for each in self._plan.settings.campaigns):
            raise FieldError("name", "Another campaign has that name. Choose a new one.")
        return self._form.name or UNNAMED

    @property
    def _was_edited_elsewhere(self) -> bool:
        """A preview has others' edits to the campaign, which the form does not show."""
        saved = self._original and _named(self._plan.settings, self._original.name)
        return bool(saved and CampaignForm.of(saved, self._choices.attributes) != self._original)

    def _changes(self, form: CampaignForm) -> dict[str, Any]:
        if self._original and not _named(self._plan.settings, self._original.name):
            raise UserError("This campaign was renamed or removed after you opened it.")
        return form.changes(self._original, self._choices.attributes)

    def _save(self) -> Response:
        if not (self._original or self._form.name):
            raise FieldError("name", "Give the campaign a name.")
        name, changes = self._name, self._changes(self._form)
        with self._previewer.dry_run(self._plan, name, changes) as dry_run:  # a mistake must not break the next run
            if not (plan := dry_run.preview().plan)["members"]:
                raise UserError(plan["note"])
        save_campaign(self._plan.project, name, changes, lambda settings: self._check_unchanged(settings, changes))
        self._request.app.state.jobs.start(saved=name)
        return redirect("/progress")

    def _check_unchanged(self, settings: Settings, changes: Mapping[str, Any]) -> None:
        """Others' edits to other keys stay. An edit to the same key is for a person to settle."""
        attributes, campaign = self._choices.attributes, _named(settings, self._name)
        if bool(campaign) != bool(self._original):
            raise UserError("Someone added or removed this campaign just now. Open it again.")
        if campaign and self._original:
            now, then = (
                form.as_keys(attributes) | {"seed_users": form.seeds_digest}
                for form in (CampaignForm.of(campaign, attributes), self._original)
            )
            if clashes := [key for key, value in changes.items() if now.get(key) not in (then.get(key), value)]:
                raise UserError(
                    f"Someone else changed the same setting (`{clashes[0]}`) after you opened this page. "
                    "Open the campaign again to see their change."
                )

    def _page(self, person: str = "", refusal: FieldError | None = None) -> Response:
        settings, state = self._plan.settings, "current" if is_live(self._request) else freshness(self._plan)
        shown: dict[str, Any] = dict.fromkeys(["insights", "other", "standing", "problem", "other_problem"])
        has_people = bool(settings.orders or settings.social or settings.interests)
        if state != "empty" and has_people:
            shown |= self._try(person)
        problem = refusal or shown["problem"]
        shown |= {"problem": problem, "is_refused": bool(refusal)}
        shown["is_hint"] = isinstance(problem, Incomplete) and not refusal
        forms = {"form": self._form, "original": self._original, "pinned": self._pinned, "compare": self._compare}
        facts = {"settings": settings, "choices": self._choices, "freshness": state, "has_people": has_people}
        facts["was_edited_elsewhere"] = self._was_edited_elsewhere
        status = 422 if refusal else 200
        return render(self._request, "builder.html", status, **shown, **forms, **facts, TESTS=TESTS, PINNED=PINNED)

    def _try(self, person: str) -> dict[str, Any]:
        from adtarget_dagster.app.insights import insights_of  # the scoring API starts without its libraries

        try:
            with self._previewer.dry_run(self._plan, self._name, self._changes(self._form)) as dry_run:
                found = {"insights": insights_of(dry_run), "standing": look_up(dry_run, person) if person else None}
        except UserError as error:
            return {"problem": in_form_words(error)}
        try:
            if pinned := self._compare == PINNED and self._pinned:
                name, changes = self._name, self._changes(pinned)
            elif _named(self._plan.settings, self._compare):
                name, changes = self._compare, {}
            else:
                return found
            with self._previewer.dry_run(self._plan, name, changes) as dry_run:
                return found | {"other": insights_of(dry_run)}
        except UserError as error:
            return found | {"other_problem": in_form_words(error)}


def _named(settings: Settings, name: str) -> Campaign | None:
    return next((each for each in settings.campaigns if each.name == name), None)


async def audience(request: Request) -> Response:
    """The form is posted even for a preview, so that no address in it reaches a URL, a log or the browser's history."""
    builder = await run_in_threadpool(Builder, request)
    if request.method != "POST":
        return await run_in_threadpool(builder.open, request.query_params.get("campaign"))
    return await run_in_threadpool(builder.submit, await request.form(max_files=0))


ROUTES = [Route("/audience", audience, methods=["GET", "POST"])]
