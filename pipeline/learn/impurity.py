"""Entropy and the Gini index, of each column of a classes × groups array of counts."""

import numpy as np

from ..tree import Floats

_TINY = np.finfo(float).tiny


def ratio(part: Floats, whole: Floats) -> Floats:
    """part / whole, with 0 / 0 taken as 0."""
    return part / np.maximum(whole, _TINY)


def x_log_x(x: Floats) -> Floats:
    """x · log₂ x, with 0 · log₂ 0 taken as 0."""
    product = np.maximum(x, _TINY)
    np.log2(product, out=product)
    product *= x
    return product


def entropy(counts: Floats) -> Floats:
    """Ent(D) = −Σ pₖ log₂ pₖ"""
    # Subtracting from zero, where negating would give a pure node -0.0.
    return np.asarray(0.0 - x_log_x(ratio(counts, counts.sum(axis=0))).sum(axis=0))


def gini(counts: Floats) -> Floats:
    """Gini(D) = 1 − Σ pₖ²"""
    return np.asarray(1.0 - np.square(ratio(counts, counts.sum(axis=0))).sum(axis=0))


def total_entropy(counts: Floats) -> Floats:
    """|D| · Ent(D), which adds up over the branches of a split."""
    return np.asarray(x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0))


def total_gini(counts: Floats) -> Floats:
    """|D| · Gini(D)"""
    n = counts.sum(axis=0)
    return np.asarray(n - ratio(np.square(counts).sum(axis=0), n))
