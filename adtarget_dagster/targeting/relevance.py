"""How likely each user is to care about a brief, and the words that show it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.language.encoder import Encoder, unit_rows
from adtarget_dagster.language.markup import without_markup
from adtarget_dagster.language.stopwords import ENGLISH_STOP_WORDS, foreign_stop_words
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.stats.ranking import top
from adtarget_dagster.targeting.matrices import read_vocabulary, standardised
from adtarget_dagster.targeting.meanings import brief_meaning, rarity, read_openings
from adtarget_dagster.targeting.space import MEANING_TERMS, ProfileSpace, smooth

EXACT_WORDS_WEIGHTS = 1.5, 0.02  # in a language that the model does not know, and in one that it does
FEEDBACK_SIZES = (50, 100, 200)  # several, since nobody knows how many are interested
FEEDBACK_NETWORK = 20_000  # in a larger network those sizes grow in proportion
LANGUAGE_TERMS = 5_000  # the commonest, which show the profiles' language
FEEDBACK_WEIGHT = 1.5
RIDGE = 0.7
FRIENDS_WEIGHT = 1.0  # with long profiles, whose vectors took little from friends
SHORTLIST, SHORTLIST_EXAMPLES, USUAL_PROFILES = 300, 100, 100
SHORTLIST_WEIGHT = 0.5
LONG_BRIEF_WORDS = 50
FEW_WORDS_FOUND = 0.3
GIST_LOST, GIST_KEPT = 0.75, 0.9  # cosines between a brief and those of its words that profiles use
MISSING_WORDS_TOLD = 3
ENDINGS, SHORTEST_STEM = ("", "s", "e", "n", "en", "es", "er", "x", "a", "o", "i"), 5  # of European plurals and cases
SAME_WORD_COSINE = 0.74  # bike has 0.85 with bikes and 0.88 with bicycle; coffee has 0.5 with tea
RELATED_WORDS = 30
RELATED_WORD_USERS = 5  # a rarer word may be somebody's name
MIDPOINT, SOFTNESS = 1.35, 0.4  # the logistic curve that fitted the true interests in four labelled networks


@dataclass(frozen=True)
class Relevance:
    scores: np.ndarray
    """For each user, from 0 to 1. Users below the average who use none of the brief's words have 0."""
    brief_terms: np.ndarray
    """The brief's telling words that profiles use, weightiest first. Without any, it matches nobody."""
    related_terms: np.ndarray
    """Other words that set the best matches apart, weightiest first."""
    words_found: float
    """The share of the brief's telling words that profiles use."""
    missing: Sequence[str] = ()
    """The brief's main words that no profile uses, if the rest do not carry its meaning."""


class Scorer:
    def __init__(
        self,
        space: ProfileSpace,
        vocabulary: list[str],
        encoder: Encoder | None = None,
        texts_of: Callable[[list[int]], list[str]] | None = None,
    ) -> None:
        """`texts_of` gives the texts of users, whose keys ascend. It serves a space that has not read them whole."""
        self._texts_of = texts_of
        self._space, self._vocabulary, self._encoder = space, vocabulary, encoder or Encoder()
        self._keys = {term: key for key, term in enumerate(vocabulary)}
        commonest = {vocabulary[key]: space.frequencies[key] for key in top(space.frequencies, LANGUAGE_TERMS)}
        self._filler = ENGLISH_STOP_WORDS | foreign_stop_words(commonest)
        self._users = len(space.vectors)
        self._usual_weight = space.weights.sum() / max(space.weights.nnz, 1)
        self._mean = space.vectors.mean(axis=0)
        ridge = RIDGE * max(space.covariance.trace() / len(space.covariance), 1e-9)
        self._whitener = np.linalg.inv(space.covariance + ridge * np.eye(len(space.covariance), dtype=np.float32))
        scale = max(self._users / FEEDBACK_NETWORK, 1)
        self._feedback_sizes = [max(min(round(size * scale), self._users // 10), 1) for size in FEEDBACK_SIZES]

    def of_words(self, words: Sequence[str], text: str = "") -> Relevance:
        """Relevance to a written brief, cut up by `words.words`. Its `text` tells the model more than its words do."""
        counts = Counter(words)
        unwanted = self._filler | foreign_stop_words(counts)
        if self._space.familiarity < 0.5:
            counts = self._inflected(counts, unwanted)
        damped, meanings = 1 + np.log(np.array([*counts.values()], np.float32)), self._encoder.sketch(list(counts))
        keys = np.array([self._keys.get(word, -1) for word in counts], int)
        telling = np.array([word not in unwanted for word in counts], bool)
        if not (keys[telling] >= 0).any():
            keys[telling] = self._other_forms([word for word in counts if word not in unwanted])
        found = telling & (keys >= 0)
        if not found.any():
            return self._nobody()
        # In a long brief, filler shows the kind of text. It never makes a match.
        weighed = keys >= 0 if len(words) > LONG_BRIEF_WORDS else found
        weights = np.bincount(keys[weighed], damped[weighed], len(self._vocabulary)) * self._space.idf
        meaning = [(telling * damped * rarity(found * self._space.frequencies[keys] / self._users)) @ meanings]
        whole = brief_meaning(self._encoder, without_markup(text) or " ".join(words))
        # If profiles use only the last word of "stargazing kit", it would find footballers. Meaning must then decide.
        bearing = telling * damped * (meanings @ whole).clip(0)
        all_words, found_words = unit_rows(np.stack([bearing, bearing * found]) @ meanings)
        gist = 1 - self._space.familiarity * (1 - all_words @ found_words)
        trust = float(np.interp(gist, [GIST_LOST, GIST_KEPT], [0, 1]))
        meaning += [whole] * self._space.reads_sentences
        exact = trust * self._exact_words(weights)
        first = self._first_look(weights, meaning, exact)
        if trust < 1:
            by_meaning = standardised(self._space.vectors @ self._space.place(0 * weights, [whole] * len(meaning)))
            first = standardised(trust * first + (1 - trust) * by_meaning)
        evidence = self._with_friends(self._with_feedback(first, trust) + exact)
        if self._texts_of and self._space.familiarity and not self._space.reads_sentences:
            self._reorder_shortlist(evidence, whole)
        relevance = self._finish(evidence, np.unique(keys[found]), weights, found[telling].mean())
        unused = sorted((-weight, word) for word, weight in zip(counts, bearing * ~found, strict=True) if weight)
        return replace(relevance, missing=[word for _, word in unused[:MISSING_WORDS_TOLD] if trust < 0.5])

    def of_seeds(self, seeds: list[int]) -> Relevance:
        """Likeness to known customers, who themselves get 0."""
        if not self._space.vectors[seeds].any():
            return self._nobody()
        centre = self._space.vectors[seeds].mean(axis=0)
        closeness = standardised(self._space.vectors @ (centre - self._mean))
        evidence = self._with_feedback(closeness) + self._discriminant(centre)
        evidence[seeds] = evidence.min()
        relevance = self._finish(standardised(evidence), np.array([], int), self._space.idf, 1.0)
        relevance.scores[seeds] = 0
        return relevance

    def _first_look(self, weights: np.ndarray, meaning: list[np.ndarray], exact: np.ndarray) -> np.ndarray:
        """Closeness to the brief itself and to those who use its words, and use of its very words."""
        space, terms = self._space, np.flatnonzero(weights)
        uses = space.weights[:, terms]
        # A word stands for the mean of its users; one with few users is trusted less.
        votes = (uses @ (weights[terms] / (uses.sum(axis=0) + 2 * self._usual_weight))).astype(np.float32)
        their_users = votes @ space.vectors - votes.sum() * self._mean
        directions = np.column_stack([space.place(weights, meaning), their_users, self._whitener @ their_users])
        closeness = standardised(space.vectors @ directions) @ np.array([1, 1, space.brevity], np.float32)
        return standardised(closeness + exact)

    def _exact_words(self, weights: np.ndarray) -> np.ndarray:
        """Use of the brief's very words, which counts for more where the model does not know the language."""
        space, terms = self._space, np.flatnonzero(weights)
        used = smooth((space.weights[:, terms] @ weights[terms]).astype(np.float32)[:, None], space.from_friends)[:, 0]
        return float(np.interp(space.familiarity, [0, 1], EXACT_WORDS_WEIGHTS)) * standardised(used)

    def _with_feedback(self, evidence: np.ndarray, trust: float = 1) -> np.ndarray:
        """Take the best matches for examples, and learn what tells them from everyone else (Rocchio, whitened)."""
        best = self._space.vectors[top(evidence, self._feedback_sizes[-1])]
        centre = np.mean([best[:size].mean(axis=0) for size in self._feedback_sizes], axis=0)
        return standardised(evidence + trust * FEEDBACK_WEIGHT * self._discriminant(centre))

    def _with_friends(self, evidence: np.ndarray) -> np.ndarray:
        weight = FRIENDS_WEIGHT * (1 - self._space.brevity)
        return standardised(evidence + weight * (self._space.from_friends @ evidence))

    def _reorder_shortlist(self, evidence: np.ndarray, brief: np.ndarray) -> None:
        """The model reads the best matches whole. They swap scores, by their likeness to the brief and to the best."""
        users = np.sort(top(evidence, SHORTLIST))
        vectors = unit_rows(self._read(users) - self._usual_meaning) * self._space.has_text[users, None]
        weight = SHORTLIST_WEIGHT * self._space.familiarity
        closeness = vectors @ (brief - self._usual_meaning * np.linalg.norm(brief))
        merit = standardised(standardised(evidence[users]) + weight * standardised(closeness))
        merit += weight * standardised(vectors @ vectors[top(merit, SHORTLIST_EXAMPLES)].mean(axis=0))
        evidence[users[np.argsort(merit, kind="stable")]] = np.sort(evidence[users])

    def _read(self, users: np.ndarray) -> np.ndarray:
        return self._encoder.encode(required(self._texts_of)(users.tolist()))

    @cached_property
    def _usual_meaning(self) -> np.ndarray:
        users = np.flatnonzero(self._space.has_text)
        return self._read(users[:: len(users) // USUAL_PROFILES + 1]).mean(axis=0)

    def _discriminant(self, centre: np.ndarray) -> np.ndarray:
        return standardised(self._space.vectors @ (self._whitener @ (centre - self._mean)).astype(np.float32))

    def _finish(
        self, evidence: np.ndarray, brief_terms: np.ndarray, weights: np.ndarray, words_found: float
    ) -> Relevance:
        space, best = self._space, top(evidence, self._feedback_sizes[-1])
        uses_brief = space.weights[:, brief_terms].sum(axis=1) > 0
        is_candidate = (uses_brief | (evidence > 0)) & self._is_described
        probabilities = _as_probabilities(evidence, evidence[best[: self._feedback_sizes[-2]]].mean())
        scores = np.where(is_candidate, probabilities, 0).astype(np.float32)

        users = np.diff(space.weights[best].indptr)
        lift = users / len(best) / (np.maximum(space.frequencies, 1) / self._users)
        merit = users * np.log(np.maximum(lift, 1))
        reads_well = [not self._vocabulary[key][0].isdigit() for key in brief_terms]
        brief_terms = brief_terms[top((1 + merit[brief_terms]) * weights[brief_terms] * reads_well, len(brief_terms))]
        merit[brief_terms] = merit[(users < RELATED_WORD_USERS) | (lift < 2)] = 0
        related = top(merit, min(RELATED_WORDS, int((merit > 0).sum())))
        is_telling = np.array([self._vocabulary[key] not in self._filler for key in related], bool)
        return Relevance(scores, brief_terms, related[is_telling], float(words_found))

    def _inflected(self, counts: Counter[str], unwanted: frozenset[str]) -> Counter[str]:
        """Each word, and its form that most profiles use. In a language that it knows, the model joins these itself."""
        inflected = Counter[str]()
        for word, count in counts.items():
            stems = {word.removesuffix(ending) for ending in ENDINGS if word not in unwanted}
            forms = {stem + ending for stem in stems if len(stem) >= SHORTEST_STEM for ending in ENDINGS}
            used = {form: self._space.frequencies[self._keys[form]] for form in sorted(forms) if form in self._keys}
            commonest = max(used, key=used.__getitem__, default=word)
            inflected |= Counter(dict.fromkeys([word if word in used else commonest, commonest], count))
        return inflected

    def _other_forms(self, words: list[str]) -> np.ndarray:
        """For each word the term that means nearly the same, such as its plural, or -1."""
        keys = np.full(len(words), -1)
        terms, vectors = self._common_meanings
        for position, meaning in enumerate(self._encoder.sketch(words[: 1000 if len(terms) else 0])):
            cosines = vectors @ meaning
            shorter, longer = sorted([words[position], self._vocabulary[terms[cosines.argmax()]]], key=len)
            # In a language that the model does not know, words that are spelt a little alike seem to mean the same.
            if cosines.max() >= SAME_WORD_COSINE and (self._space.familiarity > 0.5 or longer.startswith(shorter)):
                keys[position] = terms[cosines.argmax()]
        return keys

    @cached_property
    def _common_meanings(self) -> tuple[np.ndarray, np.ndarray]:
        # Words of many tokens, such as hashes and scripts that the model barely knows, all look alike to it.
        common = top(self._space.frequencies, MEANING_TERMS // 10)
        terms = np.array([key for key in common if (word := self._vocabulary[key]).isascii() and word.isalpha()], int)
        return terms, self._encoder.sketch([self._vocabulary[key] for key in terms])

    @cached_property
    def _is_described(self) -> np.ndarray:
        """Whether anything is known of each user, from their own text or their friends'."""
        return self._space.has_text | self._space.vectors.any(axis=1)

    def _nobody(self) -> Relevance:
        return Relevance(np.zeros(self._users, np.float32), np.array([], int), np.array([], int), 0.0)


def _as_probabilities(evidence: np.ndarray, best: float) -> np.ndarray:
    """Measure from the median user, in a unit between the noise among the uninterested and the lead of the best."""
    low, median = np.quantile(evidence, [0.16, 0.5])
    lead = max(best - median, 1e-6)
    unit = np.sqrt(max(median - low, lead / 20) * lead)
    return 1 / (1 + np.exp(np.clip((MIDPOINT - (evidence - median) / unit) / SOFTNESS, -50, 50)))


def store_relevance(build: Build, model: ModelSource) -> Outcome:
    vocabulary = read_vocabulary(build.db)
    space = ProfileSpace.load(build.folder_of("profile_vectors"))
    scorer = Scorer(space, vocabulary, Encoder.of(build, model), partial(read_openings, build.db))
    briefs = build.db.execute("select campaign, text, words, seed_keys from briefs").fetchall()
    found = {
        name: scorer.of_words(words.split(), text) if words else scorer.of_seeds(seeds)
        for name, text, words, seeds in briefs
    }
    build.store(_as_table(found, vocabulary))
    weak = " ".join(filter(None, (_doubt(name, found[name], has_words=bool(words)) for name, _, words, _ in briefs)))
    return Outcome(
        summary=weak or "Profiles use the words of every brief.",
        figures={"words_found": {name: round(each.words_found, 3) for name, each in found.items()}},
        checks=[Check("brief_matches", not weak, weak)],
    )


def _doubt(name: str, relevance: Relevance, *, has_words: bool) -> str | None:
    if relevance.missing:
        return (
            f"No profile uses the main words of '{name}' ({', '.join(relevance.missing)}), so its targets are only "
            "the nearest in meaning, and may not care. Read their reasons, or word it as your customers would."
        )
    if (share := relevance.words_found) >= FEW_WORDS_FOUND:
        return None
    if has_words:
        return f"Profiles use {share:.0%} of the words in the brief of '{name}'; word it as your customers would."
    return f"'{name}' has no words to go by, and no seed user with a profile; the table `briefs` shows what was read."


def _as_table(campaigns: Mapping[str, Relevance], vocabulary: list[str]) -> pa.Table:
    """A row for each campaign, in the stored columns of `relevance`."""
    term_keys = [[*each.brief_terms.tolist(), *each.related_terms.tolist()] for each in campaigns.values()]
    return pa.table(
        {
            "campaign": list(campaigns),
            "scores": [each.scores for each in campaigns.values()],
            "term_keys": term_keys,
            "words": [[vocabulary[key] for key in keys] for keys in term_keys],
            "brief_words": [len(each.brief_terms) for each in campaigns.values()],
        }
    )
