"""From label counts to entropies, weights and gains: steps 3 to 5 of the hand calculation."""

from typing import NamedTuple

import numpy as np

from ..options import Criterion
from ..tree import MISSING, Floats, Ints
from .counts import Branches, sum_by
from .impurity import entropy, gini, ratio, x_log_x


class Gains(NamedTuple):
    # For each branch. NaN for the rows that `spread` shares out.
    entropy: Floats
    weight: Floats
    branch_gini: Floats
    # Nodes × attributes.
    branches: Ints
    known_share: Floats
    known_entropy: Floats
    conditional_entropy: Floats
    gain: Floats
    split_info: Floats
    gini: Floats
    known_gini: Floats

    @property
    def gini_gain(self) -> Floats:
        return self.known_share * (self.known_gini - self.gini)

    def score(self, criterion: Criterion) -> Floats:
        """The figure of which more is better."""
        if criterion == "gain-ratio":
            return gain_ratio(self.gain, self.split_info)
        return self.gini_gain if criterion == "gini" else self.gain


def gain_ratio(gain: Floats, split_info: Floats) -> Floats:
    """Gain_ratio(D, a) = Gain(D, a) / IV(a)"""
    return np.divide(gain, split_info, out=np.zeros_like(gain), where=split_info > 0)


def measure(branches: Branches, nodes: int, attributes: int, *, spread: bool) -> Gains:
    """Gain(D, a) = ρ · (Ent(D̃) − Σᵥ |D̃ᵛ| / |D̃| · Ent(D̃ᵛ)), and IV(a) = −Σᵥ |Dᵛ| / |D| · log₂(|Dᵛ| / |D|).

    D̃ is the rows that go down one branch, and ρ their share of D. Unless missing values are spread,
    that is all of D, and ρ is 1.
    """
    candidate = branches.node * attributes + branches.attribute
    candidates = nodes * attributes

    def total(terms: Floats) -> Floats:
        return np.bincount(candidate, terms, candidates).astype(float, copy=False)

    is_known = branches.code != MISSING if spread else np.ones(len(candidate), bool)
    n = branches.counts.sum(axis=0)
    node_n = total(n)
    known = sum_by(candidate, branches.counts * is_known, candidates)
    known_n = total(n * is_known)
    known_share = ratio(known_n, node_n)
    known_entropy = entropy(known)

    branch_entropy, branch_gini = entropy(branches.counts), gini(branches.counts)
    weight = ratio(n * is_known, known_n[candidate])
    conditional_entropy, gini_index = total(weight * branch_entropy), total(weight * branch_gini)
    by_candidate = (
        known_share,
        known_entropy,
        conditional_entropy,
        known_share * np.maximum(known_entropy - conditional_entropy, 0),
        0.0 - total(x_log_x(n / node_n[candidate])),
        gini_index,
        gini(known),
    )
    for by_branch in (branch_entropy, weight, branch_gini):
        by_branch[~is_known] = np.nan
    return Gains(
        branch_entropy,
        weight,
        branch_gini,
        np.bincount(candidate[is_known], minlength=candidates).reshape(nodes, attributes),
        *(figure.reshape(nodes, attributes) for figure in by_candidate),
    )
