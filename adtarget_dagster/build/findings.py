"""What the stored tables have to say: their findings, and what is wrong with the data."""

from collections import Counter
from collections.abc import Mapping

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.warehouse.manifest import Manifest, Partition


def stored_manifests(plan: Plan, names: list[str]) -> dict[Partition, Manifest]:
    return plan.manifests(partition for name in names for partition in plan.partitions(name))


def latest_manifests(manifests: Mapping[Partition, Manifest]) -> dict[str, Manifest]:
    """Each table's manifest; of a daily table, the last day's."""
    return {partition.table: manifest for partition, manifest in manifests.items()}


def problems(manifests: Mapping[Partition, Manifest]) -> list[str]:
    """Rows set aside, and each failed check; one that fails on several days is told once, for the last."""
    set_aside = {file: count for manifest in manifests.values() for file, count in manifest.set_aside.items()}
    found = [
        f"{file}: {count:,} unreadable {'row is' if count == 1 else 'rows are'} kept in the table set_aside."
        for file, count in set_aside.items()
    ]
    failed = [
        (partition, check) for partition, manifest in manifests.items() for check in manifest.checks if not check.passed
    ]
    days = Counter((partition.table, check.name) for partition, check in failed if partition.day)
    last = {
        (partition.table, check.name, "" if partition.day else check.detail): (partition, check)
        for partition, check in failed
    }
    for partition, check in last.values():
        earlier = days[partition.table, check.name] - 1
        found.append(f"{partition}: {check.detail}" + (f" Also on {earlier} earlier." if earlier > 0 else ""))
    return found
