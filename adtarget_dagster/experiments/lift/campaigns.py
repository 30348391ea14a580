"""A campaign's hold-out as an experiment, with outcomes from the conversions or the orders."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path

import pandas as pd

from adtarget_dagster.audiences.fields import CONVERSIONS
from adtarget_dagster.audiences.holdout import stage_uploaded_members
from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.lift.bins import Segments
from adtarget_dagster.experiments.lift.cells import sum_up
from adtarget_dagster.experiments.lift.designs import HELD_OUT, SHOWN
from adtarget_dagster.experiments.lift.email_keys import register_email_keys
from adtarget_dagster.experiments.lift.history import member_orders
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.inputs.headers import mentions
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.warehouse.sql import query

_TIME_WORDS = r"date|datetime|timestamp|datum|fecha|(time|day|at|on|when)( utc)?$"
_OTHER_TIMES = r"birth\w*|zone|cancel\w*|refund\w*|updated|modified|sign ?up|joined|first|since|spent|week"


def build_cells(build: Build, ends: Mapping[str, date | None], file: Path | None, options: ReadOptions) -> Outcome:
    """Of the members of the confirmed uploads, and not today's audience, which buyers often leave."""
    dated, figures = True, {}
    if file:
        figures["conversions"], dated = _read_conversions(build, file, options)
        build.engine.stage("converters", query("experiments/converters", has=build.has))
    build.engine.stage("buyers", query("experiments/buyers", has_conversions=bool(file), has=build.has))
    stage_uploaded_members(build, "buyers", options.timezone)
    if file:
        figures["unknown_people"] = figures["conversions"] - build.fetch_one(query("experiments/known_converters"))[0]
    found = [_sum_up_campaign(build, name, end, has_conversions=bool(file), dated=dated) for name, end in ends.items()]
    if cells := [each for each in found if each is not None]:
        build.store(pd.concat(cells))
    else:
        build.store_rows([])
    return Outcome(summary=f"{counted(len(cells), 'uploaded campaign')} summed up.", figures=figures)


def _sum_up_campaign(
    build: Build, name: str, end: date | None, *, has_conversions: bool, dated: bool
) -> pd.DataFrame | None:
    build.engine.stage("members", query("experiments/campaign_members", campaign=name))
    members = query("experiments/campaign_people", has_conversions=has_conversions, dated=dated, end=end or date.max)
    people = build.engine.fetch(members).to_pandas()
    if people.empty:
        return None
    start = people["starts_at"].min()
    orders = member_orders(build, start.date(), end) if build.has("order_lines") else None
    outcomes = dict(orders.outcomes) if orders else {}
    if has_conversions:
        if orders and orders.last_day < start.date():
            outcomes.clear()  # orders that end before the upload say nothing of its revenue
        outcomes["conversion"] = people["converted"].to_numpy(float)
    [last] = build.fetch_one(f"select max(time) from {'conversions' if has_conversions else 'order_lines'}")
    if last and end:
        last = min(last, datetime.combine(end, time.max))
    arms = Segments((~people["holdout"]).to_numpy(int), [HELD_OUT, SHOWN])
    return sum_up(arms, outcomes, {}, orders).assign(
        experiment=name,
        measured_until=pd.Timestamp(last),
        first_version=people["uploaded_version"].min(),
        last_version=people["uploaded_version"].max(),
        uploaded_at=start,
    )


def _read_conversions(build: Build, file: Path, options: ReadOptions) -> tuple[int, bool]:
    """Make the tables `conversions` and `conversion_emails`. Return the number of rows, and whether they have dates."""
    report = read_table(build.db, file, CONVERSIONS, into="conversions", options=options)
    if not {"user_id", "email"} & set(report.found):
        raise UserError(f"{report.path} has no column 'user_id' or 'email'. Add one, or name it in audience.columns.")
    times = [each for each in report.unused if mentions(each, _TIME_WORDS) and not mentions(each, _OTHER_TIMES)]
    if "time" not in report.found and len(times) == 1:
        options = replace(options, columns={"time": times[0], **options.columns})
        report = read_table(build.db, file, CONVERSIONS, into="conversions", options=options)
    build.set_aside(build.project.name_of(file), report.set_aside)
    dated = "time" in report.found
    if not dated and (times or "time" in options.columns):
        raise UserError(
            f"{report.path}: it is not clear when each conversion took place, and those before an upload must not "
            f'count. Name the column under [audience]: columns = {{ time = "{times[0] if times else "..."}" }}.'
        )
    register_email_keys(build.db, "select line, email from conversions", into="conversion_emails")
    return report.kept, dated
