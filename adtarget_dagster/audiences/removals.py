"""Getting removals out while the lists themselves cannot be built."""

from contextlib import suppress
from datetime import date

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.barring import barred_leavers
from adtarget_dagster.audiences.configured import audience_of
from adtarget_dagster.audiences.contacts import read_contacts
from adtarget_dagster.audiences.gates import require_earlier_gates
from adtarget_dagster.audiences.ledger import open_ledger
from adtarget_dagster.audiences.ledger_head import ledger_file
from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.build.commit import build_version
from adtarget_dagster.build.fingerprint import recipe_digest
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.warehouse.engine import connect, duckdb_config
from adtarget_dagster.warehouse.files import digest_of, write_atomically
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.sql import Query

# Between them they say who is barred, and they read nothing else. Inputs come first.
_GATE = ("contacts", "opt_outs", "identities", "erased_links")


def remove_barred(plan: Plan) -> None:
    """Put everyone exported who is now barred, or whose campaign is gone, on the removal lists.

    It does nothing twice, so it can follow every command and sensor tick.
    """
    project, done = plan.project, plan.project.state / "removals_checked"
    if done.exists() and done.read_bytes() == _circumstances(plan).encode():
        return
    before = _recipes(plan)
    refresh_gate(plan)
    # With no contacts in the settings, nobody could opt out of a list, so all of them are emptied.
    campaigns = [name for each in plan.settings.campaigns for name in each.lists if "exports" in plan.tables]
    with connect(duckdb_config(plan.settings.compute)) as db, open_ledger(project, db) as ledger:
        leavers = barred_leavers(db, project, audience_of(plan.settings).minimum_age, _refused_contacts(plan, db))
        ledger.take_off(leavers, campaigns)
    if before == _recipes(plan.renewed()):  # else a file changed meanwhile
        write_atomically(done, _circumstances(plan))


def refresh_gate(plan: Plan) -> None:
    """Bring up to date whichever of the opt-outs, contacts and identities can be read."""
    for name in _GATE:
        _build_from_stored(plan, Partition(name))


def _refused_contacts(plan: Plan, db: DuckDBPyConnection) -> Query | None:
    """A file that was refused for one column, or for too many bad rows, still says no in the others."""
    audience = audience_of(plan.settings)
    with suppress(UserError):
        if audience.contacts and not plan.is_current(Partition("contacts")):
            options = ReadOptions(
                columns=audience.columns, encoding=audience.encoding, max_set_aside=1, erased=plan.project.erased
            )
            read = read_contacts(db, audience.contacts, audience.contact_format, options, date.today())
            # Without its consent column, a file's other answers could empty every list.
            require_earlier_gates(plan.project, audience.contacts, read.columns, ignored=audience.read_as)
            return read.rows
    return None


def _build_from_stored(plan: Plan, partition: Partition) -> None:
    """Build a table if that is possible. An input that is broken serves as it last was."""
    if partition.table in plan.tables:
        with suppress(UserError), plan.project.warehouse.lock(partition):
            plan.reload(partition)
            if not plan.is_current(partition):
                build_version(plan, partition, connect(duckdb_config(plan.settings.compute)), lambda doing: None)
        plan.reload(partition)


def _recipes(plan: Plan) -> list[str]:
    with suppress(UserError):
        return [recipe_digest(plan.project, plan.settings, plan.tables[name]) for name in _GATE if name in plan.tables]
    return []


def _circumstances(plan: Plan) -> str:
    files = ListFiles(plan.project.folder)
    return digest_of(
        [
            _recipes(plan),
            audience_of(plan.settings).minimum_age,
            [name for each in plan.settings.campaigns for name in each.lists],
            ledger_file(plan.project).digest,
            files.version,
            sorted(files.folder.glob("*/remove/*.csv")),
        ]
    )
