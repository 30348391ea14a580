"""Filling each campaign's k places with eligible people."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from adtarget_dagster.audiences.holdout import assign_arms
from adtarget_dagster.audiences.pool import Pool
from adtarget_dagster.audiences.sensitive import refused_campaigns
from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.settings.campaigns import Campaign, choosing_order, chosen_before
from adtarget_dagster.targeting import Goal
from adtarget_dagster.warehouse.sql import query

if TYPE_CHECKING:
    from adtarget_dagster.customers.ranking import Ranker, Ranking
    from adtarget_dagster.targeting.chooser import Chooser

# A setting that draws an audience without a brief, and the query for the names that it may hold.
_NAMES = {
    "community": "select distinct community from user_communities",
    "interest": "select distinct interest from item_interests",
    "variant": "select variant from ad_variants where campaign = $campaign",
}
_SCHEMA = pa.schema(
    {"campaign": pa.string(), "rank": pa.int32(), "user_id": pa.string(), "holdout": pa.bool_()}
    | {"score": pa.float64(), "reason": pa.string(), "variant": pa.string()}
)


class ChosenMember(NamedTuple):
    user_id: str
    score: float
    reason: str
    variant: str | None = None  # where the campaign is drawn from one


def fillable(build: Build, campaigns: Sequence[Campaign], has_contacts: bool) -> list[Campaign]:
    """The campaigns that can have members. A brief with no network may still serve the survey's ad copy."""
    for campaign in campaigns:
        lacking = {
            "an [interests] or an [orders] section": (campaign.community or campaign.interest)
            and not build.has("follows"),
            "a [survey] section": campaign.variant and not build.has("ad_variants"),
            "audience.contacts": campaign.variant and not has_contacts,
        }
        if needs := [what for what, absent in lacking.items() if absent]:
            raise UserError(f"adtarget.toml: to be drawn as it is, campaign '{campaign.name}' needs {needs[0]}.")
    refused = refused_campaigns(build.db)
    return [
        each
        for each in campaigns
        if each.name not in refused and has_source(each, build.has("profiles"), build.has("customers"))
    ]


def has_source(campaign: Campaign, has_network: bool, has_orders: bool) -> bool:
    return not campaign.has_brief or has_network or (has_orders and campaign.uses_orders(has_network))


class Selection:
    """Chooses each campaign's members from the eligible people whom its rules allow."""

    def __init__(self, build: Build, campaigns: Sequence[Campaign], screen: Screen, salt: str, horizon: int) -> None:
        self._build, self._db, self._campaigns = build, build.db, campaigns
        self._screen, self._salt, self._horizon = screen, salt, horizon

    def store(self, wanted: Sequence[Campaign]) -> Outcome:
        """Store the members of these campaigns, and report how many each one's rules removed."""
        pool = Pool(self._build)
        chosen: dict[str, pa.Table] = {}
        for campaign in (each for each in choosing_order(self._campaigns) if each in wanted):
            others = [chosen[name]["user_id"] for name in chosen_before(campaign, self._campaigns) if name in chosen]
            if campaign.uses_orders(self._build.has("profiles")):
                ranking = self._ranker.rank(campaign)
                pool.narrow(campaign, others, known=self._ranker.known(ranking))
                members = self._from_orders(ranking)
            else:
                pool.narrow(campaign, others)
                members = self._from_brief(campaign) if campaign.has_brief else self._from_group(campaign)
            chosen[campaign.name] = self._as_table(campaign, members)
        rows = self._build.store(pa.concat_tables([_SCHEMA.empty_table(), *(chosen[each.name] for each in wanted)]))
        # The counts change with every opt-out. Among the stored data they would have all members scored again.
        return Outcome(f"{rows:,} places are filled.", {"pools": pool.counts})

    @cached_property
    def _chooser(self) -> "Chooser":
        from adtarget_dagster.targeting.chooser import Chooser

        return Chooser(self._db)

    @cached_property
    def _ranker(self) -> "Ranker":
        from adtarget_dagster.customers.ranking import Ranker

        return Ranker(self._build, self._horizon)

    def _fill(self, k: int, best: Callable[[int], pa.Table], detail: str) -> list[tuple]:
        """The id, score and one more column of the k best in the pool. Two records of a person take one place."""
        asked = k
        while True:
            self._db.register("ranked", ranked := best(asked))
            rows = self._db.execute(query("audiences/best_ranked", detail=detail, k=k).text).fetchall()
            if len(rows) == k or ranked.num_rows < asked:
                return rows
            asked = min(2 * asked * k // max(len(rows), 1), 20 * asked)

    def _from_orders(self, ranking: "Ranking") -> list[ChosenMember]:
        rows = self._fill(ranking.campaign.k, lambda count: self._ranker.best(ranking, count), "user_key")
        reasons = self._ranker.explain(ranking, [key for _, _, key in rows])
        return [ChosenMember(user, score, reason) for (user, score, _), reason in zip(rows, reasons, strict=True)]

    def _from_brief(self, campaign: Campaign) -> list[ChosenMember]:
        goal = Goal.of(campaign)
        rows = self._fill(goal.k, lambda count: self._chooser.choose(goal._replace(k=count), eligible="pool"), "reason")
        members = [ChosenMember(*row) for row in rows]
        return members if campaign.allow_sensitive else self._discreet(members)

    def _discreet(self, members: list[ChosenMember]) -> list[ChosenMember]:
        """A reason may quote a sensitive word of a profile."""
        from adtarget_dagster.targeting.chooser import quoted_words

        quoted = {member.reason: set(quoted_words(member.reason)) for member in members}
        topics = self._screen.topics_of(set().union(*quoted.values()))
        telling = {each for each, words in quoted.items() if words & topics.keys() or self._screen.words.topic_of(each)}
        return [each._replace(reason="Close to the brief") if each.reason in telling else each for each in members]

    def _from_group(self, campaign: Campaign) -> list[ChosenMember]:
        kind = next(kind for kind in _NAMES if getattr(campaign, kind))
        wanted = self._known_name(campaign, kind)
        from_purchases = kind == "interest" and "weight" in self._db.table("follows").columns
        drawn = query(
            f"audiences/from_{kind}",
            campaign=campaign,
            wanted=wanted,
            from_purchases=from_purchases,
            has=self._build.has,
        )
        self._db.execute(f"create or replace temp view candidates as {drawn.text}")
        best = self._db.execute(query("audiences/best_candidates", k=campaign.k).text).fetchall()
        return [
            ChosenMember(user, score, reason, wanted if kind == "variant" else None) for user, score, reason in best
        ]

    def _known_name(self, campaign: Campaign, kind: str) -> str:
        wanted = getattr(campaign, kind)
        parameters = {"campaign": campaign.name} if kind == "variant" else {}
        names = sorted(name for (name,) in self._db.execute(_NAMES[kind], parameters).fetchall())
        alike = [name for name in names if name.lower() == wanted.lower()]
        last_steps = [name for name in names if name.lower().endswith(f" > {wanted.lower()}")]
        alike = alike or (last_steps if len(last_steps) == 1 else [])
        if not alike:
            nearest = get_close_matches(wanted, names, n=5, cutoff=0.3) or names[:5]
            raise UserError(
                f"adtarget.toml: campaign '{campaign.name}' is drawn from the {kind} '{wanted}', which this project "
                "does not have. Correct the name.",
                private=f"The nearest: {', '.join(nearest)}." if nearest else "",  # an interest may be a user
            )
        return wanted if wanted in alike else alike[0]

    def _as_table(self, campaign: Campaign, members: Sequence[ChosenMember]) -> pa.Table:
        users, scores, reasons, variants = map(list, zip(*members, strict=True)) if members else ([], [], [], [])
        arms = assign_arms(self._build, campaign, users, self._salt)
        ranks = list(range(1, len(users) + 1))
        return pa.table([[campaign.name] * len(users), ranks, users, arms, scores, reasons, variants], schema=_SCHEMA)
