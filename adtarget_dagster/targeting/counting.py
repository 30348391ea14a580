"""Counting each profile's words, a batch of profiles at a time and on all cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import scipy.sparse as sp

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.targeting import COUNTS_FILE
from adtarget_dagster.targeting.words import MAX_WORD_LENGTH, words
from adtarget_dagster.warehouse.arrow import to_arrow, to_numpy

BYTES_A_BATCH = 4_000_000  # so that a batch's spellings stay in the processor's cache

_remembered_words = lru_cache(200_000)(words)


class BatchCounts(NamedTuple):
    """Some profiles' counts, under keys of their own until the whole vocabulary is known."""

    user_keys: np.ndarray
    counts: sp.csr_array  # user_keys x terms
    terms: pa.Array


def store_terms(build: Build) -> Outcome:
    """Store the vocabulary, and beside it the rows of `tfidf`, which come from the same reading of the profiles."""
    groups = [(file, n) for file in build.files_of("profiles") for n in range(pq.read_metadata(file).num_row_groups)]
    with ThreadPoolExecutor(build.compute.cores) as pool:
        batches = list(chain.from_iterable(pool.map(_count_row_group, groups)))
        found = pa.concat_arrays([batch.terms for batch in batches]).dictionary_encode()
        # Keys follow the terms' order, so that they do not depend on the order of the profiles.
        ranks = to_numpy(pc.rank(found.dictionary)).astype(np.int32) - 1
        ends = np.cumsum([len(batch.terms) for batch in batches[:-1]])
        keys = np.split(ranks[to_numpy(found.indices).astype(int)], ends)
        files = (build.folder / COUNTS_FILE.replace("*", f"{number:05}") for number in count())
        users = np.zeros(len(ranks), np.int32)
        for own_keys, own_users in zip(keys, pool.map(_write_counts, batches, keys, files), strict=True):
            users[own_keys] += own_users
    vocabulary = pa.table({"term": found.dictionary, "term_key": _integers(ranks), "users": _integers(users[ranks])})
    pq.write_table(vocabulary.sort_by("term_key"), file := build.scratch / "terms.parquet")
    distinct = build.store_files([file])
    return Outcome(summary=f"The profiles use {distinct:,} different words.", figures={"terms": distinct})


def count_words(texts: pa.Array) -> tuple[sp.csr_array, pa.Array]:
    """Texts x terms, and the terms. Each spelling between spaces, such as `Café,`, is cut into words only once."""
    runs = pc.ascii_split_whitespace(texts)
    spelt = runs.values.dictionary_encode()
    spellings = spelt.dictionary.cast(pa.large_string())
    is_plain = to_numpy(pc.ascii_is_alnum(spellings).cast(pa.int8())).astype(bool)
    is_plain &= to_numpy(pc.binary_length(spellings)) <= MAX_WORD_LENGTH
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    cut = [
        _remembered_words(spelling) if len(spelling) <= MAX_WORD_LENGTH else words(spelling)
        for spelling in spellings.take(_integers(others)).to_pylist()
    ]
    found = [pc.ascii_lower(spellings.take(_integers(plain))), _strings([*chain.from_iterable(cut)])]
    terms = pa.concat_arrays(found).dictionary_encode()
    spelt_by = np.concatenate([plain, np.repeat(others, np.array([*map(len, cut)], int))]).astype(np.int32)
    in_spellings = sp.csr_array(
        (np.ones(len(terms), np.int32), (spelt_by, to_numpy(terms.indices))),
        (len(spellings), len(terms.dictionary)),
    )
    in_texts = sp.csr_array(
        (np.ones(len(spelt), np.int32), to_numpy(spelt.indices), to_numpy(runs.offsets)),
        (len(texts), len(spellings)),
    )
    counts = in_texts @ in_spellings
    counts.data = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))  # all batches are held at once
    return counts, terms.dictionary


def _count_row_group(group: tuple[Path, int]) -> list[BatchCounts]:
    file, number = group
    with pq.ParquetFile(file) as profiles:
        size = profiles.metadata.row_group(number)
        rows = max(size.num_rows * BYTES_A_BATCH // max(size.total_byte_size, BYTES_A_BATCH), 1)
        batches = profiles.iter_batches(rows, [number], ["user_key", "text"], use_threads=False)
        return [BatchCounts(to_numpy(each["user_key"]), *count_words(each["text"])) for each in batches]


def _write_counts(batch: BatchCounts, term_keys: np.ndarray, target: Path) -> np.ndarray:
    """Write a batch's rows of `tfidf`, and return how many of its profiles use each of its terms."""
    counts = batch.counts
    columns = np.repeat(batch.user_keys, np.diff(counts.indptr)), term_keys.take(counts.indices), counts.data
    rows = pa.table([*map(_integers, columns)], ["user_key", "term_key", "occurrences"])
    pq.write_table(rows, target, use_dictionary=False, column_encoding="DELTA_BINARY_PACKED", compression="none")
    return np.bincount(counts.indices, minlength=len(term_keys))


def _integers(values: np.ndarray) -> pa.Array:
    return to_arrow(values.astype(np.int32, copy=False))


def _strings(texts: list[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded)))
