"""Description length: the bits that it takes to send the labels of some rows."""

import math

import numpy as np

from ..tree import Flags, Floats, Ints
from .counts import Branches

# Up to here a split that doesn't pay at once may still pay further down, as the first split of XOR does.
MOST_BRANCHES_ON_TRUST = 10


def description_length(counts: Floats, classes: Ints | int) -> Floats:
    """−log₂ (Πₖ Γ(cₖ + α) / Γ(α)) / Γ(n + 1), where α = 1 / K, for each column of a count array."""
    alpha = np.broadcast_to(1 / classes, counts.shape[1])
    by_class = _log_gamma(counts + alpha) - _log_gamma(alpha)
    return np.asarray((_log_gamma(counts.sum(axis=0) + 1) - by_class.sum(axis=0)) / math.log(2))


def _log_gamma(x: Floats) -> Floats:
    distinct, place = np.unique(x, return_inverse=True)
    return np.array([math.lgamma(number) for number in distinct.tolist()])[place].reshape(x.shape)


def gains_by_chance(branches: Branches, branch_count: Ints, node_counts: Floats, classes: Ints) -> Flags:
    """The candidates, as nodes × attributes, that have many branches and don't shorten the labels.

    A column such as a postcode gains much just by cutting the rows into small pieces. It would win, be
    pruned, and take with it the real segments that a weaker attribute would have found.
    """
    is_many = branch_count > MOST_BRANCHES_ON_TRUST
    if not is_many.any():
        return is_many
    many = branches.where(is_many[branches.node, branches.attribute])
    as_split = np.full(branch_count.shape, 1 + math.log2(branch_count.shape[1]))
    np.add.at(as_split, (many.node, many.attribute), description_length(many.counts, classes[many.node]))
    return is_many & (as_split >= description_length(node_counts, classes)[:, None])
