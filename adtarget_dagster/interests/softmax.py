"""Models of which one of several options is chosen, fitted by the softmax (listwise) loss.

scikit-learn has no such loss. Its network and LightGBM's ranker both rank worse here, and take 3 to 9 times as long
to fit: docs/interests.md has the figures.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from adtarget_dagster.interests.matrices import Flags, Floats, Ints

HIDDEN_UNITS = 32
BATCH = 128
EPOCHS = 6
STEPS = 400, 1000
LEARNING_RATE = 0.01
DECAY = 20.0  # the weight penalty, against the loss summed over all choices
IMPOSSIBLE = np.float32(-1e4)


def fit_linear(features: Floats, chosen: Ints, weights: Floats | None = None) -> Floats:
    """Non-negative coefficients under which `softmax(features @ coefficients)` fits the choices.

    Features have the shape (choices, options, features).
    """
    count, options, width = features.shape
    doubt = 2 / (count + 2)  # as in Platt scaling, a few choices that all fit do not make for certainty
    targets = np.eye(options)[chosen] * (1 - doubt) + doubt / options
    shares = np.ones((count, 1)) if weights is None else weights[:, None]

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        logs = log_softmax(features @ coefficients, axis=1)
        gradient = np.tensordot(shares * (np.exp(logs) - targets), features, axes=2)
        return -float(np.sum(shares * targets * logs)), gradient

    return np.asarray(minimize(loss, np.ones(width), jac=True, method="L-BFGS-B", bounds=[(0, None)] * width).x)


@dataclass(frozen=True)
class Network:
    """A linear model plus one small hidden layer, which lets a signal's weight depend on the user and the item.

    Features have the shape (features, choices, options).
    """

    layers: list[Floats]

    @classmethod
    def fit(cls, features: Floats, offered: Flags, chosen: Ints, seed: int) -> "Network":
        """Adam, with a step size that falls to zero. It standardises `features` in place."""
        random, width = np.random.default_rng(seed), len(features)
        some = slice(None, None, len(chosen) // 2000 + 1)
        sample = features[:, some][:, offered[some]]
        centre, scale = sample.mean(axis=1), sample.std(axis=1) + 0.01
        features -= centre[:, None, None]
        features /= scale[:, None, None]
        layers: list[Floats] = [random.normal(0, width**-0.5, (HIDDEN_UNITS, width)).astype(np.float32)]
        layers += [np.zeros(size, np.float32) for size in (HIDDEN_UNITS, HIDDEN_UNITS, width)]
        means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
        steps = int(np.clip(EPOCHS * len(chosen) // BATCH, *STEPS))
        order = np.concatenate([random.permutation(len(chosen)) for _ in range(steps * BATCH // len(chosen) + 1)])
        for step, batch in enumerate(order[: steps * BATCH].reshape(steps, BATCH), start=1):
            rate = LEARNING_RATE * (1 - step / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            gradients = cls(layers).gradients(features.take(batch, axis=1), offered[batch], chosen[batch])
            for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
                penalised = gradient + DECAY / len(chosen) * layer
                mean += 0.1 * (penalised - mean)
                square += 0.01 * (penalised**2 - square)
                layer -= rate * mean / (np.sqrt(square) + 1e-8)
        weights, biases, outputs, direct = layers
        return cls([weights / scale, biases - weights @ (centre / scale), outputs, direct / scale])

    def probabilities(self, features: Floats, offered: Flags) -> Floats:
        return self._forward(features.reshape(len(features), -1), offered)[1] * offered

    def gradients(self, features: Floats, offered: Flags, chosen: Ints) -> list[Floats]:
        """The mean loss's gradient for each of `layers`."""
        inputs = features.reshape(len(features), -1)
        hidden, errors = self._forward(inputs, offered)
        errors[np.arange(len(chosen)), chosen] -= 1
        errors = errors.ravel() / len(chosen)
        passed, outputs = (hidden > 0) * errors, self.layers[2]
        return [passed @ inputs.T * outputs[:, None], passed.sum(axis=1) * outputs, hidden @ errors, inputs @ errors]

    def _forward(self, inputs: Floats, offered: Flags) -> tuple[Floats, Floats]:
        weights, biases, outputs, direct = self.layers
        hidden = weights @ inputs
        hidden += biases[:, None]
        np.maximum(hidden, 0, out=hidden)
        logits = (outputs @ hidden + direct @ inputs).reshape(offered.shape)
        return hidden, softmax(np.where(offered, logits, IMPOSSIBLE), axis=1)
