"""Counting each profile's words, a batch of profiles at a time and on all cores."""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import accumulate, chain, count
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


class Spelt(NamedTuple):
    """Some profiles as spellings: the runs between spaces, such as `Café,`."""

    user_keys: np.ndarray
    runs: np.ndarray  # each one's place among the spellings
    first_runs: np.ndarray  # where each profile's begin
    spellings: pa.Array


class Counted(NamedTuple):
    """Some profiles as counts of the terms that they use."""

    user_keys: np.ndarray
    counts: sp.csr_array  # user_keys x term_keys
    term_keys: np.ndarray
    users: np.ndarray  # how many of the profiles use each term


def store_terms(build: Build) -> Outcome:
    """Store the vocabulary, and beside it each profile's counts and norm, which come from the same reading."""
    with ThreadPoolExecutor(build.compute.cores) as pool:
        terms, batches = count_words(build.files_of("profiles"), pool, build.compute.cores)
        users = np.zeros(len(terms), np.int32)
        for batch in batches:
            users[batch.term_keys] += batch.users
        user_keys = np.concatenate([batch.user_keys for batch in batches])
        idf = np.log(len(user_keys) / users)
        files = (build.folder / COUNTS_FILE.replace("*", f"{number:05}") for number in count())
        norms = np.concatenate([*pool.map(partial(_write_counts, idf), batches, files)])
    pq.write_table(pa.table([to_arrow(user_keys), to_arrow(norms)], [*NORMS_SCHEMA]), build.folder / NORMS_FILE)
    vocabulary = pa.table([terms, _integers(np.arange(len(terms))), to_arrow(idf)], [*build.schema])
    pq.write_table(vocabulary, file := build.scratch / "terms.parquet")
    distinct = build.store_files([file])
    return Outcome(summary=f"The profiles use {distinct:,} different words.", figures={"terms": distinct})


def count_words(profiles: list[Path], pool: Executor, cores: int) -> tuple[pa.Array, list[Counted]]:
    """Cutting into words is slow, so it is done once for each spelling in the whole network."""
    groups = [(file, number) for file in profiles for number in range(pq.read_metadata(file).num_row_groups)]
    batches = list(chain.from_iterable(pool.map(_read_row_group, groups)))
    spellings, places = _merge([batch.spellings for batch in batches], pool, cores)
    in_spellings, terms = _cut_into_words(spellings)
    counted = pool.map(partial(_count, in_spellings), batches, places)
    batches.clear()  # so that each is freed once it is counted
    return terms, list(counted)


def _read_row_group(group: tuple[Path, int]) -> list[Spelt]:
    file, number = group
    with pq.ParquetFile(file) as profiles:
        size = profiles.metadata.row_group(number)
        rows = max(size.num_rows * BYTES_A_BATCH // max(size.total_byte_size, BYTES_A_BATCH), 1)
        return list(map(_spell, profiles.iter_batches(rows, [number], ["user_key", "text"], use_threads=False)))


def _spell(profiles: pa.RecordBatch) -> Spelt:
    """A run keeps the space after it, so that no byte is copied."""
    _, offsets, data = profiles["text"].buffers()
    starts = np.frombuffer(offsets, np.int32)[profiles["text"].offset :][: len(profiles) + 1]
    is_cut = np.zeros(starts[-1] + 1, bool)
    np.less_equal(np.frombuffer(data, np.uint8, starts[-1]), ord(" "), out=is_cut[1:])
    is_cut[starts] = True
    cuts = np.flatnonzero(is_cut)
    runs = pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), data).dictionary_encode()
    first_runs = np.searchsorted(cuts, starts).astype(np.int32)
    return Spelt(to_numpy(profiles["user_key"]), _narrowed(to_numpy(runs.indices)), first_runs, runs.dictionary)


def _merge(lists: list[pa.Array], pool: Executor, cores: int) -> tuple[pa.Array, list[np.ndarray]]:
    """The distinct texts of all lists, and the places of each list's among them."""
    size = ceil(len(lists) / cores)
    shares = (lists[first : first + size] for first in range(0, len(lists), size))
    encoded = pool.map(lambda share: pa.concat_arrays(share).dictionary_encode(), shares)
    merged = pa.chunked_array([*encoded]).combine_chunks()
    return merged.dictionary, np.split(to_numpy(merged.indices), [*accumulate(map(len, lists[:-1]))])


def _cut_into_words(spellings: pa.Array) -> tuple[sp.csr_array, pa.Array]:
    """Spellings x terms, and the terms: sorted, so that no key depends on the order of the profiles."""
    spellings = pc.ascii_rtrim(spellings, _SPACES)
    is_plain = to_numpy(pc.ascii_is_alnum(spellings).cast(pa.int8())).astype(bool)
    is_plain &= to_numpy(pc.binary_length(spellings)) <= MAX_WORD_LENGTH
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    cut = list(map(words, spellings.take(_integers(others)).to_pylist()))
    found = [pc.ascii_lower(spellings.take(_integers(plain))), _strings([*chain.from_iterable(cut)])]
    terms = pa.concat_arrays(found).dictionary_encode()
    keys = (to_numpy(pc.rank(terms.dictionary)).astype(np.int32) - 1)[to_numpy(terms.indices)]
    spelt_by = np.concatenate([plain, np.repeat(others, np.array([*map(len, cut)], int))]).astype(np.int32)
    shape = len(spellings), len(terms.dictionary)
    return sp.csr_array((np.ones(len(keys), np.int32), (spelt_by, keys)), shape), terms.dictionary.sort()


def _count(in_spellings: sp.csr_array, batch: Spelt, places: np.ndarray) -> Counted:
    """Only the batch's own terms get a column, so that its work does not grow with the whole vocabulary."""
    own = in_spellings[places]
    terms = to_arrow(own.indices).dictionary_encode()
    in_own = sp.csr_array((own.data, to_numpy(terms.indices), own.indptr), (len(places), len(terms.dictionary)))
    ones, runs = np.ones(len(batch.runs), np.int32), batch.runs.astype(np.int32)
    counts = sp.csr_array((ones, runs, batch.first_runs), (len(batch.user_keys), len(places))) @ in_own
    counts.data = _narrowed(counts.data)
    users = np.bincount(counts.indices, minlength=counts.shape[1]).astype(np.int32)
    return Counted(batch.user_keys, counts, to_numpy(terms.dictionary), users)


def _write_counts(idf: np.ndarray, batch: Counted, target: Path) -> np.ndarray:
    """Write a batch's rows of `tfidf`, and return the norm of each profile's counts times idf."""
    counts = batch.counts
    columns = np.repeat(batch.user_keys, np.diff(counts.indptr)), batch.term_keys.take(counts.indices), counts.data
    pq.write_table(pa.table([*map(_integers, columns)], schema=_COUNTS_SCHEMA), target, **_QUICK_AND_SMALL)
    squares = sp.csr_array((np.square(counts.data, dtype=float), counts.indices, counts.indptr), counts.shape)
    return np.sqrt(squares @ np.square(idf[batch.term_keys]))


def _narrowed(values: np.ndarray) -> np.ndarray:
    """In the smallest type that holds them, since all batches are kept at once."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def _integers(values: np.ndarray) -> pa.Array:
    return to_arrow(values.astype(np.int32, copy=False))


def _strings(texts: list[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded)))
