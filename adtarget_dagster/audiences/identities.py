"""Which ids are one person."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences import fields, schemas
from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.warehouse.engine import DuckDBEngine, create_view, select_rows, stage_rows
from adtarget_dagster.warehouse.sql import Query, query

_PERSONS = schemas.schema_of(schemas.PERSONS)


def build_identities(build: Build, path: Path, file_format: FileSection) -> Outcome:
    build.read(path, fields.IDENTITIES, into="links", section=file_format)
    build.store(resolve_links(build.db))
    counts = "select count(distinct user_id), count(distinct alias), count(distinct alias) filter (shared) from stored"
    people, aliases, shared = build.fetch_one(counts)
    return Outcome(
        summary=f"{people:,} people have {aliases:,} aliases, of which {shared:,} are shared and join nothing.",
        figures={"people": people, "aliases": aliases, "shared": shared},
    )


def build_erased_links(build: Build, path: Path, file_format: FileSection) -> Outcome:
    if not build.project.erased:
        build.store_rows([])
        return Outcome(summary="Nobody has been erased.")
    with_erased = build.read_options(file_format, erased=None, max_set_aside=1)
    read_table(build.db, path, fields.IDENTITIES, into="links", options=with_erased)
    ids = build.store(query("audiences/gate/erased_links", is_erased=build.project.erased.holds))
    return Outcome(summary=f"{ids:,} ids have been linked to an erased person since the erasure.")


def resolve_links(db: DuckDBPyConnection) -> Query:
    """Name the person behind each alias in the table `links` (user_id, alias).

    Ids that are each other's aliases are merged. An alias of several people, such as a family's tablet, merges nobody.
    """
    chained = db.execute(query("audiences/gate/chained_ids").text).fetchall()
    aliases = {alias for _, alias in chained}
    names = [(group, min(group - aliases or group)) for group in _connected(chained)]
    merged = [(user, name) for group, name in names for user in group]
    stage_rows(db, "merged", merged, _PERSONS)
    return query("audiences/gate/identities")


def group_persons(db: DuckDBPyConnection) -> str:
    """SQL for the people in `contacts` who share a detail, even through others, with the least id among them."""
    join_sources(db)
    pairs = db.execute(query("audiences/gate/shared_details").text).fetchall()
    names = [(group, min(group)) for group in _connected(pairs)]
    return select_rows(sorted((user, name) for group, name in names for user in group), _PERSONS)


def join_sources(db: DuckDBPyConnection) -> None:
    """Stand empty views in for the tables of people that are absent, and add `owners`: the aliases of one person."""
    present = {name for (name,) in db.execute("show tables").fetchall()}
    for name, columns in schemas.OPTIONAL.items():
        if name not in present:
            DuckDBEngine(db).attach(name, [], schemas.schema_of(columns))
    create_view(db, "owners", "select alias, user_id from identities where not shared")


def _connected(pairs: Sequence[tuple[str, str]]) -> Iterable[set[str]]:
    if not pairs:
        return []
    import networkx as nx  # most projects have no pairs, and it is slow to load

    return nx.connected_components(nx.Graph(pairs))
