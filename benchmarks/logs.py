"""From CSV logs to the 180 statistical features, beside pandas and Polars.

With --paper: the click paper's scale instead, from CSV to a tested model, and then one more day.
"""

import argparse
import sys
from pathlib import Path

from harness import Bench, Cost, measure, print_header, print_row, scratch
from logs_generator import AD_FIELDS, CONTEXT_FIELDS, USER_FIELDS

GENERATOR, PEERS = (str(Path(__file__).with_name(f"logs_{name}.py")) for name in ("generator", "peers"))
ADTARGET = Path(sys.executable).with_name("adtarget")
READ_BACK = "select sum(columns('__sum$')) from statistical_features"


def configure(bench: Bench, memory_limit: str | None = None, spark_master: str | None = None) -> None:
    bench.configure(f"""
        [clicks]
        logs = "logs/*.csv"
        user = "device"
        user_fields = {list(USER_FIELDS)}
        context_fields = {list(CONTEXT_FIELDS)}
        ad_fields = {list(AD_FIELDS)}
        [compute]
        {f'memory_limit = "{memory_limit}"' if memory_limit else ""}
        {f'spark_master = "{spark_master}"' if spark_master else ""}
    """)


def features(rows: int, peers: list[str], memory_limit: str | None) -> None:
    size = f"14 days of {rows:,} impressions"
    with scratch() as bench:
        configure(bench, memory_limit)
        bench.python(GENERATOR, 0, 14, rows, 2 * rows)
        ours = bench.adtarget("run", "statistical_features")
        print_row("180 features", size, "adtarget", ours)
        print_row("Reading the 60 sums back", size, "adtarget", bench.adtarget("sql", READ_BACK))
        for peer in peers:
            cost = bench.python(PEERS, peer)
            print_row("180 features", size, peer, cost, f"{cost.seconds / ours.seconds:.1f} times as long")
        bench.python(GENERATOR, 14, 1, rows, 2 * rows)
        print_row("One more day's features", size, "adtarget", bench.adtarget("run", "statistical_features"))


def paper(scale: float, memory_limit: str | None, beside: Path | None) -> None:
    rows, devices = int(3_000_000 * scale), int(5_000_000 * scale)
    size = f"9 days of {rows:,} impressions, {devices:,} devices"
    with scratch() as source:
        source.python(GENERATOR, 0, 10, rows, devices)
        logs = sorted(source.folder.glob("logs/*.csv"))
        ours = paper_costs(ADTARGET, logs, memory_limit)
        for job, cost in ours.items():
            print_row(job, size, "adtarget", cost)
        for job, cost in paper_costs(beside, logs, memory_limit).items() if beside else ():
            print_row(job, size, "the other adtarget", cost, f"{cost.seconds / ours[job].seconds:.1f} times as long")


def paper_costs(adtarget: Path, logs: list[Path], memory_limit: str | None) -> dict[str, Cost]:
    """In a project of its own, which gets the last log a day late."""
    with scratch() as bench:
        configure(bench, memory_limit)
        (bench.folder / "logs").mkdir()

        def run(asset: str, new: list[Path]) -> Cost:
            for log in new:
                (bench.folder / "logs" / log.name).hardlink_to(log)
            return measure([adtarget, "run", asset], bench.folder)

        first, rest = run("statistical_features", logs[:-1]), run("ctr_metrics", [])
        whole = Cost(
            first.seconds + rest.seconds, first.cpu_seconds + rest.cpu_seconds, max(first.peak_mb, rest.peak_mb)
        )
        return {
            "180 features": first,
            "From there to a tested model": rest,
            "Both: from CSV to a tested model": whole,
            "One more day, to a tested model": run("ctr_metrics", logs[-1:]),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    parser.add_argument("--paper", action="store_true", help="27 million impressions; needs 15 GB of disk")
    parser.add_argument("--beside", type=Path, help="with --paper: the path of another installed `adtarget`")
    parser.add_argument("--memory-limit", help="compute.memory_limit, such as 2GB")
    parser.add_argument("--peers", nargs="*", default=["pandas", "polars"], help="at the larger size they take minutes")
    arguments = parser.parse_args()
    print_header()
    if arguments.paper:
        paper(arguments.scale, arguments.memory_limit, arguments.beside and arguments.beside.absolute())
    else:
        for rows in (30_000, 300_000):
            features(int(rows * arguments.scale), arguments.peers, arguments.memory_limit)


if __name__ == "__main__":
    main()
