"""A vector for each user, from their words and their friends'. It is fitted once and serves every campaign."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import scipy.sparse as sp

from adtarget_dagster.build import Build
from adtarget_dagster.language.encoder import Encoder, unit_rows
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.stats.ranking import top
from adtarget_dagster.targeting.matrices import read_counts, read_friends, read_vocabulary, standardised
from adtarget_dagster.targeting.meanings import familiarity, rarity, read_affordable_texts

TOPICS = 128
TOPIC_TERMS = 40_000  # the commonest; topics are learnt from these
TOPIC_PROFILES = 20_000  # a sample of this size fixes the topics well enough
MEANING_TERMS = 200_000
TOPIC_WEIGHT = 1.3  # against the meanings, in long profiles
HALF_TRUSTED_LENGTH = 15  # topics learnt from profiles of this many distinct words get half of that
WORDS_BESIDE_SENTENCES = 0.5
DIMENSIONS = 192
SHARPENING = 0.2  # each direction is scaled by this power of its variance, since the weak ones are mostly noise
MOST_FROM_FRIENDS = 0.45, 0.8  # for very long profiles, and for very short ones
MIDDLING_LENGTH = 100  # in distinct words
OWN_WEIGHT = 0.6  # of what sets a user apart from their friends
CLEAR_HOMOPHILY = 0.4  # the real networks that were measured have 0.47 to 0.74, and random links have 0
HOPS = 2


@dataclass(frozen=True)
class ProfileSpace:
    """A text is described by topics learnt from the profiles (LSA), by its words' meanings and by its own meaning.

    A user's vector has two halves: their circle's texts, with their own among them, and how their own differs.
    """

    weights: sp.csc_array  # users x terms: (1 + log count) * idf, in rows of length 1
    idf: np.ndarray
    has_text: np.ndarray
    topic_terms: np.ndarray
    topics: np.ndarray  # topic_terms x TOPICS
    familiarity: np.ndarray  # of the model with the profiles' language
    trust: np.ndarray  # of each description; a large network lacks the third
    centre: np.ndarray  # of the profiles' descriptions, end to end
    directions: np.ndarray  # the main ones among those descriptions
    from_friends: sp.csr_array  # users x users: the share of a user's vector that each friend gives
    homophily: np.ndarray
    vectors: np.ndarray
    covariance: np.ndarray

    @classmethod
    def fit(
        cls,
        counts: sp.csr_array,
        vocabulary: list[str],
        friends: sp.csr_array,
        seed: int = 0,
        *,
        encoder: Encoder | None = None,
        texts: Sequence[str] = (),
    ) -> Self:
        """`counts` is users x terms, and `friends` users x users. The model reads each of `texts`, if any are given."""
        encoder, users, random = encoder or Encoder(), counts.shape[0], np.random.default_rng(seed)
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        has_text = np.diff(counts.indptr) > 0
        # Counting one more profile keeps a little weight on a word that all use.
        idf = np.log((users + 1) / np.maximum(frequencies, 1)).astype(np.float32)
        damped = sp.csr_array((1 + np.log(counts.data, dtype=np.float32), counts.indices, counts.indptr), counts.shape)
        weights = damped @ sp.diags_array(idf)
        weights.data *= np.repeat(np.sqrt(weights.power(2).sum(axis=1)).clip(1e-9) ** -1, np.diff(weights.indptr))

        topic_terms = np.sort(top(frequencies, min(TOPIC_TERMS, int((frequencies > 1).sum()))))
        topics = _learn_topics(weights, topic_terms, random)
        known = np.sort(top(frequencies, MEANING_TERMS))
        meanings = encoder.sketch([vocabulary[term] for term in known])
        meanings *= rarity(frequencies[known] / users)[:, None]
        parts = [unit_rows(weights[:, topic_terms] @ topics), unit_rows(damped[:, known] @ meanings)]
        parts += [encoder.encode(texts) * has_text[:, None]] if texts else []
        del damped, meanings

        length = counts.nnz / max(has_text.sum(), 1)
        familiar = np.array(familiarity(encoder, [vocabulary[term] for term in topic_terms], frequencies[topic_terms]))
        topic_trust = TOPIC_WEIGHT * (length + 1) / (length + 1 + familiar * HALF_TRUSTED_LENGTH)
        trust = np.array([topic_trust, WORDS_BESIDE_SENTENCES, 1] if texts else [topic_trust, 1], np.float32)
        centre = np.hstack([part.sum(axis=0) for part in parts]) / np.float32(max(has_text.sum(), 1))
        own = _joined(parts, centre, trust)
        del parts
        own[~has_text] = 0
        directions = _main_directions(own[np.sort(random.permutation(users)[:TOPIC_PROFILES])])
        own = unit_rows(own @ directions)

        homophily = _homophily(own, friends)
        believed = np.clip(homophily / CLEAR_HOMOPHILY, 0, 1)
        from_friends = _friends_shares(friends, np.interp(_brevity(weights), [0, 1], MOST_FROM_FRIENDS) * believed)
        apart = unit_rows(own - _friends_shares(friends, 1) @ own) * has_text[:, None]
        vectors = np.hstack([unit_rows(smooth(own, from_friends)), np.float32(OWN_WEIGHT * believed) * apart])
        mean = vectors.mean(axis=0)
        covariance = vectors.T @ vectors / users - np.outer(mean, mean)
        described = weights.tocsc(), idf, has_text, topic_terms, topics, familiar, trust, centre, directions
        return cls(*described, from_friends, homophily, vectors, covariance)

    @cached_property
    def frequencies(self) -> np.ndarray:
        """Each term's document frequency: how many profiles use it."""
        return np.diff(self.weights.indptr)

    @property
    def brevity(self) -> float:
        return _brevity(self.weights)

    @property
    def reads_sentences(self) -> bool:
        return len(self.trust) == 3

    def place(self, term_weights: np.ndarray, meanings: Sequence[np.ndarray]) -> np.ndarray:
        """The vector of another text, from its weight for each term, its words' meaning and perhaps its own."""
        topics = term_weights[self.topic_terms] @ self.topics
        parts = [unit_rows(part[None].astype(np.float32)) for part in (topics, *meanings)]
        if not topics.any():  # none of its words has a topic, which is no reason to oppose the usual ones
            parts[0][:] = self.centre[:TOPICS]
        return np.pad(_joined(parts, self.centre, self.trust)[0] @ self.directions, (0, DIMENSIONS))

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


def fit_space(build: Build, model: ModelSource, seed: int) -> ProfileSpace:
    """From the stored profiles, terms, tfidf and links."""
    db, encoder = build.db, Encoder.of(build, model)
    texts = read_affordable_texts(db)
    return ProfileSpace.fit(read_counts(db), read_vocabulary(db), read_friends(db), seed, encoder=encoder, texts=texts)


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


def _brevity(weights: sp.csr_array | sp.csc_array) -> float:
    """From 0 to 1: how little a profile says by itself."""
    return MIDDLING_LENGTH / (MIDDLING_LENGTH + weights.nnz / weights.shape[0])


def _joined(parts: list[np.ndarray], centre: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Each text's descriptions end to end, less what all texts share, and each as long as it is trusted."""
    joined, edges = np.hstack(parts), np.cumsum([part.shape[1] for part in parts[:-1]])
    joined -= centre
    for part, weight in zip(np.split(joined, edges, axis=1), trust, strict=True):
        unit_rows(part)[:] *= weight
    return unit_rows(joined)


def _main_directions(vectors: np.ndarray) -> np.ndarray:
    strengths, directions = np.linalg.eigh(vectors.T @ vectors)
    return directions[:, -DIMENSIONS:] * strengths[-DIMENSIONS:].clip(0) ** SHARPENING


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
