"""Turns a classifier's scores into probabilities, learning from members that it was not shown."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from adtarget_dagster.interests.communities.classifiers import Classifier
from adtarget_dagster.interests.matrices import Flags, Floats, Ints
from adtarget_dagster.interests.softmax import fit_linear

FOLDS = 5
F1_WORTH_A_BIAS = 0.005


@dataclass(frozen=True)
class KnownMembers:
    """Known members and their communities' numbers. A user appears once for each of their communities."""

    users: Ints
    labels: Ints
    sizes: Ints  # of the communities, before any sampling

    def folds(self, seed: int) -> Ints:
        """Folds that split each community evenly and keep a user's rows together."""
        _, first, user = np.unique(self.users, return_index=True, return_inverse=True)
        order = np.lexsort((np.random.default_rng(seed).random(len(first)), self.labels[first]))
        return (np.argsort(order) % FOLDS)[user]

    def cross_validate(self, classifier: Classifier, seed: int) -> tuple[Floats, Flags]:
        """Each row's scores from the other folds, and whether those held evidence on it."""
        folds = self.folds(seed)
        parts = [
            classifier.scores(self.users[~held], self.labels[~held], len(self.sizes), self.users[held])
            for held in (folds == fold for fold in np.unique(folds))
        ]
        order = np.argsort(np.argsort(folds, kind="stable"))
        scores, evidence = (np.concatenate(part)[order] for part in zip(*parts, strict=True))
        return scores, evidence


@dataclass(frozen=True)
class Calibration:
    """Weights for a classifier's opinions, and a bias for each community."""

    weights: Floats
    biases: Floats

    @classmethod
    def fit(cls, scores: Floats, labels: Ints, sizes: Ints, *, exhaustive: bool) -> "Calibration":
        """`scores` are out of fold. Unless the communities are exhaustive, the last stands for "none of them"."""
        counts, priors = np.bincount(labels, minlength=len(sizes)), np.log(sizes / sizes.sum())
        usable = counts[labels] > 1  # a community's only member cannot be recognised from the others
        if len(np.unique(labels[usable])) < 2:
            return cls(np.eye(scores.shape[2])[0], priors)
        scores, labels = scores[usable], labels[usable]
        weights = fit_linear(scores, labels, len(labels) / len(sizes) / counts[labels])
        if not exhaustive:
            return cls(weights, priors)
        # Where evidence is weak, the communities' sizes would hand every verdict to the largest. They are then
        # given less say, and a last temperature makes the verdicts' probabilities right again.
        logits, shares = scores @ weights, np.array([1.0, 0.5, 0.0])
        f1 = np.array([macro_f1(labels, (logits + share * priors).argmax(axis=1)) for share in shares])
        biases = shares[np.argmax(f1 >= f1.max() - F1_WORTH_A_BIAS)] * priors
        [sharpness] = fit_linear((logits + biases)[:, :, None], labels, (sizes / sizes.mean() / counts.clip(1))[labels])
        return cls(sharpness * weights, sharpness * biases)

    def probabilities(self, scores: Floats) -> Floats:
        return np.asarray(softmax(scores @ self.weights + self.biases, axis=1))


def macro_f1(labels: Ints, verdicts: Ints) -> float:
    truly, said = (each[:, None] == np.unique(labels) for each in (labels, verdicts))
    return float(np.mean(2 * (truly & said).sum(axis=0) / (truly.sum(axis=0) + said.sum(axis=0))))
