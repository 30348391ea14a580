"""Syncing a million members to mocks of Meta and Google on loopback, and then 50 opt-outs.

    python benchmarks/sync.py [--scale 0.01]

The contacts are generated. Each has an address, a name and a postcode, and most have a number.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from harness import Bench, print_header, print_row, scratch

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.sync.mocks import TOKEN, Platforms

MEMBERS = 1_000_000
SETTINGS = """
[interests]
follows = "follows.csv"
segments = 1

[[campaigns]]
name = "beans"
interest = "roastery"
k = {k}

[audience]
contacts = "contacts.csv"
suppress = "opt_outs.csv"
platforms = ["meta", "google"]
"""


def generate(people: int) -> None:
    Path("follows.csv").write_text("user_id,item\n" + "".join(f"u{n},roastery\n" for n in range(people)))
    Path("opt_outs.csv").write_text("email\n")
    with Path("contacts.csv").open("w") as contacts:
        contacts.write("user_id,email,phone,first name,last name,zip,country,gender,consent\n")
        for n in range(people):
            phone = f"+1 {201 + n // 10_000} 555 {n % 10_000:04}" if n % 10 < 7 else ""
            name = str(n).translate(str.maketrans("0123456789", "aeioubcdfg"))
            contacts.write(f"u{n},p{n}@example.com,{phone},{name[-3:]},{name},{10_000 + n % 30_000},US,female,yes\n")


def serve() -> None:
    """In a process of its own, so that its memory is not counted. Each line read asks for its counts."""
    with Platforms(strict=False) as platforms:
        print(json.dumps(platforms.settings("meta", "google")), flush=True)
        for _ in sys.stdin:
            sizes = " and ".join(f"{len(each.rows):,}" for each in platforms.lists.values())
            print(f"{platforms.calls} calls; the mocks hold {sizes}", flush=True)
            platforms.calls = 0


def time_sync(bench: Bench, mocks: "subprocess.Popen[str]", job: str, people: int) -> None:
    assert mocks.stdin and mocks.stdout
    size = f"{people:,} members"
    print_row("Export", size, "adtarget", bench.adtarget("run", "exports"))
    cost = bench.adtarget("sync", "--yes")
    print(file=mocks.stdin, flush=True)
    print_row(job, size, "adtarget", cost, mocks.stdout.readline().strip())


def measure(people: int) -> None:
    os.environ["ADTARGET_META_TOKEN"] = os.environ["ADTARGET_GOOGLE_TOKEN"] = TOKEN
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with scratch() as bench, subprocess.Popen([sys.executable, __file__, "serve"], text=True, **pipes) as mocks:
        bench.python(__file__, "generate", people)
        bench.configure(SETTINGS.format(k=people) + json.loads(mocks.stdout.readline()))
        time_sync(bench, mocks, "First sync", people)
        with (bench.folder / "opt_outs.csv").open("a") as opt_outs:
            opt_outs.writelines(f"p{n}@example.com\n" for n in range(50))
        time_sync(bench, mocks, "Sync after 50 opt-outs", people)


if __name__ == "__main__":
    if sys.argv[1:2] == ["generate"]:
        generate(int(sys.argv[2]))
    elif sys.argv[1:2] == ["serve"]:
        serve()
    else:
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("--scale", type=float, default=1.0)
        print_header()
        measure(int(MEMBERS * parser.parse_args().scale))
