"""Confidence intervals of nodes' rates, and the selection bias that comes from searching for the best splits.

A rate is the positive class's share, or a mean. Sample sizes are effective sizes, so that neither weights nor
the several rows of one entity make an interval too narrow.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ..model.arrays import Floats, Ints, ratio
from ..model.attribute import Attribute
from ..model.split import Split
from ..model.target import Target
from ..model.tree import Tree

_TAIL = 0.025
# Neighbouring thresholds divide the rows almost alike, so thousands are like a few dozen independent tries.
_MOST_FREE_THRESHOLDS = 32


def interval(
    target: Target,
    sums: Floats,
    root: Floats | None = None,
    rivals: Ints | int = 1,
    design_effect: Floats | float = 1.0,
) -> tuple[Floats, Floats]:
    """A 95% interval of each group's rate, with Bonferroni's correction if it was the best of `rivals`."""
    z = np.vectorize(NormalDist().inv_cdf, otypes=[float])(1 - _TAIL / np.asarray(rivals))
    return target.interval(sums, target.effective_rows(sums) / design_effect, z, root)


def interval_of_chosen(
    target: Target, sums: Floats, root: Floats, bias: Floats, rivals: Ints | int, design_effect: Floats
) -> tuple[Floats, Floats]:
    """The intervals of groups that were chosen for lying far from the average.

    Only the end towards the average is widened, since picking the best pushes a rate away from it.
    """
    low, high = interval(target, sums, root, design_effect=design_effect)
    wider_low, wider_high = interval(target, sums, root, rivals, design_effect)
    is_above = target.rate(sums) > target.rate(root)
    low, high = np.where(is_above, wider_low - bias, low), np.where(is_above, high, wider_high + bias)
    return np.maximum(low, target.least_rate), np.minimum(high, target.greatest_rate)


def selection_bias(tree: Tree, design_effect: Floats, log_tries: Floats | None = None) -> Floats:
    """How far the choice of splits may have moved each node's rate away from the average.

    It is the sum of the lucky steps in that direction on the node's path. `design_effect` is that of each
    node's split, and so is `log_tries`, if the search was narrower than `log_of_tries` takes it to be.
    """
    node, rate = np.flatnonzero(~tree.pruned & (tree.n > 0))[1:], tree.target.rate(tree.sums)
    parent, step = tree.parent[node], np.zeros(len(tree))
    if log_tries is None:
        log_tries = np.zeros(len(tree))
        for each in np.flatnonzero(tree.is_split).tolist():
            log_tries[each] = log_of_tries(tree.attributes, tree.split(each), tree.rows[each])
    sums, above = tree.sums[:, node], tree.sums[:, parent]
    step[node] = luck(tree.target, sums, above, log_tries[parent], design_effect[parent]) * (
        rate[node] - rate[parent]
    )
    lowered, raised = moved = np.maximum([-step, step], 0)
    for level in tree.levels[1:]:
        moved[:, level] += moved[:, tree.parent[level]]
    return np.asarray(np.where(rate > rate[0], raised, lowered))


def luck(
    target: Target, sums: Floats, parents: Floats, log_tries: Floats | float, design_effect: Floats | float
) -> Floats:
    """The share of each step, from a parent's rate to its branch's, that is put down to luck.

    On pure noise, the best of k tries has a log-likelihood ratio of about ln k. So the share is
    (ln k) / (the step's own log-likelihood ratio): all of a weak step, and little of a strong one.
    """
    own = target.log_likelihood_ratio(sums, parents) / design_effect
    # A branch's rows are among its parent's, which leaves them less room to differ.
    on_noise = log_tries * (1 - target.weight(sums) / target.weight(parents))
    return ratio(on_noise, np.maximum(own, on_noise))


def log_of_tries(attributes: Sequence[Attribute], split: Split, rows: float) -> float:
    """ln k, where k is about how many independent branches a node with so many rows chose its own from."""
    return math.log(len(attributes)) + _log_of_branches(attributes[split.attribute], split, rows)


def _log_of_branches(attribute: Attribute, split: Split, rows: float) -> float:
    branches = len(split.codes)
    values = sum(map(len, split.codes)) if attribute.is_coded else attribute.whole_values or rows
    values = max(min(values, rows), 2)
    if values <= branches:
        return math.log(branches)
    if attribute.is_coded and not attribute.is_ordered:
        # The best set of noisy values takes 2/π of their χ², which is twice the log-likelihood ratio.
        return math.log(2) + (values - 1) / math.pi
    return math.log(2 * min(values - 1, _MOST_FREE_THRESHOLDS))
