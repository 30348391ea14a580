"""How many threads the click models use."""

from adtarget_dagster.settings.compute import Compute


def thread_count(compute: Compute) -> int:
    """Threads only share out work whose result does not depend on them. More than four would cost memory."""
    return min(compute.cores, 4)
