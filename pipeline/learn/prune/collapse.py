"""C4.5 drops a subtree that makes no fewer training errors than its root alone."""

import numpy as np

from ...messages import _
from ...model.tree import Tree
from .rule import Decisions, Evidence, Rule, bottom_up, top_down

_SLACK = 1e-3


def decide(tree: Tree, evidence: Evidence) -> Decisions:
    errors = tree.target.loss(tree.sums, tree.prediction) * (tree.rows[0] / tree.n[0])
    as_grown = bottom_up(tree, evidence, errors, 0, -np.inf, tree.rows)
    return top_down(tree, evidence, as_grown._replace(cut=as_grown.as_split >= as_grown.as_leaf - _SLACK))


RULE = Rule(
    "collapse",
    decide,
    _("C4.5's collapsing"),
    _("C4.5's collapsing"),
    lambda leaf, split: _(
        "pruned (collapse): {leaf} training errors as a leaf, {split} as a split", leaf=leaf, split=split
    ),
    lambda decision, _target: _(
        "{leaf} training errors as a leaf and {split} as a split", leaf=decision.leaf, split=decision.split
    ),
)
