"""The subtree of at most N leaves with the least training loss. Leaves with no rows don't count."""

from dataclasses import replace

import numpy as np

from ...base.errors import InputError
from ...base.messages import _, verbatim
from ...base.text import measured
from ...model.arrays import Flags, Floats, Ints
from ...model.settings import Criterion
from ...model.tree import Tree
from .rule import Decisions, Evidence, Rule

_TIE = 1e-12


class Subtrees:
    """The best subtree of each size up to `most`, by dynamic programming from the leaves up."""

    def __init__(self, tree: Tree, most: int, criterion: Criterion, must_stay: Flags | None = None) -> None:
        self._tree = tree
        self.own_loss = tree.target.losses_as_leaves(tree, criterion)
        must_stay = np.zeros(len(tree), bool) if must_stay is None else must_stay
        # For each split and each of its children, an array: entry k is how many leaves the child gets when it
        # and the children before it have k leaves in all.
        self._shares: dict[int, list[tuple[int, Ints]]] = {}
        # For each node, an array: entry k is the least loss of a subtree with exactly k leaves.
        losses: dict[int, Floats] = {}
        self.as_split: dict[int, Floats] = {}
        for node in reversed(_within_reach(tree, most, must_stay)):
            total, shares = np.zeros(1), []
            for child in tree.children(node):
                if tree.n[child] > 0:
                    total, share = _combined(
                        total, losses.pop(child, np.array([np.inf, self.own_loss[child]])), most
                    )
                    shares.append((child, share))
            self._shares[node], self.as_split[node] = shares, total
            losses[node] = total.copy()
            losses[node][1] = np.inf if must_stay[node] else self.own_loss[node]
        self.loss: Floats = losses.get(0, np.array([np.inf, self.own_loss[0]]))

    def size(self, most: int) -> int:
        """How many leaves the best subtree of at most `most` has: the fewest, if several are as good."""
        loss = self.loss[: most + 1]
        tie = self._tree.target.loss_tolerance(loss.min(), self.own_loss[0])
        return int(np.argmax(loss <= loss.min() + tie))

    def leaves_at(self, size: int) -> dict[int, int]:
        """The best subtree of `size` leaves: for each node that has rows, how many leaves it ends in."""
        leaves, waiting = {}, [(0, size)]
        while waiting:
            node, count = waiting.pop()
            leaves[node] = count
            for child, share in reversed(self._shares[node]) if count > 1 else ():
                waiting.append((child, int(share[count])))
                count -= int(share[count])
        return leaves

    def subtree(self, most: int) -> Tree:
        cut = self._tree.cut.copy()
        for node, leaves in self.leaves_at(self.size(most)).items():
            cut[node] |= leaves == 1 and self._tree.is_split[node]
        return replace(self._tree, cut=cut)


def _within_reach(tree: Tree, most: int, must_stay: Flags) -> list[int]:
    """The splits that a subtree of so many leaves could hold."""
    added = np.bincount(tree.parent[1:], tree.n[1:] > 0, len(tree)) - 1
    needed = 1 + added
    for level in tree.levels[1:]:
        needed[level] = needed[tree.parent[level]] + added[level]
    return list(np.flatnonzero(tree.is_split & ((needed <= most) | must_stay)).tolist())


def _combined(first: Floats, second: Floats, most: int) -> tuple[Floats, Ints]:
    """For each total of leaves: the least sum of the two losses, and the leaves that `second` gets."""
    totals = np.arange(min(len(first) + len(second) - 1, max(most, 1) + 1))
    if len(first) == 1:
        return first + second[: len(totals)], totals
    swapped = len(first) < len(second)
    longer, shorter = (second, first) if swapped else (first, second)
    # Each row is shifted one further than the row above, so that a column has one total of leaves.
    tried = np.full((len(shorter), len(longer) + len(shorter)), np.inf)
    tried[:, : len(longer)] = shorter[:, None] + longer
    tried = tried.ravel()[: -len(shorter)].reshape(len(shorter), -1)[:, : len(totals)]
    own = np.argmax(tried * (1 - _TIE) <= tried.min(axis=0), axis=0)
    return tried[own, totals], totals - own if swapped else own


def best_subtree(
    tree: Tree, leaves: int, criterion: Criterion = "gain", must_stay: Flags | None = None
) -> Tree:
    """The best subtree of at most so many leaves. It keeps `must_stay` if there is room for those splits."""
    subtrees = Subtrees(tree, leaves, criterion, must_stay)
    return (Subtrees(tree, leaves, criterion) if np.isinf(subtrees.loss.min()) else subtrees).subtree(leaves)


def decide(tree: Tree, evidence: Evidence) -> Decisions:
    """Cut to the best subtree.

    For a node that stays, `as_split` is its loss in that subtree. For a node that is cut, it is the loss
    before the cut.
    """
    most = evidence.settings.max_leaves
    assert most is not None
    subtrees = Subtrees(tree, most, evidence.settings.criterion, evidence.is_planned)
    if np.isinf(subtrees.loss.min()):
        raise InputError(_("The splits that are set by hand need more than --max-leaves {most}.", most=most))
    leaves = {node: n for node, n in subtrees.leaves_at(subtrees.size(most)).items() if tree.is_split[node]}
    node = np.array(sorted(leaves), np.int64)
    whole = tree.add_up(subtrees.own_loss * tree.is_leaf)
    as_split = [
        subtrees.as_split[each][leaves[each]] if leaves[each] > 1 else whole[each] for each in node.tolist()
    ]
    cut = np.array([leaves[each] == 1 for each in node.tolist()], bool)
    return Decisions(node, subtrees.own_loss[node], np.array(as_split), cut, tree.n[node])


RULE = Rule(
    "max-leaves",
    decide,
    verbatim("--max-leaves"),
    verbatim("--max-leaves"),
    lambda leaf, split: _("pruned to keep within --max-leaves"),
    lambda decision, _target: _(
        "the training loss is {leaf} as a leaf and {split} as a split",
        leaf=measured(decision.as_leaf),
        split=measured(decision.as_split),
    ),
)
