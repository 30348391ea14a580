"""The BG/BB model (Fader, Hardie and Shang, 2010), for customers who buy once in a period or not at all.

It suits yearly buyers, whom BG/NBD takes to buy at random times. In each period a customer leaves for good with a
chance drawn from a beta(gamma, delta), or else buys with a chance drawn from a beta(alpha, beta).
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaln

_START = np.log([0.7, 1.5, 0.7, 4.0])


def fitted_probabilities(periods: np.ndarray, bought: np.ndarray, latest: np.ndarray) -> np.ndarray:
    """Each customer's chance of buying in the next period, by the model that fits these customers best.

    Of the `periods` after their first order's, they bought in `bought`, the last being number `latest`, or 0.
    """
    shape = (periods.max() + 1,) * 3
    kind_of = np.ravel_multi_index((periods, bought, latest), shape)
    counts = np.bincount(kind_of)
    kinds = np.flatnonzero(counts)
    n, x, t = np.unravel_index(kinds, shape)
    purchases, lived = np.ogrid[: shape[0], : shape[0]]

    def likelihoods(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each kind of history: with the customer still there, and in all."""
        alpha, beta, gamma, delta = np.exp(logs)
        of_buying = betaln(alpha + purchases, beta + (lived - purchases).clip(0)) - betaln(alpha, beta)
        stayed = np.exp(of_buying + betaln(gamma, delta + lived) - betaln(gamma, delta))
        left_then_or_later = (stayed * gamma / (gamma + delta + lived))[:, ::-1].cumsum(axis=1)[:, ::-1]
        return stayed[x, n], stayed[x, n] + (left_then_or_later[x, t] - left_then_or_later[x, n])

    def loss(logs: np.ndarray) -> float:
        """With the same faint prior as BG/NBD's."""
        return (np.sum((logs - _START) ** 2) / 8 - counts[kinds] @ np.log(likelihoods(logs)[1])) / len(periods)

    logs = minimize(loss, _START, bounds=[(each - 5, each + 5) for each in _START]).x
    (alpha, beta, gamma, delta), (stayed, either) = np.exp(logs), likelihoods(logs)
    probabilities = np.zeros(len(counts))
    probabilities[kinds] = stayed / either * (delta + n) / (gamma + delta + n) * (alpha + x) / (alpha + beta + n)
    return probabilities[kind_of]
