"""Filling each campaign's k places with eligible people."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from adtarget_dagster.audiences.holdout import assign_arms
from adtarget_dagster.audiences.pool import Pool
from adtarget_dagster.audiences.sensitive import refused_campaigns
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError, list_nearest
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.settings.campaigns import Campaign, choosing_order, chosen_before
from adtarget_dagster.targeting import Goal
from adtarget_dagster.warehouse.engine import create_view
from adtarget_dagster.warehouse.sql import query

if TYPE_CHECKING:
    from adtarget_dagster.customers.ranking import Ranker
    from adtarget_dagster.targeting.chooser import TargetChooser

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


def fillable(build: Build, campaigns: Sequence[Campaign]) -> list[Campaign]:
    """The campaigns that can have members. A brief with no network may still serve the survey's ad copy."""
    for campaign in campaigns:
        lacking = {
            "an [interests] or an [orders] section": (campaign.community or campaign.interest)
            and not build.has("follows"),
            "a [survey] section": campaign.variant and not build.has("ad_variants"),
            "audience.contacts": campaign.variant and not build.has("contacts"),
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
        self._doubts: list[str] = []

    def store(self, wanted: Sequence[Campaign]) -> Outcome:
        """Store the members of these campaigns, and report how many each one's rules removed."""
        pool = Pool(self._build)
        chosen: dict[str, pa.Table] = {}
        for campaign in (each for each in choosing_order(self._campaigns) if each in wanted):
            others = [chosen[name]["user_id"] for name in chosen_before(campaign, self._campaigns) if name in chosen]
            if campaign.uses_orders(self._build.has("profiles")):
                members = self._from_orders(campaign, pool, others)
            else:
                pool.narrow(campaign, others)
                members = self._from_brief(campaign) if campaign.has_brief else self._from_group(campaign)
            chosen[campaign.name] = self._as_table(campaign, members)
        rows = self._build.store(pa.concat_tables([_SCHEMA.empty_table(), *(chosen[each.name] for each in wanted)]))
        seeds_known = Check("seeds_known", not self._doubts, " ".join(self._doubts))
        # The counts change with every opt-out. Among the stored data they would have all members scored again.
        return Outcome(f"{rows:,} places are filled.", {"pools": pool.counts}, checks=[seeds_known])

    @cached_property
    def _chooser(self) -> "TargetChooser":
        from adtarget_dagster.targeting.chooser import TargetChooser

        return TargetChooser(self._db)

    @cached_property
    def _ranker(self) -> "Ranker":
        from adtarget_dagster.customers.ranking import Ranker

        return Ranker(self._build, self._horizon)

    def _from_orders(self, campaign: Campaign, pool: Pool, others: Sequence[pa.Array]) -> pa.Table:
        ranking = self._ranker.rank(campaign)
        pool.narrow(campaign, others, known=np.isinf(ranking.scores) if ranking else None)
        if not ranking:
            return _SCHEMA.empty_table()
        self._doubts += filter(None, [ranking.doubt])
        keys, people = pool.best_customers(ranking.scores, campaign.k)
        scores = ranking.scores[keys].astype(float).round(6)
        return pa.table({"user_id": people, "score": scores, "reason": self._ranker.explain(ranking, keys)})

    def _from_brief(self, campaign: Campaign) -> pa.Table:
        """Two records of a person take one place, so more may have to be asked for."""
        goal, k = Goal.of(campaign), campaign.k
        while True:
            self._db.register("ranked", ranked := self._chooser.choose(goal, eligible="pool"))
            members = self._build.engine.fetch(query("audiences/best_ranked", k=k))
            if members.num_rows == k or ranked.num_rows < goal.k:
                return members if campaign.allow_sensitive else self._discreet(members)
            goal = goal._replace(k=min(2 * goal.k * k // max(members.num_rows, 1), 20 * goal.k))

    def _discreet(self, members: pa.Table) -> pa.Table:
        """A reason may quote a sensitive word of a profile."""
        from adtarget_dagster.targeting.reasons import quoted_words

        reasons = members["reason"].to_pylist()
        quoted = {reason: set(quoted_words(reason)) for reason in reasons}
        topics = self._screen.topics_of(set().union(*quoted.values()))
        telling = {each for each, words in quoted.items() if words & topics.keys() or self._screen.words.topic_of(each)}
        reasons = ["Close to the brief" if each in telling else each for each in reasons]
        return members.drop_columns("reason").append_column("reason", pa.array(reasons, pa.string()))

    def _from_group(self, campaign: Campaign) -> pa.Table:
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
        create_view(self._db, "candidates", drawn)
        best = self._build.engine.fetch(query("audiences/best_candidates", k=campaign.k))
        return best.append_column("variant", pa.repeat(wanted, best.num_rows)) if kind == "variant" else best

    def _known_name(self, campaign: Campaign, kind: str) -> str:
        wanted = getattr(campaign, kind)
        parameters = {"campaign": campaign.name} if kind == "variant" else {}
        names = sorted(name for (name,) in self._db.execute(_NAMES[kind], parameters).fetchall())
        alike = [name for name in names if name.lower() == wanted.lower()]
        last_steps = [name for name in names if name.lower().endswith(f" > {wanted.lower()}")]
        alike = alike or (last_steps if len(last_steps) == 1 else [])
        if not alike:
            raise UserError(
                f"adtarget.toml: campaign '{campaign.name}' is drawn from the {kind} '{wanted}', which this project "
                "does not have. Correct the name.",
                # An interest may be a user.
                private=list_nearest(wanted, names) or f"It has: {', '.join(names[:5]) or 'none'}.",
            )
        return wanted if wanted in alike else alike[0]

    def _as_table(self, campaign: Campaign, members: pa.Table) -> pa.Table:
        """`members` has user_id, score, reason and perhaps variant, the best first."""
        count = members.num_rows
        columns = {"variant": pa.nulls(count)} | dict(zip(members.column_names, members.columns, strict=True))
        columns |= {"campaign": pa.repeat(campaign.name, count), "rank": np.arange(1, count + 1)}
        columns["holdout"] = np.zeros(count, bool)
        if campaign.holdout:
            columns["holdout"] = assign_arms(self._build, campaign, members["user_id"].to_pylist(), self._salt)
        return pa.table(columns).select(_SCHEMA.names).cast(_SCHEMA)
