"""Why one person is in an audience, or out of it."""

from typing import NamedTuple

from adtarget_dagster.app.choices import read_attributes
from adtarget_dagster.app.rules import comparisons, from_condition
from adtarget_dagster.audiences import RULES
from adtarget_dagster.audiences.barring import REASONS
from adtarget_dagster.customers.lists import people_named
from adtarget_dagster.preview import DryRun
from adtarget_dagster.settings.campaigns import chosen_before
from adtarget_dagster.warehouse.sql import query


class Membership(NamedTuple):
    """It never repeats who was asked about."""

    verdict: str
    why: str


def look_up(dry_run: DryRun, person: str) -> Membership:
    """`person` is an id, an alias or an email address."""
    named = sorted(people_named(dry_run.db, dry_run.has, {person}))
    dry_run.has("eligible_ids")
    if not (records := dry_run.db.execute(query("app/person", ids=named).text).fetchall()):
        barred = [reason for (reason,) in _of(dry_run, "eligibility", "barred_because", named)]
        if not barred:
            return Membership("Not found", "Nobody in your data has that id or address. Someone erased has none.")
        if reason := next(filter(barred.__contains__, REASONS), None):
            return Membership("Out of every audience", f"They are among the people {_barred(reason)}.")
        return Membership(
            "Out of every audience", "They share contact details with someone who may not be advertised to."
        )
    ids, user_keys = map(list, zip(*records, strict=True))
    places = {campaign: rest for campaign, *rest in _of(dry_run, "audiences", "campaign, rank, holdout, reason", ids)}
    if place := places.get(dry_run.campaign.name):
        rank, is_held_out, reason = place
        verdict = "In, but held out from the ads" if is_held_out else "In"
        return Membership(verdict, f"They are number {rank:,}. {reason.removesuffix('.')}.")
    return Membership("Out", _why_out(dry_run, ids, user_keys, list(places)))


def _barred(reason: str) -> str:
    return {"erased": "who were erased", "opted_out": "who opted out"}.get(reason, REASONS[reason])


def _why_out(dry_run: DryRun, ids: list[str], user_keys: list[int], campaigns: list[str]) -> str:
    campaign, [(members, note)] = dry_run.campaign, dry_run.rows("campaign_plans").select("members, note").fetchall()
    broken = {rule for name, rule in _of(dry_run, "rule_removals", "campaign, rule", ids) if name == campaign.name}
    if rule := next(filter(broken.__contains__, RULES), None):
        failed = _failed_rules(dry_run, ids) if rule == "removed_by_where" else []
        return f"They are among those {RULES[rule]}{': ' * bool(failed)}{'; '.join(failed)}."
    if taken := [name for name in chosen_before(campaign, dry_run.plan.settings.campaigns) if name in campaigns]:
        return f"They are in {' and '.join(taken)}, whose members this audience leaves out."
    if campaign.prospects and dry_run.has("purchases") and dry_run.has("campaign_items"):
        [(has_bought,)] = dry_run.db.execute(
            query("app/has_bought", campaign=campaign, user_keys=user_keys).text
        ).fetchall()
        if has_bought:
            return "They have bought it already, and this audience is for first-time buyers."
    seeds = campaign.seed_users
    if isinstance(seeds, list) and people_named(dry_run.db, dry_run.has, set(seeds)).intersection(ids):
        return "They are one of the customers whose look-alikes it looks for."
    if not members:
        return note
    if campaign.uses_orders(bool(dry_run.plan.settings.social)) and max(user_keys) < 0:
        return "They have never ordered, and this audience is chosen by what people bought."
    why = "they do not fit what it is drawn from" if members < campaign.k else f"{members:,} others fit better"
    or_seed = ", or they are in its file of known customers" if seeds and not isinstance(seeds, list) else ""
    return f"No rule leaves them out, but {why}{or_seed}."


def _failed_rules(dry_run: DryRun, ids: list[str]) -> list[str]:
    attributes = read_attributes(dry_run.plan)
    rules, _ = from_condition(dry_run.campaign.where or "", attributes)
    return [
        f"“{words}”" for words, sql in comparisons(rules, attributes) if (True,) not in _of(dry_run, "people", sql, ids)
    ]


def _of(dry_run: DryRun, table: str, columns: str, ids: list[str]) -> list[tuple]:
    rows = f"select {columns} from {table} where user_id in (select unnest(?))"
    return dry_run.db.execute(rows, [ids]).fetchall() if dry_run.has(table) else []
