"""Orders to forecasts, beside pandas with BG/NBD; then what a campaign, one more, and a preview cost.

    python benchmarks/customers.py [--scale 0.01]

The orders are generated: 10 million lines of a million customers over two years, with 5,000 items.
"""

import argparse
import shutil
import statistics
import sys
import time

from harness import Bench, print_header, print_row, scratch

LINES, CUSTOMERS, ITEMS, DAYS, HORIZON = 10_000_000, 1_000_000, 5_000, 730, 30
ORDERS = '[orders]\nlines = "orders.csv"\n'
CAMPAIGN = '[[campaigns]]\nname = "{0}"\nitems = ["{0}"]\nk = 10000\n'


def generate(scale: float) -> None:
    import duckdb
    import numpy as np

    rng, count = np.random.default_rng(0), int(LINES * scale)
    rates = rng.gamma(0.7, size=int(CUSTOMERS * scale))
    user = rng.choice(len(rates), count, p=rates / rates.sum())
    own = user % 50 * 100 + 100 ** rng.random(count)
    lines = {
        "user_id": user,
        "second": rng.integers(DAYS * 86_400, size=count),
        "item": np.where(rng.random(count) < 0.6, own, ITEMS ** rng.random(count)).astype(int),
        "amount": rng.gamma(2, 20, count).round(2) + 1,
    }
    duckdb.register("lines", lines)
    item = "if(item % 100 = 50, 'Coffee ', 'Item ') || item"  # a brief needs some words to match
    columns = f"user_id, timestamp '2025-01-01' + to_seconds(second) as time, {item} as item, round(amount, 2)"
    duckdb.execute(f"copy (select {columns} as amount from lines) to 'orders.csv'")


def peer() -> None:
    """Recency and frequency in pandas, BG/NBD by maximum likelihood, and each customer's mean order as its value."""
    import numpy as np
    import pandas as pd
    from scipy.optimize import minimize
    from scipy.special import betaln, expit, gammaln

    lines = pd.read_csv(
        "orders.csv", usecols=["user_id", "time", "amount"], dtype={"user_id": str}, parse_dates=["time"]
    )
    lines["ago"] = (lines.time.max().normalize() - lines.time.dt.normalize()).dt.days + 1
    visits = lines[lines.amount > 0].groupby(["user_id", "ago"], as_index=False).amount.sum().groupby("user_id")
    users = visits.agg(count=("ago", "size"), age=("ago", "max"), idle=("ago", "min"), value=("amount", "mean"))
    x, age, last = users["count"].to_numpy() - 1, users.age.to_numpy(), (users.age - users.idle).to_numpy()

    def odds_gone(r: float, alpha: float, a: float, b: float) -> np.ndarray:
        log_odds = np.log(a / (b + np.maximum(x - 1, 0))) + (r + x) * np.log((alpha + age) / (alpha + last))
        return np.where(x > 0, log_odds, -np.inf)

    def loss(logs: np.ndarray) -> float:
        r, alpha, a, b = np.exp(logs)
        alive = gammaln(r + x) - gammaln(r) + betaln(a, b + x) - betaln(a, b) + r * np.log(alpha)
        return -(alive - (r + x) * np.log(alpha + age) + np.logaddexp(0, odds_gone(r, alpha, a, b))).mean()

    r, alpha, a, b = np.exp(minimize(loss, [0, 3, 0, 1], bounds=[(-8, 8)] * 4).x)
    p_alive = expit(-odds_gone(r, alpha, a, b))
    users["p_purchase"] = p_alive * (1 - ((alpha + age) / (alpha + age + HORIZON)) ** (r + x))
    users["expected_spend"] = p_alive * (r + x) / (alpha + age) * HORIZON * users.value
    users.to_parquet("peer.parquet")


def preview_in_the_app(bench: Bench) -> list[float]:
    """The seconds of a new server's previews, each of another item and as the page asks for it."""
    seconds = []
    with bench.server("serve", "--port", "0") as server, server.client() as client:
        for item in range(7, 1, -1):
            form, started = {"source": "items", "items": f"Item {item}", "k": 10_000}, time.perf_counter()
            page = client.post("/audience", data=form, headers={"X-Live": "1"})
            seconds.append(time.perf_counter() - started)
            assert f"the likeliest buyers of Item {item}" in page.text
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    scale = parser.parse_args().scale
    size = f"{int(LINES * scale):,} order lines"
    print_header()
    with scratch() as bench:
        bench.python(__file__, "generate", scale)
        bench.configure(ORDERS + CAMPAIGN.format("Item 1"))
        print_row("Forecast each customer", size, "pandas, BG/NBD", bench.python(__file__, "peer"))
        print_row("Forecast each customer", size, "adtarget", bench.adtarget("run", "customers"))
        for state in bench.folder.glob(".adtarget*"):
            shutil.rmtree(state)
        whole = bench.adtarget("run")
        print_row("The whole first run", size, "adtarget", whole, "with the item model, a campaign and the report")
        print_row(
            "Preview a campaign",
            size,
            "adtarget",
            bench.adtarget("preview", "new", "--items", "Item 2"),
            "by the command",
        )
        first, *later = preview_in_the_app(bench)
        bench.configure(ORDERS + CAMPAIGN.format("Item 1") + CAMPAIGN.format("Item 2"))
        run = bench.adtarget("run")
        print_row(
            "Run with one more campaign", size, "adtarget", run, f"{run.seconds / whole.seconds:.2f} of the first run"
        )
        usual = statistics.median(later)
        print(
            f"\nA preview in the app: {usual:.2f} s, {usual / run.seconds:.2f} of that run. Its first: {first:.1f} s."
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["generate", scale]:
            generate(float(scale))
        case ["peer"]:
            peer()
        case _:
            main()
