"""Experiments that were run elsewhere, from their files of people."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.lift import bins
from adtarget_dagster.experiments.lift.arms import read_arms
from adtarget_dagster.experiments.lift.cells import sum_up
from adtarget_dagster.experiments.lift.email_keys import register_email_keys
from adtarget_dagster.experiments.lift.fields import PEOPLE
from adtarget_dagster.experiments.lift.history import MemberOrders, member_orders
from adtarget_dagster.inputs.fields import Field, ReadReport
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.experiments import ExperimentFile
from adtarget_dagster.warehouse.sql import query

_AT_ONCE = 4  # attributes, each of which is copied as text


class _Summed(NamedTuple):
    cells: pd.DataFrame
    repeats: str
    unmatched: str


def build_cells(build: Build, experiments: Sequence[ExperimentFile]) -> Outcome:
    summed = [_sum_up_file(build, each) for each in experiments]
    build.store(pd.concat([each.cells for each in summed]).reindex(columns=list(build.schema)))
    repeats = " ".join(each.repeats for each in summed if each.repeats)
    unmatched = " ".join(each.unmatched for each in summed if each.unmatched)
    return Outcome(
        summary=f"{counted(len(experiments), 'experiment')} summed up.",
        checks=[Check("one_row_each", not repeats, repeats), Check("people_match_orders", not unmatched, unmatched)],
    )


def _sum_up_file(build: Build, experiment: ExperimentFile) -> _Summed:
    attributes = {f"attribute_{number}": name for number, name in enumerate(dict.fromkeys(experiment.attributes))}
    report = _read(build, experiment, attributes)
    people = build.engine.fetch(query("experiments/file_people"))
    segments = _segments(build, attributes, people["member"].to_numpy())
    build.engine.drop("file_rows")
    build.db.register("file_people", people.select(["member", "user_id", "email"]))
    arms = read_arms(experiment, people["arm"])
    outcomes = _own_outcomes(report, people)
    orders = _orders(build, experiment, report, needed=not outcomes)
    cells = sum_up(arms, outcomes or required(orders).outcomes, segments, orders).assign(
        experiment=experiment.name, measured_until=pd.Timestamp(orders.last_day) if orders and not outcomes else None
    )
    repeats = unmatched = ""
    if spare := report.kept - len(people):
        repeats = (
            f"{experiment.name}: {counted(spare, 'row')} had no arm or repeated a person. "
            "A person's rows count as one, and anyone in two arms is left out."
        )
    if orders and not orders.known:
        unmatched = f"{experiment.name}: none of its people has an order. Do both files use the same ids?"
    return _Summed(cells, repeats, unmatched)


def _read(build: Build, experiment: ExperimentFile, attributes: dict[str, str]) -> ReadReport:
    # A column such as "spend" that is listed as an attribute is not the test's revenue.
    taken = set(map(normalise, attributes.values()))
    fields = [
        replace(each, aliases=tuple(name for name in each.aliases if normalise(name) not in taken)) for each in PEOPLE
    ]
    fields += [Field(column, blank_ok=True) for column in attributes]
    path, columns = required(experiment.people), experiment.columns | attributes
    # Leaving out the rows whose outcome cannot be read would bias the result.
    report = build.read(path, fields, into="file_rows", section=experiment, columns=columns, max_set_aside=0)
    roles = {place: name for name, place in report.positions.items() if name not in (*attributes, "email")}
    for column, name in attributes.items():
        if role := roles.get(report.positions[column]):
            raise UserError(
                f"{path}: '{name}' is listed under attributes of '{experiment.name}', but is read as {role}. "
                "Attributes must be known before the test. If it was, rename the column."
            )
    return report


def _segments(build: Build, attributes: dict[str, str], lines: np.ndarray) -> dict[str, bins.Segments]:
    """Of the rows on these lines. Sorting so much text in SQL would take longer than all the analysis."""
    rows, columns = build.db.table("file_rows"), list(attributes)
    found: list[bins.Segments] = []
    places = np.searchsorted(rows.select("line").fetchnumpy()["line"], lines)
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        for first in range(0, len(columns), _AT_ONCE):
            texts = rows.select(*columns[first : first + _AT_ONCE]).to_arrow_table()
            found += threads.map(lambda column: bins.of_text(column.take(places)), texts.columns)
    return dict(zip(attributes.values(), found, strict=True))


def _own_outcomes(report: ReadReport, people: pa.Table) -> dict[str, np.ndarray]:
    outcomes = {}
    if {"converted", "conversions"} & set(report.found):
        outcomes["conversion"] = people["converted"].to_numpy().astype(float)
    if "revenue" in report.found:
        revenue = people["revenue"].to_numpy()
        outcomes = {"conversion": (revenue > 0).astype(float)} | outcomes | {"revenue": revenue}
    return outcomes


def _orders(build: Build, experiment: ExperimentFile, report: ReadReport, *, needed: bool) -> MemberOrders | None:
    lacks = {
        "[orders]": not build.has("order_lines"),
        "a `start`": not experiment.start,
        "a column 'user_id' or 'email'": not {"user_id", "email"} & set(report.found),
    }
    if missing := [what for what, lacking in lacks.items() if lacking]:
        if needed:
            raise UserError(
                f"{report.path} has no column 'converted' or 'revenue'. Add one, or name it under columns. "
                f"To take the outcomes from the orders, '{experiment.name}' needs {' and '.join(missing)}."
            )
        return None
    register_email_keys(build.db, "select member, email from file_people", into="member_emails")
    build.engine.stage("members", query("experiments/file_members", start=experiment.start, has=build.has))
    return member_orders(build, required(experiment.start), experiment.end)
