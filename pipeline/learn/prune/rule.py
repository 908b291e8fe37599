"""What a pruning rule is given and what it returns, and the two walks that the rules share."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...messages import Message
from ...model.arrays import Flags, Floats, Ints
from ...model.settings import Settings
from ...model.tree import Tree

ROUNDING = 1e-9


class Evidence(NamedTuple):
    """What a rule may need besides the tree."""

    settings: Settings
    is_planned: Flags  # the splits that must stay
    bits: Floats  # what it takes to name each node's split among those of its attribute
    validation_sums: Callable[[Tree], Floats]  # of the validation rows that reach each node


class Decisions(NamedTuple):
    """Rows of the run file's `pruning` table."""

    node: Ints
    as_leaf: Floats
    as_split: Floats
    cut: Flags
    judged_rows: Floats
    # Of weakest-link pruning: g(t), and the leaves that the subtree then had.
    alpha: Floats | None = None
    leaves: Floats | None = None

    def applied_to(self, tree: Tree) -> Flags:
        cut = tree.cut.copy()
        cut[self.node] = self.cut
        return cut


class Rule(NamedTuple):
    name: str
    decide: Callable[[Tree, Evidence], Decisions]
    # Why a node was cut, given its two figures as text.
    reason: Callable[[str, str], Message]
    places: int = 2  # of those figures


def bottom_up(
    tree: Tree, evidence: Evidence, as_leaf: Floats, own_cost: Floats | float, slack: float, rows: Floats
) -> Decisions:
    """Cut where a leaf costs less than `slack` more than the split, whose children are pruned first."""
    as_split, cut = np.zeros(len(tree)) + own_cost, np.zeros(len(tree), bool)
    for level in reversed(tree.levels):
        cut[level] = (as_leaf[level] < as_split[level] + slack) & ~evidence.is_planned[level]
        if level.start:
            stays = tree.is_split[level] & ~cut[level]
            np.add.at(as_split, tree.parent[level], np.where(stays, as_split[level], as_leaf[level]))
    node = np.flatnonzero(tree.is_split)
    return Decisions(node, as_leaf[node], as_split[node], cut[node], rows[node])


def top_down(tree: Tree, evidence: Evidence, every: Decisions) -> Decisions:
    """Keep the decisions that a walk from the root reaches: none below a cut."""
    every = every._replace(cut=every.cut & ~evidence.is_planned[every.node])
    reached = ~replace(tree, cut=every.applied_to(tree)).pruned[every.node]
    return Decisions(*(column[reached] for column in every[:5]))  # type: ignore[arg-type]


def validation_losses(tree: Tree, evidence: Evidence) -> tuple[Floats, Floats, Floats]:
    """At each node: the validation rows, their loss if it is a leaf, and that of those that stop there.

    A row whose value has no branch stops at the split, and is given its prediction.
    """
    sums, target = evidence.validation_sums(tree), tree.target
    # Survey weights of any scale give the same figures.
    scale = target.rows(sums)[0] / target.weight(sums)[0]
    as_leaf, stopped = (scale * target.loss(each, tree.prediction) for each in (sums, tree.stopped(sums)))
    return target.rows(sums), as_leaf, stopped
