"""The bits that it takes to send the labels of some rows."""

import math

import numpy as np

from ..model.arrays import Floats, Ints


def description_length(counts: Floats, classes: Ints | int) -> Floats:
    """−log₂ (Πₖ Γ(cₖ + α) / Γ(α)) / Γ(n + 1), where α = 1 / K, for each column of a count array."""
    alpha = np.broadcast_to(1 / classes, counts.shape[1])
    by_class = _log_gamma(counts + alpha) - _log_gamma(alpha)
    return np.asarray((_log_gamma(counts.sum(axis=0) + 1) - by_class.sum(axis=0)) / math.log(2))


def _log_gamma(x: Floats) -> Floats:
    distinct, place = np.unique(x, return_inverse=True)
    return np.array([math.lgamma(number) for number in distinct.tolist()])[place].reshape(x.shape)
