"""Filling each campaign's k places with eligible people."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.holdout import assign_arms
from adtarget_dagster.build import Build
from adtarget_dagster.errors import UserError
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.targeting import Goal
from adtarget_dagster.warehouse.sql import query

if TYPE_CHECKING:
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


class Member(NamedTuple):
    user_id: str
    score: float
    reason: str
    variant: str | None = None  # where the campaign is drawn from one


def fillable(build: Build, campaigns: Sequence[Campaign], has_contacts: bool) -> list[Campaign]:
    """The campaigns that can have members. A brief with no network may still serve the survey's ad copy."""
    for campaign in campaigns:
        lacking = {
            "an [interests] section": (campaign.community or campaign.interest) and not build.has("follows"),
            "a [survey] section": campaign.variant and not build.has("ad_variants"),
            "audience.contacts": campaign.variant and not has_contacts,
        }
        if needs := [what for what, absent in lacking.items() if absent]:
            raise UserError(f"adtarget.toml: to be drawn as it is, campaign '{campaign.name}' needs {needs[0]}.")
    refused = refused_campaigns(build.db)
    return [each for each in campaigns if each.name not in refused and (build.has("profiles") or not each.has_brief)]


def refused_campaigns(db: DuckDBPyConnection) -> dict[str, str]:
    """The sensitive topic of each campaign that gets no audience."""
    return dict(db.execute("select campaign, topic from sensitive_topics where kind = 'campaign'").fetchall())


class Selection:
    """Chooses from `eligibility`, keeping campaigns that have a priority apart."""

    def __init__(self, build: Build, sensitive: Sequence[str], salt: str) -> None:
        self._build = build
        self._db, self._has, self._screen, self._salt = build.db, build.has, Screen(sensitive), salt

    def choose(self, campaigns: Sequence[Campaign]) -> pa.Table:
        """Return the members of all the campaigns: campaign, rank, user_id, holdout, score, reason, variant."""
        self._db.execute("create or replace temp table taken (user_id varchar)")
        chosen = {}
        for campaign in sorted(campaigns, key=lambda each: each.priority or 0):
            exclusive = campaign.priority is not None
            pool = query("audiences/pool", exclusive=exclusive, has=self._has)
            self._db.execute(f"create or replace temp table pool as {pool.text}")
            members = self._from_brief(campaign) if campaign.has_brief else self._from_group(campaign)
            chosen[campaign.name] = self._as_table(campaign, members)
            if exclusive:
                self._db.register("newly_taken", chosen[campaign.name])
                self._db.execute("insert into taken select user_id from newly_taken")
        return pa.concat_tables([_SCHEMA.empty_table(), *(chosen[campaign.name] for campaign in campaigns)])

    @cached_property
    def _chooser(self) -> "Chooser":
        from adtarget_dagster.targeting.chooser import Chooser

        return Chooser(self._db)

    def _from_brief(self, campaign: Campaign) -> list[Member]:
        asked = campaign.k
        while True:  # a person with two profiles takes one place, so more may have to be asked for
            ranked = self._chooser.choose(Goal.of(campaign)._replace(k=asked), eligible="pool")
            self._db.register("ranked", ranked)
            members = [Member(*row) for row in self._db.execute(query("audiences/best_profiles").text).fetchall()]
            if len(members) >= campaign.k or ranked.num_rows < asked:
                return members[: campaign.k] if campaign.allow_sensitive else self._discreet(members[: campaign.k])
            asked *= 2

    def _discreet(self, members: list[Member]) -> list[Member]:
        """A reason may quote a sensitive word of a profile."""
        telling = {reason for reason in {member.reason for member in members} if self._screen.topic_of(reason)}
        return [each._replace(reason="Close to the brief") if each.reason in telling else each for each in members]

    def _from_group(self, campaign: Campaign) -> list[Member]:
        kind = next(kind for kind in _NAMES if getattr(campaign, kind))
        wanted = self._known_name(campaign, kind)
        drawn = query(f"audiences/from_{kind}", campaign=campaign, wanted=wanted)
        self._db.execute(f"create or replace temp view candidates as {drawn.text}")
        best = self._db.execute(query("audiences/best_candidates", k=campaign.k).text).fetchall()
        return [Member(user, score, reason, wanted if kind == "variant" else None) for user, score, reason in best]

    def _known_name(self, campaign: Campaign, kind: str) -> str:
        wanted = getattr(campaign, kind)
        parameters = {"campaign": campaign.name} if kind == "variant" else {}
        names = sorted(name for (name,) in self._db.execute(_NAMES[kind], parameters).fetchall())
        alike = [name for name in names if name.lower() == wanted.lower()]
        if not alike:
            nearest = get_close_matches(wanted, names, n=5, cutoff=0.3) or names[:5]
            raise UserError(
                f"adtarget.toml: campaign '{campaign.name}' is drawn from the {kind} '{wanted}', which this project "
                "does not have. Correct the name.",
                private=f"The nearest: {', '.join(nearest)}." if nearest else "",  # an interest may be a user
            )
        return wanted if wanted in alike else alike[0]

    def _as_table(self, campaign: Campaign, members: Sequence[Member]) -> pa.Table:
        users, scores, reasons, variants = map(list, zip(*members, strict=True)) if members else ([], [], [], [])
        arms = assign_arms(self._build, campaign, users, self._salt)
        ranks = list(range(1, len(users) + 1))
        return pa.table([[campaign.name] * len(users), ranks, users, arms, scores, reasons, variants], schema=_SCHEMA)
