"""Times whole processes, as users call them, and prints a Markdown table."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import httpx

ADTARGET = Path(sys.executable).with_name("adtarget")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    def client(self) -> "httpx.Client":
        import httpx

        return httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=600, trust_env=False)


def measure(command: Sequence[str | Path], folder: Path, environment: dict[str, str] | None = None) -> Cost:
    """Run a command that must succeed."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, stdout=output, stderr=output, env=os.environ | (environment or {})
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            output.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{output.read().decode()[-3000:]}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, kilobytes / 1024)


@dataclass(frozen=True)
class Bench:
    """A scratch project. A child inherits its parent's peak memory, so generate large inputs with `python`."""

    folder: Path

    def configure(self, toml: str) -> None:
        (self.folder / "adtarget.toml").write_text(dedent(toml), encoding="utf-8")

    def adtarget(self, *words: str) -> Cost:
        return measure([ADTARGET, *words], self.folder)

    def dagster(self, *words: str) -> Cost:
        command = [ADTARGET.with_name("dagster"), *words, "-m", "adtarget_dagster.definitions"]
        return measure(command, self.folder, {"DAGSTER_HOME": str(self.folder / ".adtarget/dagster")})

    @contextmanager
    def server(self, *words: str) -> Iterator[Server]:
        """Keep `adtarget serve` or `adtarget ui` running. Each prints its address first."""
        with subprocess.Popen([ADTARGET, *words], cwd=self.folder, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield Server(int(re.findall(r":(\d+)", process.stdout.readline())[0]), process.pid)
            finally:
                process.terminate()

    def python(self, script: str, *words: object) -> Cost:
        """Run a script, such as a peer or a generator, in the project folder."""
        return measure([sys.executable, Path(script).resolve(), *map(str, words)], self.folder)


@contextmanager
def scratch() -> Iterator[Bench]:
    with tempfile.TemporaryDirectory() as folder:
        yield Bench(Path(folder))


def print_header() -> None:
    print("| Job | Input | Tool | Seconds | CPU seconds | Peak MB | Note |\n|---|---|---|--:|--:|--:|---|", flush=True)


def print_row(job: str, size: str, tool: str, cost: Cost, note: str = "") -> None:
    figures = f"{cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {cost.peak_mb:,.0f}"
    print(f"| {job} | {size} | {tool} | {figures} | {note} |", flush=True)
