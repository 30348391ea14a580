"""A vector for each user, from their words and their friends'. It is fitted once and serves every campaign."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import scipy.sparse as sp
from duckdb import DuckDBPyConnection

from adtarget_dagster.targeting.embedding import familiarity, word_vectors
from adtarget_dagster.targeting.matrices import read_counts, read_friends, read_vocabulary, standardised, top, unit_rows

TOPICS = 128
TOPIC_TERMS = 40_000  # the commonest; topics are learnt from these
TOPIC_PROFILES = 20_000  # a sample of this size fixes the topics well enough
MEANING_TERMS = 300_000
HALF_TRUSTED_LENGTH = 15  # topics learnt from profiles of this many distinct words count half as much as meanings
MOST_FROM_FRIENDS = 0.8
CLEAR_HOMOPHILY = 0.4  # the real networks that were measured have 0.47 to 0.74, and random links have 0
HOPS = 3
_BLOCK_COLUMNS = 64


@dataclass(frozen=True)
class ProfileSpace:
    """Each text is described twice: by topics learnt from the profiles (LSA), and by pre-trained word meanings."""

    weights: sp.csc_array  # users x terms: (1 + log count) * idf, in rows of length 1
    idf: np.ndarray
    has_text: np.ndarray
    topic_terms: np.ndarray
    topics: np.ndarray  # topic_terms x TOPICS
    topic_trust: np.ndarray
    familiarity: np.ndarray  # of the word meanings with the profiles' language
    centre: np.ndarray  # of the profiles' own vectors
    from_friends: sp.csr_array  # users x users: the share of a user's vector that each friend gives
    homophily: np.ndarray
    vectors: np.ndarray
    covariance: np.ndarray

    @classmethod
    def fit(cls, counts: sp.csr_array, vocabulary: list[str], friends: sp.csr_array, seed: int = 0) -> Self:
        """`counts` is users x terms, and `friends` users x users."""
        users = counts.shape[0]
        spread = np.bincount(counts.indices, minlength=counts.shape[1])
        has_text = np.diff(counts.indptr) > 0
        # Counting one more profile keeps a little weight on a word that all use.
        idf = np.log((users + 1) / np.maximum(spread, 1)).astype(np.float32)
        damped = sp.csr_array((1 + np.log(counts.data, dtype=np.float32), counts.indices, counts.indptr), counts.shape)
        weights = damped @ sp.diags_array(idf)
        weights.data *= np.repeat(np.sqrt(weights.power(2).sum(axis=1)).clip(1e-9) ** -1, np.diff(weights.indptr))

        topic_terms = np.sort(top(spread, min(TOPIC_TERMS, int((spread > 1).sum()))))
        topics = _learn_topics(weights, topic_terms, np.random.default_rng(seed))
        known = np.sort(top(spread, MEANING_TERMS))
        meanings = word_vectors([vocabulary[term] for term in known])
        own = np.hstack([unit_rows(weights[:, topic_terms] @ topics), unit_rows(damped[:, known] @ meanings)])
        del damped, meanings

        centre = own.sum(axis=0) / np.float32(max(has_text.sum(), 1))
        length = counts.nnz / max(has_text.sum(), 1)
        familiar = np.array(familiarity([vocabulary[term] for term in topic_terms], spread[topic_terms]))
        topic_trust = np.array((length + 1) / (length + 1 + familiar * HALF_TRUSTED_LENGTH), np.float32)
        _balance(own, centre, topic_trust)
        own[~has_text] = 0

        homophily = _homophily(own, friends)
        from_friends = _friends_shares(friends, MOST_FROM_FRIENDS * np.clip(homophily / CLEAR_HOMOPHILY, 0, 1))
        for first in range(0, own.shape[1], _BLOCK_COLUMNS):
            block = own[:, first : first + _BLOCK_COLUMNS]
            block[:] = smooth(np.ascontiguousarray(block), from_friends)
        vectors = unit_rows(own)
        mean = vectors.mean(axis=0)
        covariance = vectors.T @ vectors / users - np.outer(mean, mean)
        texts = weights.tocsc(), idf, has_text, topic_terms, topics, topic_trust, familiar, centre
        return cls(*texts, from_friends, homophily, vectors, covariance)

    @cached_property
    def spread(self) -> np.ndarray:
        """How many profiles use each term."""
        return np.diff(self.weights.indptr)

    def place(self, term_weights: np.ndarray, meaning: np.ndarray) -> np.ndarray:
        """The vector of another text, from its weight for each term and the sum of its words' meanings."""
        parts = term_weights[self.topic_terms] @ self.topics, meaning
        vector = np.hstack([unit_rows(part[None].astype(np.float32)) for part in parts])
        if not vector[0, :TOPICS].any():  # none of its words has a topic, which is no reason to oppose the usual ones
            vector[0, :TOPICS] = self.centre[:TOPICS]
        return _balance(vector, self.centre, self.topic_trust)[0]

    def save(self, folder: Path) -> None:
        for field in fields(self):
            if sp.issparse(value := getattr(self, field.name)):
                sp.save_npz(folder / field.name, value, compressed=False)
            else:
                np.save(folder / field.name, value)

    @classmethod
    def load(cls, folder: Path) -> Self:
        dense = {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.glob("*.npy")}
        return cls(**dense, **{file.stem: sp.load_npz(file) for file in folder.glob("*.npz")})


def fit_space(db: DuckDBPyConnection, seed: int) -> ProfileSpace:
    """From the stored profiles, terms, tfidf and links."""
    return ProfileSpace.fit(read_counts(db), read_vocabulary(db), read_friends(db), seed)


def smooth(values: np.ndarray, from_friends: sp.csr_array) -> np.ndarray:
    """Mix each user's row with those of their friends, and less of their friends' friends'."""
    kept, mixed = (1 - from_friends.sum(axis=1))[:, None] * values, values
    for _ in range(HOPS):
        mixed = from_friends @ mixed
        mixed += kept
    return mixed


def _learn_topics(weights: sp.csr_array, terms: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The main directions of the profiles' weights; columns of zeros where there are too few profiles or terms."""
    from sklearn.utils.extmath import randomized_svd  # scoring a new brief should not pay for this import

    topics = np.zeros((len(terms), TOPICS), np.float32)
    if len(terms):
        sample = np.sort(random.permutation(weights.shape[0])[:TOPIC_PROFILES])
        texts = weights[sample][:, terms]
        _, strengths, directions = randomized_svd(texts, TOPICS, n_iter=2, random_state=random.integers(2**31))
        topics[:, : len(directions)] = directions.T * (strengths > 1e-4)
    return topics


def _balance(vectors: np.ndarray, centre: np.ndarray, topic_trust: np.ndarray) -> np.ndarray:
    """Take out what all profiles share, and weigh topics against meanings, in place."""
    vectors -= centre
    unit_rows(vectors[:, :TOPICS])[:] *= topic_trust
    unit_rows(vectors[:, TOPICS:])
    return unit_rows(vectors)


def _homophily(vectors: np.ndarray, friends: sp.csr_array) -> np.ndarray:
    """How alike friends are: the correlation of users with their friends' mean, along the ten main directions."""
    linked = np.flatnonzero((np.diff(friends.indptr) > 0) & vectors.any(axis=1))
    if not len(linked):
        return np.array(0.0)
    sample = vectors[linked[:: max(len(linked) // TOPIC_PROFILES, 1)]]
    strengths, directions = np.linalg.eigh(sample.T @ sample)
    own = vectors @ directions[:, -10:]
    around = _friends_shares(friends, 1) @ own
    correlations = (standardised(own[linked]) * standardised(around[linked])).mean(axis=0)
    return np.array(correlations @ strengths[-10:] / strengths[-10:].sum(), float)


def _friends_shares(friends: sp.csr_array, most: float) -> sp.csr_array:
    """More friends are better evidence, up to `most` in all. A friend to everyone says less about each."""
    degrees = np.diff(friends.indptr)
    voices = friends @ sp.diags_array(np.maximum(degrees, 1) ** -0.5)
    scales = (most * degrees / (degrees + 1) / np.maximum(voices.sum(axis=1), 1e-9)).astype(np.float32)
    voices.data = voices.data.astype(np.float32) * np.repeat(scales, degrees)
    return voices
