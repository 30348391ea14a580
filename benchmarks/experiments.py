"""Times the read-out of a generated experiment beside pandas and statsmodels, and the judging of ad reports.

python benchmarks/experiments.py [--scale 0.1]
"""

import argparse
import sys

from harness import print_header, print_row, scratch

ATTRIBUTES = [f"{kind}_{number}" for kind in ("number", "word") for number in range(10)]
METRICS = ("converted", "revenue")


def write_people(people: str) -> None:
    """Three arms, of which one works, and on only a part of the people."""
    import numpy as np
    import pandas as pd

    random, count = np.random.default_rng(0), int(people)
    rows = pd.DataFrame({"user_id": np.arange(count), "arm": random.choice(["control", "coupon", "letter"], count)})
    for name in ATTRIBUTES:
        words = ["north", "south", "east", "west", "abroad"]
        rows[name] = random.choice(words, count) if "word" in name else random.lognormal(3, 1, count).round(2)
    rows["converted"] = (random.random(count) < 0.05 + 0.02 * ((rows.arm == "coupon") & (rows.word_0 == "north"))) * 1
    rows["revenue"] = (rows.converted * random.lognormal(3.5, 1, count)).round(2)
    rows.to_csv("people.csv", index=False)


def write_report(rows: str) -> None:
    """200 ads by day."""
    import numpy as np
    import pandas as pd

    random, row = np.random.default_rng(0), np.arange(int(rows))
    impressions = random.integers(100, 5000, len(row))
    columns = {
        "Day": pd.Timestamp("2025-01-01") + pd.to_timedelta(row // 200, unit="D"),
        "Ad name": [f"Ad {number}" for number in row % 200],
        "Results": random.binomial(impressions, 0.01 + row % 200 / 20_000),
        "Impressions": impressions,
        "Amount spent (USD)": (impressions * 0.008).round(2),
    }
    pd.DataFrame(columns).to_csv("ads.csv", index=False)


def peer(method: str) -> None:
    """Each arm's effect overall and in each segment, whether it varies by each attribute, and Holm's correction.

    `regression` is the usual way, with robust errors. `sums` does the same algebra by hand on each cell's mean.
    """
    import numpy as np
    import pandas as pd
    from scipy.stats import chi2, chi2_contingency
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.multitest import multipletests

    people = pd.read_csv("people.csv", engine="pyarrow").assign(everyone="all")
    arms, found = people.arm.astype("category").cat.codes.to_numpy(int), []
    for name in ["everyone", *ATTRIBUTES]:
        values = pd.qcut(people[name], 4, labels=False) if "number" in name else people[name].factorize()[0]
        cells = 3 * np.asarray(values) + arms
        chi2_contingency(np.bincount(cells).reshape(-1, 3))
        for metric in METRICS:
            if method == "regression":
                fit = OLS(people[metric].to_numpy(float), np.eye(cells.max() + 1)[cells], hasconst=True).fit(
                    cov_type="HC1"
                )
                means, errors = fit.params, fit.bse
            else:
                means, errors = people[metric].groupby(cells).agg(["mean", "sem"]).to_numpy().T
            for arm in (1, 2):
                effects, weights = means[arm::3] - means[::3], 1 / (errors[arm::3] ** 2 + errors[::3] ** 2)
                spread = weights @ (effects - np.average(effects, weights=weights)) ** 2
                found.append((name, metric, arm, effects, weights, chi2.sf(spread, len(effects) - 1)))
    results = pd.DataFrame(found, columns=["attribute", "metric", "arm", "effects", "weights", "p"])
    results.assign(differs=multipletests(results.p.fillna(1), method="holm")[0]).to_csv("peer.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0)
    scale = parser.parse_args().scale
    print_header()
    with scratch() as bench:
        people = int(1_000_000 * scale)
        bench.python(__file__, "write_people", people)
        bench.configure(f'[[experiments]]\nname = "mail"\npeople = "people.csv"\nattributes = {ATTRIBUTES}')
        job = "Results and segments", f"{people:,} people, 20 attributes"
        print_row(*job, "adtarget", bench.adtarget("run", "experiment_results", "experiment_segments"))
        print_row(*job, "pandas, statsmodels' regressions", bench.python(__file__, "peer", "regression"))
        print_row(*job, "pandas' sums, algebra by hand", bench.python(__file__, "peer", "sums"))
    for rows in (int(10_000 * scale), int(100_000 * scale)):
        with scratch() as bench:
            bench.python(__file__, "write_report", max(rows, 200))
            bench.configure('[ad_results]\nreport = "ads.csv"')
            cost = bench.adtarget("run", "variant_results")
            print_row("`run variant_results`", f"{rows:,} rows, 200 ads", "adtarget", cost)


if __name__ == "__main__":
    steps = {"write_people": write_people, "write_report": write_report, "peer": peer}
    if sys.argv[1:] and sys.argv[1] in steps:
        steps[sys.argv[1]](*sys.argv[2:])
    else:
        main()
