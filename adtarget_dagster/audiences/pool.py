"""The people whom a campaign may choose: the eligible, less those whom its rules remove."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from adtarget_dagster.audiences import RULES
from adtarget_dagster.build import Build
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.stats.ranking import top
from adtarget_dagster.warehouse.engine import create_view
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.sql import query


class Pool:
    """Keeps the view `pool` (user_id, person, place) for one campaign after another. Its arrays go by id_key."""

    def __init__(self, build: Build) -> None:
        self._build, self._db = build, build.db
        self.counts: dict[str, dict[str, int]] = {}
        self._places, self._user_keys = self._db.sql("select place, user_key from eligible_ids").fetchnumpy().values()
        self._is_allowed = np.ones(len(self._places), bool)
        self._eligible = self._people()

    def narrow(self, campaign: Campaign, taken: Sequence[pa.Array], known: np.ndarray | None = None) -> None:
        """`taken` holds other campaigns' members, and `known` marks its own seed users or past buyers by user_key."""
        named = self._named_by_rules(campaign)
        if taken:
            self._db.register("taken", pa.concat_tables(pa.table({"user_id": ids}) for ids in taken))
            named["removed_by_campaigns"] = self._keys(
                "select id_key from eligible_ids semi join taken using (user_id)"
            )
        if known is not None and known.any():
            named["removed_as_known"] = np.flatnonzero(np.append(known, False)[self._user_keys])
        self._is_allowed[:] = True
        counts, left = dict.fromkeys(RULES, 0), self._eligible
        for rule in (rule for rule in RULES if rule in named):
            # `where` judges each record by itself. The others remove all the records of a person.
            ids = named[rule] if rule == "removed_by_where" else self._mask(self._places[named[rule]])[self._places]
            self._is_allowed[ids] = False
            counts[rule] = left - self._people()
            left -= counts[rule]
        self.counts[campaign.name] = {"eligible": self._eligible} | counts
        self._db.register("removed", pa.table({"id_key": np.flatnonzero(~self._is_allowed)}))
        create_view(self._db, "pool", "from eligible_ids anti join removed using (id_key)")

    def best_customers(self, scores: np.ndarray, k: int) -> tuple[np.ndarray, pa.ChunkedArray]:
        """The user_key and the person of the k best. Two records of a person take one place."""
        ids = np.flatnonzero(self._is_allowed & (self._user_keys >= 0))
        ids = ids[top(scores[self._user_keys[ids]], k + len(self._places) - self._eligible)]
        ids = ids[np.sort(np.unique(self._places[ids], return_index=True)[1])[:k]]
        people = self._db.sql("select person from eligible_ids").to_arrow_table()["person"]
        return self._user_keys[ids], people.take(ids)

    def _named_by_rules(self, campaign: Campaign) -> dict[str, np.ndarray]:
        if not self._build.has("rule_removals"):
            return {}
        rules = self._db.execute("select distinct rule from rule_removals where campaign = ?", [campaign.name])
        return {
            rule: self._keys(query("audiences/removed_ids", campaign=campaign.name, rule=rule).text)
            for (rule,) in rules.fetchall()
        }

    def _keys(self, sql: str) -> np.ndarray:
        return self._db.sql(sql).fetchnumpy()["id_key"]

    def _mask(self, keys: np.ndarray) -> np.ndarray:
        mask = np.zeros(len(self._places), bool)
        mask[keys] = True
        return mask

    def _people(self) -> int:
        return int(np.count_nonzero(self._mask(self._places[self._is_allowed])))


def read_counts(build: Build) -> dict[str, dict[str, int]]:
    """For each campaign of the input `members`: how many were eligible, and how many each rule removed."""
    return build.input_manifests()[Partition("members")].figures["pools"]
