"""Array types, and sums and maxima by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Each prediction is a class's position among the labels, or a number for a numeric target.
Predictions = NDArray[Any]

_TINY = np.finfo(float).tiny

LARGEST_EXACT_WHOLE = 2**53  # up to here a double holds every whole number


def ratio(part: Floats, whole: Floats) -> Floats:
    """part / whole, with 0 / 0 taken as 0."""
    return part / np.maximum(whole, _TINY)


def x_log_x(x: Floats) -> Floats:
    """x · log₂ x, with 0 · log₂ 0 taken as 0."""
    product = np.maximum(x, _TINY)
    np.log2(product, out=product)
    product *= x
    return product


def sum_by(group: Ints, sums: Floats, groups: int) -> Floats:
    """Add up the columns of an array that belong to the same group."""
    return np.array([np.bincount(group, row, groups) for row in sums], dtype=float)


def total_by(group: Ints, figure: Floats, groups: int) -> Floats:
    """Add up the figures that belong to the same group."""
    return np.bincount(group, figure, groups).astype(float, copy=False)


def first_of_each(group: Ints) -> Flags:
    """Where each run of equal numbers starts."""
    first = np.ones(len(group), bool)
    first[1:] = group[1:] != group[:-1]
    return first


def greatest_by(group: Ints, score: Floats, groups: int) -> Floats:
    """The greatest score of each group, or -inf. The groups are in order."""
    greatest = np.full(groups, -np.inf)
    starts = np.flatnonzero(first_of_each(group))
    greatest[group[starts]] = np.maximum.reduceat(score, starts)
    return greatest


def starts_of(sizes: Ints) -> Ints:
    """Where each piece starts, when pieces of these sizes are laid end to end."""
    return np.cumsum(sizes) - sizes


def between(lower: Floats, upper: Floats) -> Floats:
    """Thresholds t with lower <= t < upper: halfway, and finite if they can be."""
    with np.errstate(all="ignore"):
        middle = lower / 2 + upper / 2
        under_upper = np.where(np.isinf(upper), 0.0, upper - np.maximum(1, abs(upper)))
        middle = np.where(np.isneginf(lower), under_upper, middle)
        # Round to 15 digits: a person expects 0.3815 between 0.36 and 0.403, but doubles may be off in
        # the last bit.
        scale = 10.0 ** (14 - np.floor(np.log10(np.maximum(abs(lower), abs(upper)))))
        tidy = np.rint(middle * scale) / scale + 0.0
        middle = np.where((scale >= 1) & (scale <= 1e22) & (lower < tidy) & (tidy < upper), tidy, middle)
    return np.where((lower <= middle) & (middle < upper), middle, lower)
