"""A campaign's targets among any set of eligible users, each with a reason."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from duckdb import DuckDBPyConnection

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.targeting import Goal
from adtarget_dagster.targeting.matrices import read_friends
from adtarget_dagster.targeting.reasons import WORDS_IN_A_REASON, explain
from adtarget_dagster.targeting.selection import best, widest
from adtarget_dagster.warehouse.sql import query, quote_name, quote_value

INTERESTED = 0.5
"""The relevance from which a friend counts as interested."""
CAMPAIGNS_TOLD = 6
TARGET_SCHEMA = pa.schema({"rank": pa.int64(), "user_id": pa.string(), "score": pa.float64(), "reason": pa.string()})


@dataclass(frozen=True)
class Measures:
    """What is known of each user for one campaign, by user key."""

    relevance: np.ndarray
    affinity: np.ndarray
    centrality: np.ndarray
    utility: np.ndarray
    is_seed: np.ndarray

    @property
    def choosable(self) -> np.ndarray:
        # A brief that matches nobody can still have affinities, through words such as "the".
        return ~self.is_seed & self.relevance.any()


class TargetChooser:
    """Reads the stored columns of the tables in `CHOOSER_INPUTS`, as views in `db`."""

    def __init__(self, db: DuckDBPyConnection) -> None:
        self._db = db

    @cached_property
    def friends(self) -> sp.csr_array:
        return read_friends(self._db)

    def choose(self, goal: Goal, eligible: str | None = None) -> pa.Table:
        """Up to k rows of rank, user_id, score and reason. `eligible` names a table of those who may be chosen."""
        measures = self.measures(goal)
        allowed = None
        if eligible:
            listed = f"select user_key from profiles where user_id in (select user_id from {quote_name(eligible)})"
            allowed = self._mask(listed)
        users, scores = self.select(goal, measures, allowed)
        interested_friends = self.friends[users] @ ((measures.relevance >= INTERESTED) | measures.is_seed).astype(int)
        described = self._db.execute(
            query("targeting/target_words", campaign=goal.name, users=f"{users.tolist()}").text
        ).fetchall()
        reasons = [
            explain(matching or [], related or [], round(count), look_alike=bool(measures.is_seed.any()))
            for (_, matching, related), count in zip(described, interested_friends.tolist(), strict=True)
        ]
        columns = [range(1, len(users) + 1), [row[0] for row in described], scores.round(6).tolist(), reasons]
        return pa.table([list(column) for column in columns], schema=TARGET_SCHEMA)

    def select(
        self, goal: Goal, measures: Measures, allowed: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The keys of the chosen, in order, and their scores under the campaign's objective."""
        allowed = measures.choosable if allowed is None else allowed & measures.choosable
        if goal.objective == "utility":
            return best(measures.utility, allowed & (measures.affinity >= (goal.min_affinity or 0)), goal.k)
        if goal.objective == "reach":
            return widest(measures.relevance, self.friends, allowed, goal.k)
        return best(measures.relevance, allowed, goal.k)

    def describe(self, goal: Goal, chosen: int) -> str:
        """A sentence on how many were chosen, and on what words. It names no user."""
        if not chosen:
            return f"'{goal.name}' matches nobody."
        [(words,)] = self._db.execute(query("targeting/citable_words", campaign=goal.name).text).fetchall()
        count = f"{chosen:,} targets" if chosen == goal.k else f"only {chosen:,} of {goal.k:,} targets"
        found_by = f", found by words such as {', '.join(words[:WORDS_IN_A_REASON])}" if words else ""
        return f"'{goal.name}' has {count}{found_by}."

    def measures(self, goal: Goal) -> Measures:
        its = _rows_of(goal)
        ranked = self._db.execute(f"select affinity, centrality, utility from utility_ranking {its} order by user_key")
        paper = ranked.fetchnumpy()
        relevance = self._db.execute(f"select scores from relevance {its}").fetchnumpy()["scores"][0]
        is_seed = self._mask(f"select unnest(seed_keys) as user_key from briefs {its}")
        return Measures(np.asarray(relevance, float), paper["affinity"], paper["centrality"], paper["utility"], is_seed)

    def _mask(self, select_keys: str) -> np.ndarray:
        mask = np.zeros(self.friends.shape[0], bool)
        mask[self._db.execute(select_keys).fetchnumpy()["user_key"]] = True
        return mask


def store_targets(build: Build, goals: list[Goal]) -> Outcome:
    chooser = TargetChooser(build.db)
    chosen = {goal.name: chooser.choose(goal) for goal in goals}
    build.store(
        pa.concat_tables(rows.append_column("campaign", pa.repeat(name, len(rows))) for name, rows in chosen.items())
    )
    findings = {goal.name: chooser.describe(goal, len(chosen[goal.name])) for goal in goals}
    short = [findings[goal.name] for goal in goals if len(chosen[goal.name]) < goal.k]
    told = list(dict.fromkeys([*short, *findings.values()]))
    if len(told) > CAMPAIGNS_TOLD:
        told[CAMPAIGNS_TOLD:] = [f"{len(told) - CAMPAIGNS_TOLD} more campaigns are in `targets`."]
    figures = {"targets": {name: len(rows) for name, rows in chosen.items()}}
    return Outcome(" ".join(told), figures, [Check("enough_targets", not short, " ".join(short))])


def _rows_of(goal: Goal) -> str:
    return f"where campaign = {quote_value(goal.name)}"
