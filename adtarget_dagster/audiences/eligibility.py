"""The one gate before every audience, and its account of who is left out."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from adtarget_dagster import charts
from adtarget_dagster.audiences.barring import REASONS, judge_people
from adtarget_dagster.audiences.forgetting import count_erased
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.sql import query


def build_eligibility(build: Build, sources: Sequence[str], minimum_age: int) -> Outcome:
    has = {"has_contacts": build.has("contacts"), "has_logs": build.has("abnormal_users")}
    build.store(judge_people(build.db, list(filter(build.has, sources)), minimum_age, **has))
    _require_ids_for_opt_outs(build)
    counts = dict(build.db.execute("select barred_because, count(*) from stored group by all").fetchall())
    counts["erased"] = counts.get("erased", 0) + count_erased(build.project)
    eligible, barred = counts.get(None, 0), {reason: counts.get(reason, 0) for reason in REASONS}
    [opt_outs] = build.fetch_one("select count(distinct entry) from opt_outs")
    [matched] = build.fetch_one("select count(distinct entry) from opt_out_matches")
    coverage = f"{matched:,} of {opt_outs:,} opt-outs name someone whom the project knows."
    return Outcome(
        summary=_describe(eligible, barred),
        figures={"eligible": eligible, **barred, "opt_outs": opt_outs, "opt_outs_matched": matched},
        checks=[Check("opt_outs_match", bool(matched or not opt_outs), coverage)],
        plots={"Who is left out, and why": _plot(barred)} if any(barred.values()) else {},
    )


def _require_ids_for_opt_outs(build: Build) -> None:
    """Where the address serves as the id, an opt-out that gives only a customer number would bar nobody."""
    [unmatched] = build.fetch_one(query("audiences/gate/opt_outs_without_address"))
    if unmatched:
        raise UserError(
            f"{unmatched:,} opt-outs give only an id, and the contacts have no ids to match them by, so nothing is "
            'exported. Name the contacts\' id column under [audience], such as columns = { user_id = "Number" }.'
        )


def _describe(eligible: int, barred: Mapping[str, int]) -> str:
    reasons = ", ".join(f"{count:,} {REASONS[reason]}" for reason, count in barred.items() if count)
    everyone = eligible + sum(barred.values())
    return f"{eligible:,} of {everyone:,} people may be in an audience." + (f" Left out: {reasons}." if reasons else "")


def _plot(barred: Mapping[str, int]) -> Figure:
    counts = {REASONS[reason].capitalize(): count for reason, count in barred.items() if count}
    figure = charts.figure(height=0.9 + 0.35 * len(counts))
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(counts), list(counts.values()), color=charts.ACCENT), fmt="{:,.0f}", padding=4)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set_xlabel("People")
    axes.grid(axis="y", visible=False)
    return figure
