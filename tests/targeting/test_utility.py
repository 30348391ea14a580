import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.warehouse.engine import DuckDBEngine, connect
from adtarget_dagster.warehouse.sql import query

AFFINITIES = [0.7, 0.7, 0.8, 0.8, 0.5, 0.7, 0.8, 0.7, 0.6]
LINKS = [(1, 2), (1, 3), (2, 3), (1, 4), (1, 5), (4, 5), (1, 7), (7, 8), (7, 9), (6, 8), (5, 6)]
CENTRALITIES = {1: 0.72, 2: 0.75, 3: 0.7, 4: 0.6, 7: 0.67, 8: 0.75, 9: 0.8}


@pytest.mark.parametrize(
    ("alpha", "printed"),
    [
        (0.4, {3: 0.74, 2: 0.73, 7: 0.72, 9: 0.72, 1: 0.71}),
        (0.5, {3: 0.75, 7: 0.73, 2: 0.72, 8: 0.72, 4: 0.7}),
        (0.6, {3: 0.76, 7: 0.74, 2: 0.72, 4: 0.72, 8: 0.72}),
    ],
)
def test_the_papers_worked_example(alpha, printed):
    """Tables 1 to 3 of Bonomo et al. (2020), which print two decimals."""
    engine, campaigns = DuckDBEngine(connect()), ["brand"]
    engine.register("affinity", pd.DataFrame({"user_key": range(1, 10), "affinity_1": AFFINITIES}))
    engine.register("links", pd.DataFrame(LINKS, columns=["user_key", "friend_key"]))
    engine.stage("centrality", query("targeting/centrality", campaigns=campaigns))
    ranking = (
        engine.fetch(query("targeting/utility_ranking", alphas={"brand": alpha})).to_pandas().set_index("user_key")
    )
    assert ranking.utility[list(printed)].to_dict() == pytest.approx(printed, abs=0.007)
    assert ranking.centrality[list(CENTRALITIES)].to_dict() == pytest.approx(CENTRALITIES, abs=0.007)
    assert ranking["rank"][3] == 1


def test_files_to_ranking_agree_with_the_formulas(project):
    random = np.random.default_rng(0)
    vocabulary = [f"w{number}" for number in range(25)]
    texts = {f"u{number}": list(random.choice(vocabulary, random.integers(1, 12))) for number in range(40)}
    texts |= {"blank": [], "twin-b": ["w1", "w2"], "twin-a": ["w1", "w2"]}
    edges = [(f"u{a}", f"u{b}") for a, b in random.integers(0, 45, (90, 2))] + [("u1", "u1"), ("u2", "blank")] * 2
    posts = [(user, " ".join(half).title()) for user, text in texts.items() for half in (text[::2], text[1::2])]
    project.write("profiles.csv", pd.DataFrame(posts, columns=["user_id", "text"]))
    project.write("edges.csv", pd.DataFrame(edges, columns=["source", "target"]))
    project.configure("""
        social = { profiles = "profiles.csv", edges = "edges.csv" }
        campaigns = [
            { name = "it's", text = "w1, W1 w2 w7 unheard", alpha = 0.3 },
            { name = "alike", seed_users = ["u3", "u4", "stranger"] },
            { name = "elsewhere", community = "cyclists" },
        ]
    """)
    project.build("utility_ranking")

    spread = Counter(word for text in texts.values() for word in set(text))

    def weights(text):
        idf = {word: math.log(len(texts) / spread[word]) for word in text if word in spread}
        return {word: text.count(word) / len(text) * idf[word] for word in idf}

    def cosine(a, b):
        return sum(a[word] * b.get(word, 0) for word in a) / (math.hypot(*a.values()) * math.hypot(*b.values()) or 1)

    stored = project.query("from tfidf").set_index(["user_id", "term"]).weight.to_dict()
    assert stored == pytest.approx({(user, w): x for user in texts for w, x in weights(texts[user]).items()})
    assert set(project.query("from affinity").campaign) == {"it's", "alike"}
    for name, brief, alpha in [("it's", ["w1", "w1", "w2", "w7"], 0.3), ("alike", texts["u3"] + texts["u4"], 0.5)]:
        affinity = {user: cosine(weights(text), weights(brief)) for user, text in texts.items()}
        utility = {}
        for user in texts:
            friends = {other for edge in edges if user in edge for other in edge if other != user and other in texts}
            centrality = sum(affinity[friend] for friend in friends) / max(len(friends), 1)
            utility[user] = alpha * affinity[user] + (1 - alpha) * centrality
        ours = project.query(f"from utility_ranking where campaign = $${name}$$ order by rank").set_index("user_id")
        assert ours.utility.to_dict() == pytest.approx(utility)
        assert list(ours.index) == sorted(utility, key=lambda user: (-round(utility[user], 10), user))
        public = project.query(f"from affinity where campaign = $${name}$$").set_index("user_id").affinity
        assert public.to_dict() == pytest.approx(affinity)
