"""Pruning. Each rule prices a node as a leaf and as a split; the lower figure is the better."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..tree import Flags, Floats, Ints, Tree
from . import c45
from .description import description_length
from .grow import Grown
from .rules import Rules

_ROUNDING = 1e-9
_COLLAPSE_SLACK = 1e-3
_PESSIMISTIC_SLACK = 0.1
_CONFIDENCE = 0.25
_Z = 0.6744897501960817  # the normal quantile of 1 − _CONFIDENCE


class Decisions(NamedTuple):
    """Rows of the run file's `pruning` table."""

    rule: str
    node: Ints
    as_leaf: Floats
    as_split: Floats
    cut: Flags
    judged_rows: Floats


def prune(
    grown: Grown, rules: Rules, validation_counts: Callable[[Tree], Floats]
) -> tuple[Tree, list[Decisions]]:
    """`validation_counts` gives the validation rows that reach each node, as nodes × classes."""
    tree, decisions = grown.tree, []

    def apply(made: Decisions) -> Tree:
        decisions.append(made)
        cut = tree.cut.copy()
        cut[made.node] = made.cut
        return replace(tree, cut=cut)

    if rules.method == "c45":
        tree = apply(_collapse(tree))
    if rules.prune == "mdl":
        tree = apply(_by_description_length(tree, grown.threshold_count))
    elif rules.prune == "pessimistic":
        tree = apply(_by_pessimistic_errors(tree))
    elif rules.prune in ("pre", "post"):
        tree = apply(_by_validation(tree, validation_counts(tree), rules.prune))
    return tree, decisions


def _by_description_length(tree: Tree, thresholds: Floats) -> Decisions:
    """A split also sends a bit to say that it is one, its attribute and its threshold."""
    as_leaf = description_length(tree.counts.T, int(np.count_nonzero(tree.counts[0])))
    naming = 1 + np.log2(len(tree.attributes) * np.fmax(thresholds, 1))
    return _bottom_up("mdl", tree, as_leaf, naming, _ROUNDING, tree.n)


def _by_pessimistic_errors(tree: Tree) -> Decisions:
    """C4.5 expects the errors at the upper end of a confidence interval around those it saw."""
    n, errors = np.maximum(tree.n, c45.EPSILON), _errors(tree, tree.counts)
    with_none = n * (1 - _CONFIDENCE ** (1 / n))
    with_under_one = with_none + errors * (_extra_errors(n, np.ones_like(n)) - with_none)
    extra = np.where(errors < 1, with_under_one, _extra_errors(n, errors))
    as_leaf = np.where(tree.n < c45.EPSILON, 0, errors + extra)
    return _bottom_up(
        "pessimistic", tree, as_leaf, np.zeros_like(n), _PESSIMISTIC_SLACK + c45.EPSILON, tree.n
    )


def _extra_errors(n: Floats, errors: Floats) -> Floats:
    rate = np.minimum((errors + 0.5) / n, 1)
    spread = _Z * np.sqrt(rate * (1 - rate) / n + _Z**2 / (4 * n**2))
    upper = (rate + _Z**2 / (2 * n) + spread) / (1 + _Z**2 / n)
    return np.where(errors + 0.5 >= n, np.maximum(n - errors, 0), upper * n - errors)


def _collapse(tree: Tree) -> Decisions:
    """C4.5 drops a subtree that makes no fewer training errors than its root alone."""
    as_leaf = _errors(tree, tree.counts)
    as_grown = _bottom_up("collapse", tree, as_leaf, np.zeros_like(as_leaf), -np.inf, tree.n)
    return _top_down(tree, as_grown._replace(cut=as_grown.as_split >= as_grown.as_leaf - _COLLAPSE_SLACK))


def _by_validation(tree: Tree, counts: Floats, rule: str) -> Decisions:
    """`pre` splits, and `post` cuts, only where that gets strictly more validation rows right."""
    as_leaf, n = _errors(tree, counts), counts.sum(axis=1)
    # A row whose value has no branch stops at the split, and is given its prediction.
    stopped = counts.copy()
    np.subtract.at(stopped, tree.parent[1:], counts[1:])
    stopped_errors = _errors(tree, stopped)
    if rule == "post":
        return _bottom_up(rule, tree, as_leaf, stopped_errors, -_ROUNDING, n)
    node = np.flatnonzero(tree.is_split)
    as_split = (stopped_errors + np.bincount(tree.parent[1:], as_leaf[1:], len(tree)))[node]
    cut = as_leaf[node] < as_split + _ROUNDING
    return _top_down(tree, Decisions(rule, node, as_leaf[node], as_split, cut, n[node]))


def _errors(tree: Tree, counts: Floats) -> Floats:
    return np.asarray(counts.sum(axis=1) - counts[np.arange(len(tree)), tree.prediction])


def _bottom_up(
    rule: str, tree: Tree, as_leaf: Floats, own_cost: Floats, slack: float, n: Floats
) -> Decisions:
    """Cut where a leaf costs less than `slack` more than the split, whose children are pruned first."""
    as_split, cut = own_cost.copy(), np.zeros(len(tree), bool)
    for level in reversed(tree.levels):
        cut[level] = as_leaf[level] < as_split[level] + slack
        if level.start:
            stays = tree.is_split[level] & ~cut[level]
            np.add.at(as_split, tree.parent[level], np.where(stays, as_split[level], as_leaf[level]))
    node = np.flatnonzero(tree.is_split)
    return Decisions(rule, node, as_leaf[node], as_split[node], cut[node], n[node])


def _top_down(tree: Tree, every: Decisions) -> Decisions:
    """Keep the decisions that a walk from the root reaches: none below a cut."""
    cut = tree.cut.copy()
    cut[every.node] = every.cut
    reached = ~replace(tree, cut=cut).pruned[every.node]
    rule, node, as_leaf, as_split, is_cut, n = every
    return Decisions(rule, node[reached], as_leaf[reached], as_split[reached], is_cut[reached], n[reached])
