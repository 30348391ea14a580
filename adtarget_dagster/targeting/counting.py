"""Counting each profile's words, a batch of profiles at a time and on all cores."""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import chain, count
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import scipy.sparse as sp

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.targeting import COUNTS_FILE, NORMS_FILE, NORMS_SCHEMA
from adtarget_dagster.targeting.words import MAX_WORD_LENGTH, words
from adtarget_dagster.warehouse.arrow import to_arrow, to_numpy

BYTES_A_BATCH = 4_000_000  # so that a batch's spellings stay in the processor's cache

_SPACES = "".join(map(chr, range(ord(" ") + 1)))  # control characters part words too
_COUNTS_SCHEMA = pa.schema(pa.field(name, pa.int32(), False) for name in ("user_key", "term_key", "occurrences"))
_QUICK_AND_SMALL = {
    "use_dictionary": False,
    "column_encoding": "DELTA_BINARY_PACKED",
    "compression": "none",
    "write_statistics": ["user_key"],
}
_remembered_words = lru_cache(200_000)(words)


class BatchCounts(NamedTuple):
    """Some profiles' counts, under keys of their own until the whole vocabulary is known."""

    user_keys: np.ndarray
    counts: sp.csr_array  # user_keys x terms
    terms: pa.Array
    users: np.ndarray  # how many of the profiles use each term


def store_terms(build: Build) -> Outcome:
    """Store the vocabulary, and beside it each profile's counts and norm, which come from the same reading."""
    groups = [(file, n) for file in build.files_of("profiles") for n in range(pq.read_metadata(file).num_row_groups)]
    with ThreadPoolExecutor(build.compute.cores) as pool:
        batches = list(chain.from_iterable(pool.map(_count_row_group, groups)))
        terms, keys = _shared_vocabulary([batch.terms for batch in batches], pool, build.compute.cores)
        users = np.zeros(len(terms), np.int32)
        for batch, own_keys in zip(batches, keys, strict=True):
            users[own_keys] += batch.users
        user_keys = np.concatenate([batch.user_keys for batch in batches])
        idf = np.log(len(user_keys) / users)
        files = (build.folder / COUNTS_FILE.replace("*", f"{number:05}") for number in count())
        norms = np.concatenate([*pool.map(partial(_write_counts, idf), batches, keys, files)])
    pq.write_table(pa.table([to_arrow(user_keys), to_arrow(norms)], [*NORMS_SCHEMA]), build.folder / NORMS_FILE)
    vocabulary = pa.table([terms, _integers(np.arange(len(terms))), to_arrow(idf)], [*build.schema])
    pq.write_table(vocabulary, file := build.scratch / "terms.parquet")
    distinct = build.store_files([file])
    return Outcome(summary=f"The profiles use {distinct:,} different words.", figures={"terms": distinct})


def count_words(texts: pa.StringArray) -> tuple[sp.csr_array, pa.Array]:
    """Texts x terms, and the terms. Each spelling between spaces, such as `Café,`, is cut into words only once."""
    runs, first_runs = _split_after_spaces(texts)
    spelt = runs.dictionary_encode()
    spellings = pc.ascii_rtrim(spelt.dictionary, _SPACES)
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
        (np.ones(len(spelt), np.int32), to_numpy(spelt.indices), first_runs),
        (len(texts), len(spellings)),
    )
    counts = in_texts @ in_spellings
    counts.data = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))  # all batches are held at once
    return counts, terms.dictionary


def _split_after_spaces(texts: pa.StringArray) -> tuple[pa.Array, np.ndarray]:
    """All the texts' pieces, and where each text's begin. A piece keeps its space, so that no byte is copied."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1]
    is_cut = np.zeros(starts[-1] + 1, bool)
    np.less_equal(np.frombuffer(data, np.uint8, starts[-1]), ord(" "), out=is_cut[1:])
    is_cut[starts] = True
    cuts = np.flatnonzero(is_cut)
    pieces = pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), data)
    return pieces, np.searchsorted(cuts, starts).astype(np.int32)


def _count_row_group(group: tuple[Path, int]) -> list[BatchCounts]:
    file, number = group
    with pq.ParquetFile(file) as profiles:
        size = profiles.metadata.row_group(number)
        rows = max(size.num_rows * BYTES_A_BATCH // max(size.total_byte_size, BYTES_A_BATCH), 1)
        return list(map(_count_batch, profiles.iter_batches(rows, [number], ["user_key", "text"], use_threads=False)))


def _count_batch(profiles: pa.RecordBatch) -> BatchCounts:
    counts, terms = count_words(profiles["text"])
    users = np.bincount(counts.indices, minlength=len(terms)).astype(np.int32)
    return BatchCounts(to_numpy(profiles["user_key"]), counts, terms, users)


def _shared_vocabulary(own: list[pa.Array], pool: Executor, cores: int) -> tuple[pa.Array, list[np.ndarray]]:
    """All terms, sorted so that no key depends on the order of the profiles, and the keys of each batch's own."""
    size = ceil(len(own) / cores)
    shares = (own[first : first + size] for first in range(0, len(own), size))
    encoded = pool.map(lambda share: pa.concat_arrays(share).dictionary_encode(), shares)
    found = pa.chunked_array([*encoded]).combine_chunks()
    ranks = to_numpy(pc.rank(found.dictionary)).astype(np.int32) - 1
    ends = np.cumsum([*map(len, own[:-1])], dtype=int)
    return found.dictionary.sort(), np.split(ranks[to_numpy(found.indices)], ends)


def _write_counts(idf: np.ndarray, batch: BatchCounts, term_keys: np.ndarray, target: Path) -> np.ndarray:
    """Write a batch's rows of `tfidf`, and return the norm of each profile's counts times idf."""
    counts = batch.counts
    columns = np.repeat(batch.user_keys, np.diff(counts.indptr)), term_keys.take(counts.indices), counts.data
    pq.write_table(pa.table([*map(_integers, columns)], schema=_COUNTS_SCHEMA), target, **_QUICK_AND_SMALL)
    squares = sp.csr_array((np.square(counts.data, dtype=float), counts.indices, counts.indptr), counts.shape)
    return np.sqrt(squares @ np.square(idf[term_keys]))


def _integers(values: np.ndarray) -> pa.Array:
    return to_arrow(values.astype(np.int32, copy=False))


def _strings(texts: list[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded)))
