"""How many of each source's people the other sources know."""

from collections.abc import Mapping
from itertools import combinations

from adtarget_dagster.audiences.identities import join_sources
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.warehouse.sql import query

_LOW_MATCH_RATE = 0.05


def build_match_rates(build: Build, sources: Mapping[str, str]) -> Outcome:
    """`sources` are tables, and their names for the reader."""
    join_sources(build.db)
    rows, weak = [], []
    for source, other in combinations(sources, 2):
        ids, matched, others = build.fetch_one(query("audiences/gate/match_rate", source=source, joined_to=other))
        rows.append((sources[source], sources[other], ids, matched, matched / ids if ids else 0.0))
        if matched < _LOW_MATCH_RATE * min(ids, others):
            weak.append(f"{sources[source]} and {sources[other]}")
    build.store_rows(rows)
    remedy = f"Hardly any ids are common to {', or to '.join(weak)}. Link them in audience.identities." if weak else ""
    rates = ", ".join(f"{source} to {other} {rate:.0%}" for source, other, *_, rate in rows)
    return Outcome(summary=f"Match rates: {rates}.", checks=[Check("sources_join", not weak, remedy)])
