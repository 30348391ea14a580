"""The people whom a campaign may choose: the eligible, less those whom its rules remove."""

from collections.abc import Sequence

import pyarrow as pa

from adtarget_dagster.audiences import RULES
from adtarget_dagster.build import Build
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.sql import query, quote_value

_NUMBERS = {rule: number for number, rule in enumerate(RULES, 1)}
_LEFT_OUT = pa.schema({"user_id": pa.string(), "rule": pa.int32()})


class Pool:
    """Keeps the view `pool` (user_id, person, place) for one campaign after another."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self.counts: dict[str, dict[str, int]] = {}
        build.engine.stage("eligible_ids", query("audiences/eligible_ids", has=build.has))
        [self._eligible] = build.fetch_one("select count(distinct place) from eligible_ids")

    def narrow(self, campaign: Campaign, taken: Sequence[pa.Array], known: pa.Array | None = None) -> None:
        """`taken` holds other campaigns' members, and `known` its own seed users or past buyers."""
        build, removed, allowed = self._build, {}, "select * from eligible_ids"
        groups = [(ids, "removed_by_campaigns") for ids in taken]
        groups += [] if known is None else [(known, "removed_as_known")]
        if groups or self._has_removals(campaign):
            tables = [pa.table([ids, pa.repeat(_NUMBERS[rule], len(ids))], schema=_LEFT_OUT) for ids, rule in groups]
            build.db.register("left_out", pa.concat_tables([_LEFT_OUT.empty_table(), *tables]))
            judged = query("audiences/judged_ids", campaign=campaign.name, rules=list(RULES), has=build.has)
            build.engine.stage("judged_ids", judged)
            removed = dict(build.engine.fetch_rows(query("audiences/removal_counts")))
            allowed = "select * exclude (rule) from judged_ids where rule is null"
        build.db.execute(f"create or replace temp view pool as {allowed}")
        counts = {rule: removed.get(number, 0) for rule, number in _NUMBERS.items()}
        self.counts[campaign.name] = {"eligible": self._eligible} | counts

    def _has_removals(self, campaign: Campaign) -> bool:
        its_rows = f"select exists(from rule_removals where campaign = {quote_value(campaign.name)})"
        return self._build.has("rule_removals") and self._build.fetch_one(its_rows)[0]


def read_counts(build: Build) -> dict[str, dict[str, int]]:
    """For each campaign of the input `members`: how many were eligible, and how many each rule removed."""
    return build.input_manifests()[Partition("members")].figures["pools"]
