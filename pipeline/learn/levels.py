"""The nodes at one depth of all the growing trees, and the trees that the levels add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..base.limits import MAX_NODES, MAX_NODES_TIMES_CLASSES
from ..base.messages import _
from ..model.arrays import Flags, Floats, Ints, Predictions, starts_of
from ..model.reasons import ClassTie, Growth
from ..model.split import NO_SPLIT, CodeLookup
from ..model.tree import Tree
from .candidates import Candidates, OpenNodes
from .children import children_sums
from .counts import Descent, RowCounter
from .follow import lineage
from .methods.id3 import ChosenSplits, Id3
from .plan import Plan


class Grown(NamedTuple):
    """A tree before pruning, with what growth decided at each node."""

    tree: Tree
    growth: Ints  # a `Growth`
    class_tie: Ints  # a `ClassTie`
    best_classes: Flags  # as in `Predicted`
    bits: Floats  # the bits needed to say which of its attribute's splits the node has
    is_planned: Flags  # the node was set by hand, or leads to one that was
    uses_up: Flags  # its split has a branch for each value, so the attribute can't be asked about again


class _Above(NamedTuple):
    """What a level takes over from the levels above it."""

    depth: int  # the depth of the level itself
    root_sums: Floats  # the sums at each tree's root
    tree_sizes: Ints  # how many nodes each tree has so far
    # For each node of the level above.
    tree: Ints
    prediction: Predictions | None  # None above the roots
    # These two have a column for each attribute. See `OpenNodes`.
    used: Flags
    asked: Flags


class Level:
    """The nodes at one depth, listed tree by tree."""

    def __init__(self, above: _Above, parent: Ints, sums: Floats, method: Id3, plans: Mapping[int, Plan]):
        """`parent` is each node's place in the level above."""
        self.parent, self.sums, self._above = parent, sums, above
        self.depth, self.tree = above.depth, above.tree[parent]

        inherited = None if above.prediction is None else above.prediction[parent]
        self.prediction: Predictions
        self.prediction, self.class_tie, self.best_classes = method.predict(sums, inherited)
        if inherited is not None:
            is_empty = method.target.weight(sums) == 0
            self.prediction[is_empty], self.class_tie[is_empty] = inherited[is_empty], ClassTie.NONE
        stops = method.stops(sums, self.depth, np.asarray(above.used.all(axis=1))[parent])
        self.growth = np.select(list(stops.values()), list(stops), Growth.BEST_SPLIT)
        self._plans = {place: plan for place, plan in plans.items() if self.growth[place] != Growth.NO_ROWS}
        self.growth[list(self._plans)] = Growth.BEST_SPLIT
        self.is_planned, self.uses_up = np.zeros((2, len(parent)), bool)
        self.is_open = self.growth == Growth.BEST_SPLIT
        if not self.depth:  # every root is searched if one is, so that the counter's nodes keep their numbers
            self.is_open[:] = self.is_open.any() or method.always_counts_the_root
        self.splits: NDArray[Any] = np.full(len(parent), None)
        self.bits = np.zeros(len(parent))

    @classmethod
    def of_roots(cls, sums: Floats, method: Id3, plan: Plan | None) -> Self:
        trees = np.arange(sums.shape[1])
        none_used = np.zeros((len(trees), len(method.attributes)), bool)
        above = _Above(0, sums, np.zeros_like(trees), trees, None, none_used, none_used)
        return cls(above, trees, sums, method, dict.fromkeys(trees.tolist(), plan) if plan else {})

    @classmethod
    def at_node(cls, grown: Grown, node: int, method: Id3, plan: Plan) -> Self:
        """One node of a grown tree, as a level from which its subtree can grow again."""
        tree, first, ancestors = grown.tree, np.zeros(1, int), np.array(lineage(grown.tree, node)[:-1], int)
        used, asked = (
            np.isin(np.arange(len(tree.attributes)), tree.attribute[splits])[None]
            for splits in (ancestors[grown.uses_up[ancestors]], ancestors)
        )
        inherited = tree.prediction[ancestors[-1:]] if node else None
        above = _Above(len(ancestors), tree.sums[:, :1], first, first, inherited, used, asked)
        return cls(above, first, tree.sums[:, [node]], method, {0: plan})

    def _tree_sizes(self) -> Ints:
        return self._above.tree_sizes + np.bincount(self.tree, minlength=len(self._above.tree_sizes))

    def open_nodes(self) -> OpenNodes:
        place = np.flatnonzero(self.is_open)
        tree = self.tree[place]
        shown = place[(tree == 0) & (self.growth[place] == Growth.BEST_SPLIT)]
        plans = {int(np.searchsorted(place, own)): plan for own, plan in self._plans.items()}
        return OpenNodes(
            self.depth,
            tree,
            self.sums[:, place],
            self._above.used[self.parent[place]],
            self._above.asked[self.parent[place]],
            self._above.root_sums,
            self._above.tree_sizes[0] + shown,
            plans,
        )

    def split(
        self, candidates: Candidates, choice: ChosenSplits, method: Id3, counter: RowCounter
    ) -> tuple["Level", Descent]:
        """The level below, which has a node for each branch of each winner."""
        place, target = np.flatnonzero(self.is_open), method.target
        is_leaf_already = self.growth[place] != Growth.BEST_SPLIT
        self.growth[place] = np.where(is_leaf_already, self.growth[place], choice.growth)
        winner = np.where(is_leaf_already, NO_SPLIT, choice.winner)
        self.splits[place] = splits = candidates.splits(winner)
        self.bits[place] = np.nan_to_num(candidates.of(winner, candidates.bits))
        lookup = CodeLookup.of(splits)
        _check_size(self._tree_sizes(), self.tree[place][lookup.parent], target.width)

        sums = children_sums(candidates, winner, lookup, method, counter)
        used, asked = np.zeros((2, len(self.tree), len(method.attributes)), bool)
        used[place] = candidates.used_below(winner)
        asked[place] = candidates.nodes.asked | (np.arange(len(method.attributes)) == winner[:, None])
        self.uses_up[place] = candidates.of(winner, candidates.is_multiway.astype(float)) == 1
        plans: dict[int, Plan] = {}
        for node, plan in candidates.nodes.plans.items():
            if winner[node] == plan.attribute:
                self.is_planned[place[node]] = True
                first, end = np.searchsorted(lookup.parent, [node, node + 1]).tolist()
                plans |= {first + branch: own for branch, own in plan.below.items() if first + branch < end}
        above = _Above(
            self.depth + 1, self._above.root_sums, self._tree_sizes(), self.tree, self.prediction, used, asked
        )
        below = Level(above, place[lookup.parent], sums, method, plans)
        share = target.weight(sums) / target.weight(candidates.nodes.sums)[lookup.parent]
        return below, Descent(lookup, share, sums, below.is_open)


def _check_size(sizes: Ints, tree_of_child: Ints, width: int) -> None:
    limit = min(MAX_NODES, MAX_NODES_TIMES_CLASSES // width)
    if (sizes + np.bincount(tree_of_child, minlength=len(sizes))).max() > limit:
        raise InputError(
            _(
                "The tree would have more than {limit:,} nodes. Limit it with --max-depth or --min-split, "
                "or --ignore a column that has many values.",
                limit=limit,
            )
        )


def separate_trees(levels: Sequence[Level], method: Id3) -> list[Grown]:
    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(level, name) for level in levels], axis=-1)

    sizes = np.array([len(level.tree) for level in levels])
    depth = np.repeat(np.arange(len(levels)), sizes)
    parents = joined("parent") + starts_of(sizes)[depth - 1] * (depth > 0)
    trees, splits, sums, prediction = map(joined, ("tree", "splits", "sums", "prediction"))
    details = [joined(name) for name in Grown._fields[1:]]
    grown = []
    for number in range(len(levels[0].tree)):
        own = trees == number
        parent = (np.cumsum(own) - 1)[parents[own]]
        parent[0] = -1
        tree = Tree(
            attributes=method.attributes,
            target=method.target,
            missing=method.settings.missing,
            parent=parent,
            depth=depth[own],
            splits=splits[own].tolist(),
            sums=sums[:, own],
            prediction=prediction[own],
            cut=np.zeros(len(parent), bool),
        )
        grown.append(Grown(tree, *(detail[..., own] for detail in details)))
    return grown


def grafted(grown: Grown, node: int, subtree: Grown) -> Grown:
    """The tree with another subtree in place of a node's, numbered level by level again."""
    old, new = grown.tree, subtree.tree
    is_replaced = np.arange(len(old)) == node
    for level in old.levels[1:]:
        is_replaced[level] |= is_replaced[old.parent[level]]
    # The two trees' nodes are laid end to end. `place` is where each would be if the new root took the old's.
    parent = np.concatenate([old.parent, [old.parent[node]], len(old) + new.parent[1:]])
    depth = np.concatenate([old.depth, old.depth[node] + new.depth])
    place = np.concatenate([np.arange(len(old)), [node], len(old) + np.arange(1, len(new))])
    is_kept = np.concatenate([~is_replaced, np.ones(len(new), bool)])
    number, order = np.full(len(parent) + 1, -1), np.zeros(0, int)
    for own_depth in range(depth[is_kept].max() + 1):
        own = np.flatnonzero(is_kept & (depth == own_depth))
        own = own[np.lexsort((place[own], number[parent[own]]))]
        number[own], order = len(order) + np.arange(len(own)), np.append(order, own)

    def joined(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([first, second], axis=-1)[..., order]

    splits = [*old.splits, *new.splits]
    tree = replace(
        old,
        parent=number[parent[order]],
        depth=depth[order],
        splits=[splits[each] for each in order.tolist()],
        sums=joined(old.sums, new.sums),
        prediction=joined(old.prediction, new.prediction),
        cut=np.zeros(len(order), bool),
    )
    result = Grown(tree.narrowed(), *map(joined, grown[1:], subtree[1:]))
    result.is_planned[lineage(tree, int(number[len(old)]))] = True
    return result
