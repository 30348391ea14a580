"""The miner beside mlxtend's FP-growth, a large survey from export to ad copy, and a large ad report.

python benchmarks/surveys.py [--scale 0.1]
python benchmarks/surveys.py groceries.csv:10 retail.dat:89     # only the miners, on FILE:MIN_COUNT
python benchmarks/surveys.py --shuffle responses.csv            # how often chance passes for a finding
"""

import argparse
import json
import sys
import time
from pathlib import Path

from harness import Bench, Cost, print_header, print_row, scratch

REPEATS = {"bitset": 5, "fpgrowth": 2}


def write_baskets(path: str, baskets: str, shape: str) -> None:
    """`sparse` is a shop's long tail; `dense` is a table of 23 attributes that follow a few types."""
    import numpy as np

    random, count = np.random.default_rng(0), int(baskets)
    if shape == "sparse":
        popularity = 1 / np.arange(3, 5003)
        sizes = random.geometric(0.1, count)
        rows = np.split(random.choice(5000, sizes.sum(), p=popularity / popularity.sum()), sizes.cumsum()[:-1])
    else:
        typical = (random.random((4, 23)) < 0.25)[random.integers(4, size=count)]
        strays = random.random((count, 23)) < np.linspace(0, 0.5, 23)
        rows = 5 * np.arange(23) + np.where(strays, random.integers(5, size=(count, 23)), typical)
    Path(path).write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))


def write_survey(path: str, respondents: str) -> None:
    """50 questions as Google Forms exports them. The answers lean on a hidden segment, so many are linked."""
    import numpy as np
    import pandas as pd

    random, count = np.random.default_rng(0), int(respondents)
    segment = random.integers(6, size=count)
    things = np.array(["Coffee", "Cycling (road, gravel)", "Comfort, above all", "Yoga", "Books", "Travel"])
    columns = {
        "Timestamp": pd.Timestamp("2026-03-01") + pd.to_timedelta(np.arange(count), unit="s"),
        "Email": [f"person{number}@example.com" for number in range(count)],
        "How old are you?": random.integers(16, 60, count) + 3 * segment,
        "Gender": np.where(random.random(count) < 0.3 + 0.08 * segment, "Woman", "Man"),
        "Anything else?": [f"A remark, number {number}" if number % 4 == 0 else "" for number in range(count)],
    }
    for number in range(47):
        leanings = random.dirichlet(np.full(6, 3), 6)[segment]
        options = np.array([f"{chr(65 + number % 26)}{chr(97 + number // 26)} {thing}" for thing in things])
        if number % 5:
            answers = options[(random.random((count, 1)) > leanings.cumsum(axis=1)[:, :-1]).sum(axis=1)]
        else:
            lists = [", ".join(options[(ticks >> np.arange(6)) % 2 == 1]) for ticks in range(64)]
            answers = np.array(lists, dtype=object)[(random.random((count, 6)) < 2 * leanings) @ (1 << np.arange(6))]
        columns[f"Which of set {number} do you like?"] = np.where(random.random(count) < 0.05, "", answers)
    pd.DataFrame(columns).to_csv(path, index=False)


def time_miner(path: str, min_count: str, miner: str) -> None:
    """Time the mining alone, at its best. mlxtend is handed its table ready-made, with the rare items gone."""
    import pandas as pd
    from mlxtend.frequent_patterns import fpgrowth

    from adtarget_dagster.itemsets.mining import mine
    from adtarget_dagster.surveys.exports.baskets import read_baskets

    baskets, least = read_baskets(Path(path), None).chosen.tocsr(), int(min_count)
    table = pd.DataFrame(baskets[:, baskets.sum(axis=0) >= least].toarray()) if miner == "fpgrowth" else None
    times = []
    for _ in range(REPEATS[miner]):
        started = time.perf_counter(), time.process_time()
        found = mine(baskets, least) if table is None else fpgrowth(table, (least - 0.5) / len(table))
        times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
    if table is None:
        total = sum(level.counts.sum() for level in found.levels)
    else:
        total = (found["support"] * len(table)).round().sum()
    Path("mined.json").write_text(json.dumps([*map(min, zip(*times, strict=True)), len(found), int(total)]))


def compare_miners(bench: Bench, path: Path, min_count: int, name: str) -> None:
    runs = {}
    for miner in REPEATS:
        peak = bench.python(__file__, "time_miner", path, min_count, miner).peak_mb
        seconds, cpu_seconds, *answer = json.loads((bench.folder / "mined.json").read_text())
        runs[miner] = Cost(seconds, cpu_seconds, peak), answer
    (ours, answer), (theirs, their_answer) = runs.values()
    if answer != their_answer:
        sys.exit(f"The miners disagree on {name}: {answer} and {their_answer}")
    note = f"{ours.cpu_seconds * 1000:.0f} ms, {theirs.cpu_seconds / ours.cpu_seconds:.0f} times as fast"
    print_row("Mining alone", name, "adtarget", ours, note)
    print_row("Mining alone", name, "mlxtend", theirs, f"both: {answer[0]:,} itemsets, counts sum to {answer[1]:,}")


def count_false_findings(paths: list[Path], shuffles: int = 100) -> None:
    """Deal each question's answers to other respondents, after which every reliable rule is a false one."""
    from dataclasses import replace

    import numpy as np

    from adtarget_dagster.settings.surveys import Survey
    from adtarget_dagster.surveys.exports.reading import read_responses
    from adtarget_dagster.surveys.frequent import find_frequent
    from adtarget_dagster.surveys.rules import association_rules

    print("| Survey | Rules | Reliable | Rules once shuffled | Shuffles with a reliable rule |\n|---|--:|--:|--:|--:|")
    for path in paths:
        survey, random, found = Survey(responses=path), np.random.default_rng(0), []
        responses = read_responses(survey)
        groups = np.array([item.group for item in responses.items])
        for _ in range(1 + shuffles):
            reliable = association_rules(responses, find_frequent(responses, survey)[0])["reliable"].to_numpy()
            found.append((len(reliable), reliable.sum()))
            chosen = responses.chosen.toarray()
            for group in np.unique(groups):
                chosen[:, groups == group] = random.permutation(chosen[:, groups == group])
            responses = replace(responses, chosen=type(responses.chosen)(chosen))
        (rules, *chance), (reliable, *false) = zip(*found, strict=True)
        print(f"| {path} | {rules:,} | {reliable} | {np.mean(chance):,.0f} | {np.count_nonzero(false)} of {shuffles} |")


def run_generated(scale: float) -> None:
    for shape, baskets, support in (("sparse", 30_000, 0.001), ("dense", 8000, 0.1)):
        with scratch() as bench:
            count = max(int(baskets * scale), 300)
            bench.python(__file__, "write_baskets", "baskets.dat", count, shape)
            name = f"{count:,} generated {shape} baskets"
            compare_miners(bench, bench.folder / "baskets.dat", max(int(count * support), 5), name)
    for rows in (int(10_000 * scale), int(100_000 * scale)):
        with scratch() as bench:
            bench.python(__file__, "write_survey", "input.csv", rows)
            bench.configure('[survey]\nresponses = "input.csv"')
            cost = bench.adtarget("run", "association_rules", "ad_variants")
            print_row("`run association_rules ad_variants`", f"{rows:,} respondents, 50 questions", "adtarget", cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("baskets", nargs="*", metavar="FILE:MIN_COUNT")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--shuffle", nargs="+", type=Path, metavar="SURVEY")
    arguments = parser.parse_args()
    if arguments.shuffle:
        count_false_findings(arguments.shuffle)
        return
    print_header()
    for file, min_count in (word.rsplit(":", 1) for word in arguments.baskets):
        with scratch() as bench:
            compare_miners(bench, Path(file).resolve(), int(min_count), f"{Path(file).name}, count {min_count}")
    if not arguments.baskets:
        run_generated(arguments.scale)


if __name__ == "__main__":
    steps = {step.__name__: step for step in (write_baskets, write_survey, time_miner)}
    if sys.argv[1:] and sys.argv[1] in steps:
        steps[sys.argv[1]](*sys.argv[2:])
    else:
        main()
