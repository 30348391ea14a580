"""Setting a file of conversions against each campaign's two arms."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from adtarget_dagster.audiences.fields import CONVERSIONS
from adtarget_dagster.audiences.holdout import stage_uploaded_members
from adtarget_dagster.audiences.lift import Arm, Lift, describe_lift, measure_lift
from adtarget_dagster.audiences.plots import plot_lift
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.emails import read_emails
from adtarget_dagster.inputs.headers import mentions
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.warehouse.sql import query

_FEW = 0.05  # of the conversions
_TIME_WORDS = r"date|datetime|timestamp|datum|fecha|(time|day|at|on|when)( utc)?$"
_OTHER_TIMES = r"birth\w*|zone|cancel\w*|refund\w*|updated|modified|sign ?up|joined|first|since|spent|week"


def measure_campaigns(build: Build, file: Path, section: FileSection, campaigns: Sequence[str], zone: str) -> Outcome:
    """Compare the members of the confirmed uploads, and not today's audience, which buyers often leave."""
    conversions, dated = _read_conversions(build, file, section)
    build.engine.stage("converters", query("audiences/converters", has=build.has))
    stage_uploaded_members(build, "converters", zone)
    uploaded = {
        row["campaign"]: row for row in build.engine.fetch(query("audiences/arm_conversions", dated=dated)).to_pylist()
    }
    current = {row["campaign"]: row for row in build.engine.fetch(query("audiences/arm_sizes")).to_pylist()}
    [last] = build.fetch_one("select max(time) from conversions")
    rows = [
        _measured(uploaded[name], last)
        if name in uploaded
        else _not_uploaded(name, current.get(name, {}), build.schema)
        for name in campaigns
    ]
    build.store_rows(rows)
    [known] = build.fetch_one(query("audiences/known_converters"))
    coverage = f"Of {conversions:,} conversions, {conversions - known:,} name nobody known."
    measured = [row for row in rows if row["lift"] is not None]
    return Outcome(
        summary=" ".join(map(describe_lift, rows)),
        figures={"conversions": conversions, "unknown_people": conversions - known},
        checks=[Check("conversions_match", known >= _FEW * conversions, coverage)],
        plots={"Lift against the hold-out": plot_lift(measured)} if measured else {},
    )


def _read_conversions(build: Build, file: Path, section: FileSection) -> tuple[int, bool]:
    """Make the tables `conversions` and `conversion_emails`. Return the number of rows, and whether they have dates."""
    report = read_table(build.db, file, CONVERSIONS, into="conversions", options=build.read_options(section))
    if not {"user_id", "email"} & set(report.found):
        raise UserError(f"{report.path} has no column 'user_id' or 'email'. Add one, or name it in audience.columns.")
    times = [each for each in report.unused if mentions(each, _TIME_WORDS) and not mentions(each, _OTHER_TIMES)]
    if "time" not in report.found and len(times) == 1:
        options = build.read_options(section, columns={"time": times[0]} | section.columns)
        report = read_table(build.db, file, CONVERSIONS, into="conversions", options=options)
    build.set_aside(build.project.name_of(file), report.set_aside)
    dated = "time" in report.found
    if not dated and (times or "time" in section.columns):
        raise UserError(
            f"{report.path}: it is not clear when each conversion took place, and those before an upload must not "
            f'count. Name the column under [audience]: columns = {{ time = "{times[0] if times else "..."}" }}.'
        )
    cells = build.db.execute("select line, email from conversions where email is not null").fetchall()
    found = [(line, email.key) for line, cell in cells for email in read_emails(cell)]
    lines, keys = (pa.array([each[place] for each in found], pa.int64()) for place in (0, 1))
    build.db.register("conversion_emails", pa.table({"line": lines, "email_key": keys}))
    return report.kept, dated


def _measured(arms: dict[str, Any], last_conversion: datetime | None) -> dict[str, Any]:
    lift = measure_lift(Arm(arms["shown"], arms["shown_converted"]), Arm(arms["held_out"], arms["held_out_converted"]))
    return arms | lift._asdict() | {"basis": "confirmed uploads", "last_conversion": last_conversion}


def _not_uploaded(campaign: str, sizes: dict[str, Any], columns: Iterable[str]) -> dict[str, Any]:
    known = {"campaign": campaign, "basis": "current audience", "shown": 0, "held_out": 0} | sizes
    return dict.fromkeys(columns) | known | Lift(verdict="not uploaded")._asdict()
