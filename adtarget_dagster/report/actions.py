"""What to do next, most urgent first. The report, the app and `adtarget run` all lead with it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from adtarget_dagster.language.plurals import counted
from adtarget_dagster.report.data import ReportData, Row
from adtarget_dagster.report.formats import money, shown
from adtarget_dagster.report.setup import RemovalList

_MAX_NAMED = 3  # in an action's line
_SYNC_NOTES = {
    "needs approval": "waits for approval",
    "failed": "the last sync failed",
    "behind": "the last sync did not finish",
}


class Item(NamedTuple):
    """One of the campaigns, lists or ads that an action is about."""

    name: str
    note: str = ""
    files: Sequence[str] = ()


class Action(NamedTuple):
    kind: str  # remove, sync, upload, fix, stop, scale, budget, try or wait
    title: str
    detail: str
    items: Sequence[Item]
    section: str  # of the report, where the rest is

    @property
    def line(self) -> str:
        """For a terminal. Every removal list is named, with a line for each folder."""
        if self.kind == "remove":
            return "\n   ".join([f"{self.title}:", *map(_files_of, self.items)])
        names = list(dict.fromkeys(" ".join(item.name.split()) for item in self.items))
        more = f" and {len(names) - _MAX_NAMED:,} more" if names[_MAX_NAMED:] else ""
        return f"{self.title}: {', '.join(names[:_MAX_NAMED])}{more}"


def _files_of(item: Item) -> str:
    return ", ".join([*item.files[:1], *(PurePath(file).name for file in item.files[1:])]) or item.name


def next_actions(data: ReportData) -> list[Action]:
    steps = (_removals, _syncs, _uploads, _shortfalls, _verdicts, _budget, _new_ads, _unfinished_tests)
    return [action for step in steps for action in step(data) if action.items]


def _removals(data: ReportData) -> Iterator[Action]:
    by_hand = [each for each in data.removals if each.platform not in data.setup.accounts]
    yield Action(
        "remove",
        f"Upload {counted(len(by_hand), 'removal list')} first",
        "These people have opted out or left the audience, and may see your ads until you do. On each platform, "
        f"upload the file as people to remove. {_confirm(data)}",
        _removal_items(data, by_hand),
        "lists",
    )
    items = _removal_items(data, [each for each in data.removals if each not in by_hand])
    named = {each[:2] for each in data.removals if each not in by_hand}
    for status in data.synced:
        name, is_former = (
            f"{status.campaign} on {status.platform}",
            data.setup.accounts.get(status.platform) != status.account,
        )
        if is_former and (status.people or status.to_remove or status.state != "synced"):
            items.append(Item(name, f"The account {status.account} is no longer a destination, and must be emptied."))
        elif status.to_remove and status[:2] not in named:
            items.append(Item(name, f"{counted(status.to_remove, 'row')} still to remove."))
    yield Action(
        "remove",
        "Send the removals with `adtarget sync`",
        "These people may see your ads until the platform confirms. Removals need no approval.",
        items,
        "sync",
    )


def _removal_items(data: ReportData, removals: Iterable[RemovalList]) -> list[Item]:
    files: dict[str, list[str]] = {}
    for each in removals:
        files.setdefault(each.campaign, []).append(each.file)
    gone = "This campaign was renamed or dropped, so everyone must come off its lists."
    return [Item(name, "" if name in data.setup.lists else gone, own) for name, own in files.items()]


def _syncs(data: ReportData) -> Iterator[Action]:
    statuses = {each[:2]: each for each in data.synced if data.setup.accounts.get(each.platform) == each.account}
    items = []
    for row in data.rows("exports"):
        status = statuses.get((row["campaign"], row["platform"]))
        if row["file"] and row["platform"] in data.setup.accounts:
            if status is None:
                note = "has never been sent, and waits for approval"
            elif status.state in _SYNC_NOTES:
                note = _SYNC_NOTES[status.state]
            elif status.state == "synced" and row["is_due"]:
                note = "the lists have changed since it was synced"
            else:
                continue
            why = status.note if status and status.note else ""
            items.append(Item(f"{row['campaign']} on {row['platform']}", f"{note.capitalize()}. {why}".strip()))
    yield Action(
        "sync",
        f"Send {counted(len(items), 'list')} with `adtarget sync`",
        "It asks before it sends a list that needs approval.",
        items,
        "sync",
    )


def _uploads(data: ReportData) -> Iterator[Action]:
    files: dict[str, list[str]] = {}
    for row in data.where("exports", is_due=True, large_enough=True):
        if row["platform"] not in data.setup.accounts and (data.folder / row["file"]).exists():  # else withdrawn
            files.setdefault(row["campaign"], []).append(row["file"])
    yield Action(
        "upload",
        f"Upload {counted(sum(map(len, files.values())), 'audience list')}",
        f"Upload each to the platform in its name, if you advertise there. {_confirm(data)}",
        [Item(name, files=own) for name, own in files.items()],
        "lists",
    )


def _confirm(data: ReportData) -> str:
    return f"Then confirm with `adtarget uploaded --version {data.version or 'N'}`."


def _shortfalls(data: ReportData) -> Iterator[Action]:
    items = []
    for plan in data.rows("campaign_plans"):
        lists = [row for row in data.where("exports", campaign=plan["campaign"]) if row["file"]]
        if not plan["members"]:
            items.append(Item(plan["campaign"], plan["note"]))
        elif lists and not any(row["large_enough"] for row in lists):
            least = min(row["minimum"] for row in lists)
            items.append(Item(plan["campaign"], f"No platform takes a list of under {least:,} people."))
    yield Action("fix", f"Find more people for {counted(len(items), 'campaign')}", "", items, "campaigns")


def _verdicts(data: ReportData) -> Iterator[Action]:
    """What loses money comes before what could make more."""
    measured = "Measured against people who did not get it."
    lost, won = (
        [_arm(data, row) for row in data.where("experiment_results", advice=each)] for each in ("stop", "scale")
    )
    yield Action("stop", "Stop what did not pay", measured, lost, "results")
    yield _ads_to(data, "pause", "stop", "Stop {}")
    yield Action("scale", "Keep or repeat what worked", measured, won, "results")
    yield _ads_to(data, "scale", "scale", "Spend more on {}")
    yield _ads_to(data, "run again", "scale", "Run {} again")


def _ads_to(data: ReportData, advice: str, kind: str, title: str) -> Action:
    ads = sorted((row for row in data.ads if row["action"] == advice), key=lambda row: -(row["spend"] or 0))
    noun = ads[0]["level"].replace("_", " ") if ads else ""
    return Action(kind, title.format(counted(len(ads), noun)), "", [_ad(data, row) for row in ads], "ads")


def _arm(data: ReportData, row: Row) -> Item:
    note = f"{row['finding']}: about {row['buyers']:+,.0f} buyers"
    if row["cost_per_buyer"] is not None:
        note += f", at {money(row['cost_per_buyer'], data.currency)} each"
    if row["payback"] is not None:
        note += f", and {money(row['payback'], data.currency)} of revenue for each {money(1, data.currency)} spent"
    return Item(row["name"], f"{note}.")


def _ad(data: ReportData, row: Row) -> Item:
    facts = [f"In “{row['test']}”"] if row["tests"] > 1 else []
    if row["spend"]:
        results = f"{shown(row['results'], 'about')} {row['kind']}{'' if row['results'] == 1 else 's'}"
        facts.append(f"{money(row['spend'], row['currency'] or data.currency)} bought {results}")
    return Item(row["variant"], f"{', '.join(facts)}. {row['reason']}" if facts else row["reason"])


def _budget(data: ReportData) -> Iterator[Action]:
    if not (rows := data.rows("budget_plan")) or not (total := data.setup.budget):
        return
    currency, spent = data.budget_currency, sum(row["amount"] for row in rows)
    items = [Item(row["name"], money(row["amount"], currency)) for row in rows if row["amount"]]
    title, detail = f"Share out the next {money(total, currency)}", ""
    if total - spent > 0.01 * total:
        title = f"Spend only {money(spent, currency)} of the next {money(total, currency)}"
        detail = "Nothing seen so far shows that the rest would be well spent."
    if not items:
        title, items = f"Hold back the next {money(total, currency)}", [Item(r["name"], r["reason"]) for r in rows]
    yield Action("budget", title, detail, items, "budget")


def _new_ads(data: ReportData) -> Iterator[Action]:
    tried = {row["variant"] for row in data.ads}
    ads = [row for row in data.rows("ad_variants") if not tried & {row["variant"], row["headline"]}]
    yield Action(
        "try",
        f"Test {counted(len(ads), 'new ad')}",
        "They are drafts: read them in exports/ad_variants.csv before they run.",
        [Item(f"“{row['headline']}”", ": ".join(filter(None, [row["campaign"], row["audience"]]))) for row in ads],
        "new-ads",
    )


def _unfinished_tests(data: ReportData) -> Iterator[Action]:
    items = [Item(row["name"], f"{row['finding']}.") for row in data.where("experiment_results", advice="wait")]
    items += [
        Item(row["campaign"], "No sales data from after its upload yet.")
        for row in data.where("campaign_lift", verdict="no data yet")
    ]
    section = "results" if items else "ads"
    items += [
        Item(row["test"], f"None is clearly ahead on {row['kind']}s yet.")
        for row in data.ads
        if row["is_undecided"] and row["place"] == 1
    ]
    yield Action("wait", f"Give {counted(len(items), 'test')} more time", "", items, section)
