"""Setting a file of conversions against each campaign's two arms."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.identifiers import read_emails
from adtarget_dagster.audiences.identities import join_sources
from adtarget_dagster.audiences.lift import Arm, measure_lift
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadReport
from adtarget_dagster.warehouse.sql import query


def find_converters(db: DuckDBPyConnection, reading: ReadReport) -> None:
    """Turn the table `conversions` into `converters` (line, campaign, person, token)."""
    if not {"user_id", "email"} & set(reading.found):
        raise UserError(f"{reading.path} has no column 'user_id' or 'email'. Add one, or name it in audience.columns.")
    join_sources(db)
    cells = db.execute("select line, email from conversions where email is not null").fetchall()
    found = [(line, email.key) for line, cell in cells for email in read_emails(cell)]
    lines, keys = (pa.array([each[place] for each in found], pa.int64()) for place in (0, 1))
    db.register("conversion_emails", pa.table({"line": lines, "email_key": keys}))
    db.execute(f"create temp table converters as {query('audiences/converters').text}")


def lift_of(db: DuckDBPyConnection, campaign: str, uploaded: Mapping[str, bool]) -> dict[str, Any]:
    """Compare the members of the confirmed uploads if there are any, since buyers often leave today's audience."""
    arms = uploaded or {
        token: arm == "true" for token, arm in db.execute(query("audiences/arms", campaign=campaign).text).fetchall()
    }
    bought = "select distinct token from converters where campaign is null or lower(campaign) = lower($1)"
    converted = [arms[token] for (token,) in db.execute(bought, [campaign]).fetchall() if token in arms]
    shown, held_out = (Arm(list(arms.values()).count(arm), converted.count(arm)) for arm in (False, True))
    return {
        "campaign": campaign,
        "basis": "confirmed uploads" if uploaded else "current audience",
        "shown": shown.people,
        "shown_converted": shown.converted,
        "held_out": held_out.people,
        "held_out_converted": held_out.converted,
        **measure_lift(shown, held_out)._asdict(),
    }


def count_strangers(db: DuckDBPyConnection, campaigns: list[str]) -> tuple[int, int]:
    """How many conversions name nobody whom the project knows, and how many name no campaign of its."""
    known = "select line from converters where person in (select user_id from eligibility)"
    counts = f"""
        select
            count(*) filter (where line not in ({known})),
            count(*) filter (where not list_contains($1, lower(campaign)))
        from conversions
    """
    return db.execute(counts, [[name.lower() for name in campaigns]]).fetchall()[0]
