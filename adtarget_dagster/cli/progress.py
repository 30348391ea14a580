"""A run's progress, on standard error."""

from collections.abc import Sequence

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from adtarget_dagster.build.refresh import Watcher
from adtarget_dagster.warehouse.manifest import Partition


class ProgressWatcher(Watcher):
    """A live bar on a terminal; in a log file, a line for each table."""

    def __init__(self) -> None:
        super().__init__()
        self.built: list[Partition] = []
        self.bar = Progress(
            SpinnerColumn(),
            BarColumn(bar_width=24),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=(console := Console(stderr=True)),
            transient=True,
            refresh_per_second=4,
            disable=not console.is_terminal,
        )
        self._task = self.bar.add_task("Looking at the files", total=None)
        self._pending: set[Partition] = set()
        self._table = ""

    def waiting(self) -> None:
        self.bar.console.print("Waiting for another run of this project to finish.")

    def fetching(self, key: str) -> None:
        self.bar.update(self._task, description=f"Fetching {key}")

    def planned(self, partitions: Sequence[Partition]) -> None:
        self._pending = set(partitions)
        done = len(self.built)
        self.bar.update(self._task, total=done + len(partitions), completed=done, description="Starting Dagster")

    def working(self, partition: Partition, doing: str) -> None:
        self.bar.update(self._task, description=f"{partition}: {doing}" if doing else str(partition))
        if self.bar.disable and partition.table != self._table:
            self.bar.console.print(f"Building {partition.table}", highlight=False)
        self._table = partition.table

    def done(self, partition: Partition, *, built: bool) -> None:
        if built:
            self.built.append(partition)
        if partition in self._pending:
            self._pending.remove(partition)
            self.bar.advance(self._task)
