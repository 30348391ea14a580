"""A run or a sync, in a process of its own. It reports each step as a line of JSON."""

import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from adtarget_dagster import runner
from adtarget_dagster.build.refresh import Watcher
from adtarget_dagster.delivery import deliver
from adtarget_dagster.errors import UserError
from adtarget_dagster.sync.status import require_finished
from adtarget_dagster.sync.syncing import Approval
from adtarget_dagster.sync.tables import NOT_SYNCED, describe
from adtarget_dagster.warehouse.manifest import Partition


class _Reporter(Watcher):
    def __init__(self, report: Callable[..., None]) -> None:
        super().__init__()
        self._report, self._total = report, 0
        self._pending: set[Partition] = set()

    def waiting(self) -> None:
        self._report(doing="Waiting for another run to finish")

    def fetching(self, key: str) -> None:
        self._report(doing=f"Fetching {key}")

    def planned(self, partitions: Sequence[Partition]) -> None:
        self._total += len(partitions) - len(self._pending)
        self._pending = set(partitions)

    def working(self, partition: Partition, doing: str) -> None:
        self._report(doing=": ".join(filter(None, [f"Working on {str(partition).replace('_', ' ')}", doing])))

    def done(self, partition: Partition, *, built: bool) -> None:
        self._pending.discard(partition)
        self._report(done=self._total - len(self._pending), total=self._total)


def work(folder: Path, approval: Approval | None, report: Callable[..., None]) -> None:
    if not approval:
        runner.run(folder, watcher=_Reporter(report))
        return
    lists = deliver(folder, approval, progress=lambda doing: report(doing=doing)).lists
    states = {each.state for each in lists}
    outstanding = next((words for state, words in NOT_SYNCED.items() if state in states), None)
    report(notes=list(map(describe, lists)), outstanding=outstanding)
    require_finished(lists)


def main() -> None:
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that nothing a library prints is taken for a report

    def report(**news: object) -> None:
        print(json.dumps(news), file=reports, flush=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    approval = json.load(sys.stdin)
    try:
        work(Path(sys.argv[1]), approval and Approval(*approval), report)
    except (UserError, OSError) as error:
        report(error="\n".join([str(error), *getattr(error, "__notes__", ())]))


if __name__ == "__main__":
    main()
