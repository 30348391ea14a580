"""The runs and syncs that the app starts, one after another."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from adtarget_dagster.sync.syncing import Approval

_CRASHED = "It stopped unexpectedly. The terminal in which `adtarget serve` runs has the details."


@dataclass
class Job:
    approval: Approval | None  # given for a sync
    saved: str | None = None  # the campaign whose saving started it
    doing: str = "Starting"
    done: int = 0
    total: int = 0
    notes: list[str] = field(default_factory=list)
    outstanding: str | None = None  # why a sync that ended well is not done
    error: str | None = None
    is_over: bool = False


class Jobs:
    """Each has its own process, so that its memory is given back and its failure leaves the server standing."""

    def __init__(self, folder: Path) -> None:
        self.latest: Job | None = None
        self._folder, self._queue = folder, ThreadPoolExecutor(1)
        self._process: subprocess.Popen[str] | None = None

    def start(self, approval: Approval | None = None, saved: str | None = None) -> None:
        self.latest = Job(approval, saved)
        self._queue.submit(self._carry_out, self.latest)

    def close(self) -> None:
        """An interrupted run still withdraws the lists that it has outdated."""
        self._queue.shutdown(wait=False, cancel_futures=True)
        if self._process:
            self._process.terminate()

    def _carry_out(self, job: Job) -> None:
        is_done = False
        try:
            # -P keeps a file in the user's folder from being taken for a module.
            command = [sys.executable, "-P", "-m", "adtarget_dagster.app.worker", str(self._folder)]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as self._process:
                assert self._process.stdin and self._process.stdout
                with self._process.stdin as orders:
                    json.dump(job.approval, orders)
                for line in self._process.stdout:
                    vars(job).update(json.loads(line))
            is_done = self._process.returncode == 0
        finally:
            job.error, job.is_over = job.error or (None if is_done else _CRASHED), True
