"""Minimum description length: a split stays if it sends the labels in fewer bits than a leaf."""

import numpy as np

from ...messages import _
from ...model.tree import Tree
from ..description_length import description_length
from .rule import ROUNDING, Decisions, Evidence, Rule, bottom_up


def decide(tree: Tree, evidence: Evidence) -> Decisions:
    """A split also sends a bit to say that it is one, its attribute and its threshold."""
    as_leaf = description_length(tree.counts.T, int(np.count_nonzero(tree.counts[0])))
    naming = 1 + np.log2(len(tree.attributes)) + evidence.bits
    return bottom_up(tree, as_leaf, naming, ROUNDING, tree.n)


RULE = Rule(
    "mdl",
    decide,
    lambda leaf, split: _("pruned (mdl): {leaf} bits as a leaf, {split} as a split", leaf=leaf, split=split),
)
