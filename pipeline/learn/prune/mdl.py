"""Minimum description length: a split stays if it describes the targets in fewer bits than a leaf."""

import math

import numpy as np

from ...base.messages import Message, _
from ...model.arrays import Floats, Ints, ratio
from ...model.target import Target
from ...model.tree import Tree
from .rule import ROUNDING, Decision, Decisions, Evidence, Rule

_LEAST_SHARE_OF_ERROR = 2.0**-50


def decide(tree: Tree, evidence: Evidence) -> Decisions:
    """Compare each node's bits as a leaf and as a split, from the leaves up.

    Besides its children, a split costs one bit to mark it, and the bits that name its attribute and its
    threshold or set. A leaf of a numeric target costs n/2 × log₂(its squared error / the subtree's), and a
    leaf of a comparison costs the evidence of the subtree's splits.
    """
    rows, design_effect = tree.target.effective_rows(tree.sums), evidence.design_effects(tree).of_split
    naming_bits = math.log2(len(tree.attributes)) + evidence.bits
    leaf_bits, own_error, as_split, subtree_error, subtree_evidence = _own_terms(
        tree.target, tree.sums, tree.parent, naming_bits, design_effect
    )
    as_leaf, cut = leaf_bits.copy(), np.zeros(len(tree), bool)
    for level in reversed(tree.levels):
        as_leaf[level] += _bits_of_error(rows[level], own_error[level], subtree_error[level])
        as_leaf[level] += subtree_evidence[level]
        cut[level] = (as_leaf[level] < as_split[level] + ROUNDING) & ~evidence.is_planned[level]
        if level.start:
            stays, parent = tree.is_split[level] & ~cut[level], tree.parent[level]
            np.add.at(subtree_error, parent, np.where(stays, subtree_error[level], own_error[level]))
            np.add.at(as_split, parent, np.where(stays, as_split[level], leaf_bits[level]))
            np.add.at(subtree_evidence, parent, subtree_evidence[level] * stays)
    node = np.flatnonzero(tree.is_split)
    return Decisions(node, as_leaf[node], as_split[node], cut[node], (rows / design_effect)[node])


def bits_saved(
    target: Target,
    root: Floats,
    nodes: Floats,
    children: Floats,
    parent: Ints,
    naming_bits: Floats,
    design_effect: Floats,
) -> Floats:
    """What each node's split saves by itself, with its children as leaves. The first three are sums."""
    # The nodes hang from the root, which tells the target how many classes there are.
    sums, own = np.hstack([root, nodes, children]), slice(1, 1 + nodes.shape[1])
    parent = np.concatenate([[-1], np.zeros(nodes.shape[1], int), parent + 1])
    around = 1, children.shape[1]
    leaf_bits, own_error, as_split, error_left, evidence = _own_terms(
        target, sums, parent, np.pad(naming_bits, around), np.pad(design_effect, around, constant_values=1)
    )
    as_split += np.bincount(parent[1:], leaf_bits[1:], len(parent))
    error_left += np.bincount(parent[1:], own_error[1:], len(parent))
    as_leaf = leaf_bits + evidence + _bits_of_error(target.effective_rows(sums), own_error, error_left)
    return np.asarray((as_leaf - as_split)[own])


def _own_terms(
    target: Target, sums: Floats, parent: Ints, naming_bits: Floats, design_effect: Floats
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Each node's bits and squared error as a leaf, and its split's own bits, error and evidence."""
    lengths = target.description_length(sums, parent, target.effective_rows(sums) / design_effect)
    leaf_bits, error, parameter_bits, other_bits, evidence, share_charged = (
        np.broadcast_to(each, len(parent)) for each in lengths
    )
    split_bits = share_charged * (1 + naming_bits + parameter_bits) + other_bits
    # Under a design effect of 4, a quarter of a split's fall in squared error counts. The rest stays error.
    fall = np.maximum(error - np.bincount(parent[1:], error[1:], len(parent)), 0)
    return leaf_bits, error, split_bits, fall * (1 - 1 / design_effect), evidence.copy()


def _bits_of_error(rows: Floats, as_leaf: Floats, as_split: Floats) -> Floats:
    share_left = np.clip(ratio(as_split, as_leaf), _LEAST_SHARE_OF_ERROR, 1)
    return np.asarray(-rows / 2 * np.log2(np.where(as_leaf > 0, share_left, 1)))


def _comparison(decision: Decision, target: Target) -> Message:
    if target.has_classes:
        return _(
            "describing the labels takes {leaf} bits as a leaf and {split} bits as a split",
            leaf=decision.leaf,
            split=decision.split,
        )
    if target.impurity_name is None:
        return _(
            "the evidence that the branches differ is worth {saved:,.2f} bits, and describing the splits "
            "takes {spent:,.2f}",
            saved=decision.as_leaf,
            spent=decision.as_split,
        )
    return _(
        "the fall in squared error is worth {saved:,.2f} bits, and describing the splits takes {spent:,.2f}",
        saved=decision.as_leaf,
        spent=decision.as_split,
    )


RULE = Rule(
    "mdl",
    decide,
    _("pruning by description length (mdl)"),
    _("Pruning by description length (mdl)"),
    lambda leaf, split: _("pruned (mdl): {leaf} bits as a leaf, {split} as a split", leaf=leaf, split=split),
    _comparison,
)
