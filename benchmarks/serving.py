"""The click model as a service: 20 clients on loopback across a change of model, and `adtarget choose`.

usage: serving.py [--seconds 10] [--users 1000000]

The load test fails on any error or wrong score, or if the server's memory keeps growing.
"""

import argparse
import asyncio
import csv
import json
import re
import statistics
import sys
import time
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import psutil
from clicks import FIELDS, SETTINGS
from harness import Bench, print_header, print_row, scratch

CLIENTS, ROWS, ADS = 20, 10, 100
DAYS, DAY_ROWS = 3, 20_000
MAX_GROWTH_MB = 10

_GENERATOR = str(Path(__file__).with_name("clicks.py"))


@dataclass
class Load:
    """Clients that each send their next request as soon as the last is answered."""

    port: int
    bodies: list[bytes]
    seconds: list[float] = field(default_factory=list)
    answers: dict[tuple[str, int], list[float]] = field(default_factory=dict)
    """By the model's day and the request's number."""
    errors: int = 0
    stopping: bool = False

    async def client(self, first: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        numbers = cycle(range(first, len(self.bodies), CLIENTS))
        while not self.stopping:
            number = next(numbers)
            started, body = time.perf_counter(), self.bodies[number]
            writer.write(
                b"POST /api/score HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n" % len(body) + body
            )
            head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
            self.seconds.append(time.perf_counter() - started)
            if head.split()[1] == b"200":
                answer = json.loads(reply)
                known = self.answers.setdefault((answer["model"]["day"], number), answer["p_click"])
                self.errors += known != answer["p_click"]
            else:
                self.errors += 1
        writer.close()


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def batch_scores(bench: Bench) -> list[float]:
    bench.adtarget("score", "next.csv", "--out", "scored.csv", "--what-if")
    return [float(row["p_click"]) for row in read_rows(bench.folder / "scored.csv")]


async def load_test(bench: Bench, port: int, server: psutil.Process, seconds: float) -> None:
    rows, expected = read_rows(bench.folder / "next.csv"), [batch_scores(bench)]
    load = Load(port, [json.dumps({"rows": rows[at : at + ROWS]}).encode() for at in range(0, len(rows), ROWS)])
    clients = asyncio.gather(*map(load.client, range(CLIENTS)))

    async def stage(name: str, work: asyncio.Future | None = None) -> float:
        load.seconds, started = [], time.perf_counter()
        await (work or asyncio.sleep(seconds))
        rate, megabytes = len(load.seconds) / (time.perf_counter() - started), server.memory_info().rss / 2**20
        cuts = statistics.quantiles(load.seconds, n=100)
        latency = " | ".join(f"{1000 * each:.0f}" for each in (cuts[49], cuts[98], max(load.seconds)))
        print(f"| {name} | {len(load.seconds):,} | {rate:,.0f} | {latency} | {load.errors} | {megabytes:.0f} |")
        return megabytes

    def retrain() -> None:
        bench.python(_GENERATOR, "generate_days", DAYS, DAYS + 1, DAY_ROWS)
        bench.adtarget("run", "ctr_model")
        time.sleep(2)

    print("| Stage | Requests | A second | Median ms | 99% ms | Slowest ms | Errors | Server MB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    await stage("First model")
    await stage("While a run trains the next", asyncio.create_task(asyncio.to_thread(retrain)))
    growth = -await stage("Second model") + await stage("Second model, later")
    load.stopping = True
    await clients

    by_day = dict(zip(sorted({day for day, _ in load.answers}), [*expected, batch_scores(bench)], strict=True))
    for (day, number), scores in load.answers.items():
        load.errors += any(abs(score - by_day[day][number * ROWS + row]) > 1e-9 for row, score in enumerate(scores))
    if load.errors or growth > MAX_GROWTH_MB:
        sys.exit(f"{load.errors} errors or wrong scores, and memory grew by {growth:.0f} MB.")


def split_next() -> None:
    """The generated rows as a file of users, and one of ads with bids."""
    import duckdb

    of_users = ", ".join(["device", "timestamp", *FIELDS["user_fields"], *FIELDS["context_fields"]])
    duckdb.execute(f"copy (select {of_users} from 'next.csv') to 'users.csv'")
    ads = f"select distinct {', '.join(FIELDS['ad_fields'])}, 1 + adid % 7 / 20 as bid from 'next.csv' order by adid"
    duckdb.execute(f"copy ({ads} limit {ADS}) to 'offers.csv'")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--users", type=int, default=1_000_000)
    given = parser.parse_args()
    with scratch() as bench:
        bench.configure(SETTINGS + "[clicks.model]\nwindows = 1\n")
        bench.python(_GENERATOR, "generate_days", 0, DAYS, DAY_ROWS)
        bench.python(_GENERATOR, "generate_next", 5000, DAY_ROWS)
        bench.adtarget("run", "ctr_model")
        with bench.server("serve", "--port", "0") as server:
            asyncio.run(load_test(bench, server.port, psutil.Process(server.pid), given.seconds))
        print()
        print_header()
        for users in (given.users // 10, given.users):
            bench.python(_GENERATOR, "generate_next", users, DAY_ROWS)
            bench.python(__file__, "split_next")
            cost = bench.adtarget("choose", "users.csv", "offers.csv", "--out", "chosen.csv")
            note = f"{users * ADS / cost.seconds:,.0f} pairs a second"
            print_row("Choose an ad for each user", f"{users:,} users, {ADS} ads", "adtarget", cost, note)


if __name__ == "__main__":
    split_next() if sys.argv[1:] == ["split_next"] else main()
