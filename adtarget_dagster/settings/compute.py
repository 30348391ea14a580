"""[compute]: where the work runs, and what it may use."""

import os

from pydantic import Field

from adtarget_dagster.settings.base import Section


class Compute(Section):
    """Where the work runs, and what it may use."""

    memory_limit: str | None = Field(
        default=None,
        pattern=r"(?i)^\d+(\.\d+)? ?[KMGT]i?B$",
        description='Memory for SQL, such as `"4GB"`; beyond it, work spills to disk. Default: 80% of the machine.',
    )
    threads: int | None = Field(default=None, ge=1, description="Threads for SQL. Default: one for each core.")
    spark_master: str | None = Field(
        default=None, description="A Spark master's URL. The tables that grow with the log or the network run there."
    )

    @property
    def cores(self) -> int:
        return self.threads or os.cpu_count() or 1
