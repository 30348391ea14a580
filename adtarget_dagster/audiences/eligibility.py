"""The one gate before every audience, and its account of who is left out."""

from collections.abc import Mapping, Sequence

from duckdb import DuckDBPyConnection

from adtarget_dagster import charts
from adtarget_dagster.audiences.barring import REASONS, judge_people
from adtarget_dagster.audiences.forgetting import count_erased
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.sql import query

_TOO_MANY_STRANGERS = 5  # fewer ids of an unknown kind may be typing mistakes
_TWINS = " Records that share an address or a number count apart here, and as one person in a campaign."


def build_eligibility(build: Build, sources: Sequence[str], minimum_age: int) -> Outcome:
    has = {"has_contacts": build.has("contacts"), "has_logs": build.has("abnormal_users")}
    build.store(judge_people(build.db, list(filter(build.has, sources)), minimum_age, **has))
    coverage = check_opt_outs_by_id(build.db, has_contacts=build.has("contacts"))
    counts = dict(build.db.execute("select barred_because, count(*) from stored group by all").fetchall())
    counts["erased"] = counts.get("erased", 0) + count_erased(build.project)
    eligible, barred = counts.get(None, 0), {reason: counts.get(reason, 0) for reason in REASONS}
    [opt_outs] = build.fetch_one("select count(distinct entry) from opt_outs")
    [matched] = build.fetch_one("select count(distinct entry) from opt_out_matches")
    has_twins = build.has("persons") and build.fetch_one("select count(*) from persons")[0]
    return Outcome(
        summary=_describe(eligible, barred) + (_TWINS if has_twins else ""),
        figures={"eligible": eligible, **barred, "opt_outs": opt_outs, "opt_outs_matched": matched},
        checks=[coverage],
        plots={"Who is left out, and why": _plot(barred)} if any(barred.values()) else {},
    )


def check_opt_outs_by_id(db: DuckDBPyConnection, *, has_contacts: bool) -> Check:
    """An address that nobody has is in no list. An id that nobody has may be a contact's id in another system."""
    counted = query("audiences/gate/id_only_opt_outs", enough=_TOO_MANY_STRANGERS)
    [(by_id, matched, strangers)] = db.execute(counted.text).fetchall()
    if strangers and has_contacts:
        raise UserError(
            f"{strangers:,} opt-outs give only an id, of a kind that no contact has, so they would bar nobody and "
            'nothing is exported. Name the contacts\' column of those ids with columns = { user_id = "Number" } under '
            "[audience], or link them in audience.identities. Or export the opt-outs again with their addresses, and "
            "withdraw the old file with `adtarget readmit --file OLD_FILE`."
        )
    detail = f"{matched:,} of the {by_id:,} opt-outs that give only an id name someone whom the project knows."
    return Check("opt_outs_match", bool(matched or not by_id), detail)


def _describe(eligible: int, barred: Mapping[str, int]) -> str:
    reasons = ", ".join(f"{count:,} {REASONS[reason]}" for reason, count in barred.items() if count)
    everyone = eligible + sum(barred.values())
    return f"{eligible:,} of {everyone:,} people may be in an audience." + (f" Left out: {reasons}." if reasons else "")


def _plot(barred: Mapping[str, int]) -> charts.Plot:
    rows = [charts.Bar(REASONS[reason].capitalize(), count) for reason, count in barred.items() if count]
    return charts.Plot([charts.bars(rows, "{:,.0f}".format)], "People, each counted for one reason.")
