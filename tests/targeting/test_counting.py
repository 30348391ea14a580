from collections import Counter

import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster.targeting import counting
from adtarget_dagster.targeting.words import words

PIECES = ["tea", "Tea", "Café,", "#ColdBrew", "咖啡豆", "a@b.org", "x" * 65, "é" * 64, "7", " ", "  ", "\n", "\t", "!"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=5))
def test_counts_are_those_of_each_text_cut_up_alone(texts):
    counts, terms = counting.count_words(pa.array(texts))
    found = [{term: n for term, n in zip(terms.to_pylist(), row, strict=True) if n} for row in counts.toarray()]
    assert found == [Counter(words(text)) for text in texts]


def test_batches_share_one_vocabulary(project, monkeypatch):
    monkeypatch.setattr(counting, "BYTES_A_BATCH", 1)
    texts = {"a": "zebra " * 300 + "mole", "b": "", "c": "Mole ant", "d": "ant"}
    project.write("profiles.csv", pd.DataFrame(texts.items(), columns=["user_id", "text"]))
    project.configure('[social]\nprofiles = "profiles.csv"\n')
    project.build("tfidf")
    weights = project.query("select user_id, term, round(weight / ln(2) * 301) as share from tfidf order by all")
    expected = [["a", "mole", 1], ["a", "zebra", 600], ["c", "ant", 151], ["c", "mole", 151], ["d", "ant", 301]]
    assert weights.to_numpy().tolist() == expected
