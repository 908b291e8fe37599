"""C4.5 drops a subtree that makes no fewer training errors than its root alone."""

import numpy as np

from ...messages import _
from ...model.tree import Tree
from .rule import Decisions, Evidence, Rule, bottom_up, top_down

_SLACK = 1e-3


def decide(tree: Tree, evidence: Evidence) -> Decisions:
    as_grown = bottom_up(tree, tree.target.loss(tree.sums, tree.prediction), 0, -np.inf, tree.n)
    return top_down(tree, as_grown._replace(cut=as_grown.as_split >= as_grown.as_leaf - _SLACK))


RULE = Rule(
    "collapse",
    decide,
    lambda leaf, split: _(
        "pruned (collapse): {leaf} training errors as a leaf, {split} as a split", leaf=leaf, split=split
    ),
)
