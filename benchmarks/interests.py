"""From files to recommendations, beside the ALS of the `implicit` library, on generated follows.
Then the other tables of interests, with discovered segments and with known communities.

python benchmarks/interests.py [--scale 1.0]    # 200,000 users, 50,000 items and 5 million follows, and a tenth
"""

import argparse
import os
import sys
from pathlib import Path

from harness import Bench, print_header, print_row, scratch

USERS, ITEMS, FOLLOWS = 200_000, 50_000, 5_000_000
ITEMS_PER_TOPIC, TOPICS_PER_BRANCH = 100, 10
SETTINGS = """
    [interests]
    follows = "follows.csv"
    categories = "categories.csv"
    taxonomy = "taxonomy.csv"
"""
KNOWN = """
    communities = "communities.csv"
    [[campaigns]]
    name = "one"
    interest = "branch 1"
    k = 5000
"""


def generate(scale: float) -> None:
    """Users follow three topics, mostly of one branch, and some famous items. One follow of each is hidden."""
    import numpy as np
    import pandas as pd

    random, users = np.random.default_rng(0), int(USERS * scale)
    branches = max(1, round(ITEMS * scale / ITEMS_PER_TOPIC / TOPICS_PER_BRANCH))
    topics = branches * TOPICS_PER_BRANCH
    items, wanted = np.arange(topics * ITEMS_PER_TOPIC), int(FOLLOWS * scale) + users
    activity = random.lognormal(0, 0.9, users)
    user = random.choice(users, int(1.25 * wanted), p=activity / activity.sum())
    tastes = random.integers(branches, size=(users, 1)) * TOPICS_PER_BRANCH
    tastes = tastes + random.integers(TOPICS_PER_BRANCH, size=(users, 3))
    tastes[:, 2] = random.integers(topics, size=users)

    def zipf(count: int) -> np.ndarray:
        weights = 1 / np.arange(2, count + 2)
        return random.choice(count, len(user), p=weights / weights.sum())

    topical = tastes[user, random.integers(3, size=len(user))] * ITEMS_PER_TOPIC + zipf(ITEMS_PER_TOPIC)
    item = np.where(random.random(len(user)) < 0.7, topical, random.permutation(items)[zipf(len(items))])
    follows = pd.DataFrame({"user_id": user, "item": item}).drop_duplicates().head(wanted)
    hidden = ~follows["user_id"].duplicated() & follows["user_id"].duplicated(keep=False)
    follows = pd.DataFrame({name: f"{name[0]}" + follows[name].astype(str) for name in follows})
    follows[~hidden].to_csv("follows.csv", index=False)
    follows[hidden].to_csv("hidden.csv", index=False)
    # Categories are imperfect: a third of the items are filed under a topic at random.
    misfiled = random.random(len(items)) < 1 / 3
    filed = np.where(misfiled, random.integers(topics, size=len(items)), items // ITEMS_PER_TOPIC)
    categories = {"item": [f"i{each}" for each in items], "category": [f"topic {each}" for each in filed]}
    pd.DataFrame(categories).to_csv("categories.csv", index=False)
    links = [(f"topic {each}", f"branch {each // TOPICS_PER_BRANCH}") for each in range(topics)]
    pd.DataFrame(links, columns=["category", "parent"]).to_csv("taxonomy.csv", index=False)
    known = np.arange(0, users, 5)
    members = {"user_id": [f"u{each}" for each in known], "community": [f"c{each % 20}" for each in tastes[known, 0]]}
    pd.DataFrame(members).to_csv("communities.csv", index=False)


def als() -> None:
    """The library's default model, which gives items only, with no reasons."""
    import numpy as np
    import pandas as pd
    from implicit.als import AlternatingLeastSquares
    from scipy import sparse

    follows = pd.read_csv("follows.csv")
    (rows, users), (columns, items) = (pd.factorize(follows[name]) for name in ("user_id", "item"))
    matrix = sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)))
    model = AlternatingLeastSquares(random_state=0)
    model.fit(matrix, show_progress=False)
    top, _ = model.recommend(np.arange(len(users)), matrix, N=10)
    ranked = {"user_id": users.repeat(10), "value": items[top.ravel()], "rank": np.tile(np.arange(1, 11), len(users))}
    pd.DataFrame(ranked).to_parquet("als.parquet")


def score(tool: str) -> None:
    import duckdb

    ranked = "'als.parquet'" if tool == "als" else "(from recommendations where kind = 'item')"
    [(ndcg,)] = (
        duckdb.connect("warehouse.duckdb", read_only=True)
        .execute(f"""
            select avg(coalesce(1 / log2(ranked.rank + 1), 0)) from 'hidden.csv' as hidden
            left join {ranked} as ranked on hidden.user_id = ranked.user_id and hidden.item = ranked.value
        """)
        .fetchall()
    )
    Path("score.txt").write_text(f"{ndcg:.4f}")


def race(bench: Bench, size: str) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(bench.folder / "numba")  # as after a fresh install, with nothing compiled
    ours, peer = bench.adtarget("run", "recommendations"), bench.python(__file__, "als")
    runs = [
        ("adtarget", "adtarget", ours, f"{peer.seconds / ours.seconds:.1f}x; items, categories, users and reasons"),
        ("als", "implicit ALS", peer, "items only"),
    ]
    for tool, name, cost, output in runs:
        bench.python(__file__, "score", tool)
        print_row("Recommendations", size, name, cost, f"NDCG@10 {(bench.folder / 'score.txt').read_text()}; {output}")


def other_tables(bench: Bench, size: str) -> None:
    """Each run adds one table to those that are built already."""
    for table in ("interest_profiles", "community_itemsets", "recommendation_quality"):
        print_row(f"`{table}`", size, "adtarget", bench.adtarget("run", table), "segments")
    bench.configure(SETTINGS + KNOWN)
    for table in ("user_communities", "community_quality", "audiences"):
        print_row(f"`{table}`", size, "adtarget", bench.adtarget("run", table), "20 communities, a fifth known")


def compare(scale: float) -> None:
    size = f"{int(USERS * scale):,} users, {int(FOLLOWS * scale):,} follows"
    with scratch() as bench:
        bench.python(__file__, "generate", scale)
        bench.configure(SETTINGS)
        race(bench, size)
        other_tables(bench, size)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["generate", share]:
            generate(float(share))
        case ["als"]:
            als()
        case ["score", tool]:
            score(tool)
        case _:
            parser = argparse.ArgumentParser(description=__doc__)
            parser.add_argument("--scale", type=float, default=1.0)
            largest = parser.parse_args().scale
            print_header()
            compare(largest / 10)
            compare(largest)
