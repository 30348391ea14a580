import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster.targeting import counting
from adtarget_dagster.targeting.words import words

PIECES = ["tea", "Tea", "Café,", "#ColdBrew", "咖啡豆", "a@b.org", "x" * 65, "é" * 64, "7", "!", *" \n\t\x01\xa0", "  "]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=7)


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.sampled_from([1, 150, 10**6]), st.integers(1, 3))
def test_counts_are_those_of_each_text_cut_up_alone(tmp_path_factory, texts, bytes_a_batch, cores):
    file = tmp_path_factory.getbasetemp() / "counted.parquet"
    pq.write_table(pa.table({"user_key": range(len(texts)), "text": texts}), file, row_group_size=4)
    with ThreadPoolExecutor(cores) as pool, patch.object(counting, "BYTES_A_BATCH", bytes_a_batch):
        terms, batches = counting.count_words([file], pool, cores)
    found = {
        user: {terms[key].as_py(): n for key, n in zip(batch.term_keys, row, strict=True) if n}
        for batch in batches
        for user, row in zip(batch.user_keys, batch.counts.toarray(), strict=True)
    }
    assert found == {user: Counter(words(text)) for user, text in enumerate(texts)}
    assert terms.to_pylist() == sorted({word for text in texts for word in words(text)})


def test_batches_share_one_vocabulary(project, monkeypatch):
    monkeypatch.setattr(counting, "BYTES_A_BATCH", 1)
    texts = {"a": "zebra " * 300 + "mole", "b": "", "c": "Mole ant", "d": "ant"}
    project.write("profiles.csv", pd.DataFrame(texts.items(), columns=["user_id", "text"]))
    project.configure('[social]\nprofiles = "profiles.csv"\n[[campaigns]]\nname = "moles"\ntext = "mole"\n')
    project.build("affinity")
    weights = project.query("select user_id, term, round(weight / ln(2) * 301) as share from tfidf order by all")
    expected = [["a", "mole", 1], ["a", "zebra", 600], ["c", "ant", 151], ["c", "mole", 151], ["d", "ant", 301]]
    assert weights.to_numpy().tolist() == expected
    cosines = project.query("select affinity from affinity order by user_id").affinity.tolist()
    assert cosines == pytest.approx([1 / math.hypot(1, 600), 0, 1 / math.sqrt(2), 0])
