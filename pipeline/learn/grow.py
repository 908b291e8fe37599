"""Growing trees a level at a time. The trees of a cross-validation grow side by side, on the same queries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..limits import MAX_NODES, MAX_NODES_TIMES_CLASSES
from ..tree import MISSING, NO_SPLIT, Attribute, Flags, Floats, Ints, Tree
from . import c45
from .checks import check_sums
from .counts import Routes, RowCounter, sum_by
from .impurity import ratio
from .rules import TIE, Rules
from .search import OpenNodes, Search


class Outcome(IntEnum):
    """Why growth went on at a node, or stopped."""

    SPLIT = 0
    NO_ROWS = 1
    PURE = 2
    EXHAUSTED = 3
    MAX_DEPTH = 4
    MIN_SPLIT = 5
    MIN_GAIN = 6
    INSEPARABLE = 7
    TOO_FEW_FOR_C45 = 8
    NO_GAIN_FOR_C45 = 9
    ONLY_BY_CHANCE = 10


class Grown(NamedTuple):
    """A tree before pruning, with more about each node."""

    tree: Tree
    outcome: Ints
    threshold_count: Floats  # how many the node's split had to choose from


# Called after each level's search, with the numbers that its shown nodes have in the first tree.
Observer = Callable[[Search, Ints], None]


@dataclass
class _Level:
    """The nodes at one depth, of all the trees, tree by tree."""

    tree: Ints
    parent: Ints  # counted through all levels
    depth: Ints
    code: Ints
    counts: Floats
    prediction: Ints
    outcome: Ints
    attribute: Ints
    threshold: Floats
    threshold_count: Floats


class Grower:
    def __init__(self, attributes: Sequence[Attribute], target: Attribute, rules: Rules) -> None:
        self._attributes, self._target, self._rules = tuple(attributes), target, rules
        self._is_categorical = np.array([attribute.is_categorical for attribute in attributes], bool)
        self._shares_rows = rules.spreads and any(attribute.has_missing for attribute in attributes)
        has_missing_branch = [attribute.has_missing and not rules.spreads for attribute in attributes]
        self._first_code = np.where(has_missing_branch, MISSING, MISSING + 1)
        self._branch_count = (
            np.array([attribute.last_code + 1 for attribute in attributes]) - self._first_code
        )

    def grow(self, counter: RowCounter, observe: Observer) -> list[Grown]:
        """Grow a tree from each node of the counter's level."""
        counts = counter.classes()
        trees, classes = counts.shape[1], np.count_nonzero(counts, axis=0)
        training_sets = (
            c45.TrainingSets(counts, len(self._attributes)) if self._rules.method == "c45" else None
        )
        used = np.zeros((trees, len(self._attributes)), bool)
        no_parent = np.full(trees, -1)
        level = self._new_level(np.arange(trees), no_parent, 0, np.zeros(trees, int), counts, no_parent)
        self._stop(level, is_exhausted=np.full(trees, not self._attributes))
        levels, earlier_nodes, earlier_shown = [level], 0, 0
        sizes = np.ones(trees, int)

        # Every root is searched if one is, so that the counter's nodes keep their numbers.
        is_open = np.full(trees, (level.outcome == Outcome.SPLIT).any())
        while is_open.any():
            place = np.flatnonzero(is_open)
            shown = place[(level.tree[place] == 0) & (level.outcome[place] == Outcome.SPLIT)]
            tree = level.tree[place]
            depth, own = len(levels) - 1, level.counts[:, place]
            nodes = OpenNodes(
                depth, tree, own, self._shares_rows and depth > 0, classes[tree], used, len(shown)
            )
            search = Search(counter, nodes, self._attributes, self._rules, training_sets)
            self._decide(level, place, search)
            observe(search, earlier_shown + shown)

            sizes += np.bincount(tree, self._children_of(search.chosen), trees).astype(int)
            self._check_size(sizes.max())
            parent, children = self._children(level, place, search, earlier_nodes)
            used = used | (self._is_categorical & (np.arange(used.shape[1]) == search.chosen[:, None]))
            self._stop(children, is_exhausted=used.all(axis=1)[parent])
            is_open = children.outcome == Outcome.SPLIT
            if is_open.any():
                parent, n = parent[is_open], children.counts[:, is_open].sum(axis=0)
                code, share = children.code[is_open], n / search.n[parent]
                counter.descend(Routes(search.chosen, level.threshold[place], parent, code, share, n.sum()))
                used = used[parent]
            earlier_nodes += len(level.tree)
            earlier_shown += int(np.count_nonzero(level.tree == 0))
            level = children
            levels.append(level)
        return self._separate(levels, trees)

    def _new_level(
        self, tree: Ints, parent: Ints, depth: int, code: Ints, counts: Floats, parent_prediction: Ints
    ) -> _Level:
        size = len(tree)
        return _Level(
            tree=tree,
            parent=parent,
            depth=np.full(size, depth),
            code=code,
            counts=counts,
            prediction=self._predict(counts, parent_prediction),
            outcome=np.full(size, Outcome.SPLIT),
            attribute=np.full(size, NO_SPLIT),
            threshold=np.full(size, np.nan),
            threshold_count=np.ones(size),
        )

    def _predict(self, counts: Floats, parent_prediction: Ints) -> Ints:
        """The commonest class. A tie goes to the favoured class, else the parent's, else the first."""
        if self._rules.method == "c45":
            prediction = c45.majority(counts)
        else:
            is_commonest = counts >= counts.max(axis=0) * (1 - TIE)
            parent_ties = (parent_prediction >= 0) & is_commonest[
                parent_prediction, np.arange(counts.shape[1])
            ]
            prediction = np.where(parent_ties, parent_prediction, np.argmax(is_commonest, axis=0))
            if (favoured := self._rules.favoured_class) is not None:
                prediction[is_commonest[favoured]] = favoured
        return np.where(counts.any(axis=0), prediction, parent_prediction)

    def _stop(self, level: _Level, is_exhausted: Flags) -> None:
        """Mark the nodes that are leaves without a search. The first reason that holds is given."""
        rules, n = self._rules, level.counts.sum(axis=0)
        is_c45 = rules.method == "c45"
        errors = n - level.counts.max(axis=0)
        reasons = {
            Outcome.NO_ROWS: n == 0,
            Outcome.PURE: errors < c45.EPSILON if is_c45 else np.count_nonzero(level.counts, axis=0) == 1,
            Outcome.EXHAUSTED: is_exhausted,
            Outcome.MAX_DEPTH: level.depth >= (np.inf if rules.max_depth is None else rules.max_depth),
            Outcome.MIN_SPLIT: n < rules.min_split * (1 - TIE),
            Outcome.TOO_FEW_FOR_C45: is_c45 & (n < 2 * c45.MIN_BRANCH_ROWS - c45.EPSILON),
        }
        level.outcome = np.select(list(reasons.values()), list(reasons), Outcome.SPLIT)

    def _decide(self, level: _Level, place: Ints, search: Search) -> None:
        """Take each search's winner, unless it gains too little."""
        rules, outcome = self._rules, level.outcome[place]
        reasons = {
            Outcome.INSEPARABLE: (search.gains.branches < 2).all(axis=1) & (rules.method != "c45"),
            Outcome.NO_GAIN_FOR_C45: (search.chosen == NO_SPLIT) & (rules.method == "c45"),
            Outcome.ONLY_BY_CHANCE: search.chosen == NO_SPLIT,
            Outcome.MIN_GAIN: search.of_chosen(search.gains.gain) < (rules.min_gain or 0) - TIE,
        }
        searched = np.select(list(reasons.values()), list(reasons), Outcome.SPLIT)
        level.outcome[place] = np.where(outcome == Outcome.SPLIT, searched, outcome)
        search.chosen[level.outcome[place] != Outcome.SPLIT] = NO_SPLIT
        level.attribute[place] = search.chosen
        level.threshold[place] = search.of_chosen(search.threshold)
        if rules.prune == "mdl":
            level.threshold_count[place] = search.thresholds_of_chosen()

    def _children_of(self, chosen: Ints) -> Ints:
        return np.where(chosen == NO_SPLIT, 0, self._branch_count[chosen])

    def _check_size(self, nodes: int) -> None:
        limit = min(MAX_NODES, MAX_NODES_TIMES_CLASSES // len(self._target.values))
        if nodes > limit:
            raise InputError(
                f"The tree would have more than {limit:,} nodes. Limit it with --max-depth or --min-split, "
                "or --ignore a column that has many values."
            )

    def _children(
        self, level: _Level, place: Ints, search: Search, earlier_nodes: int
    ) -> tuple[Ints, _Level]:
        """A child for each value of each winner, with its parent's place among the open nodes."""
        chosen = search.chosen
        number = self._children_of(chosen)
        parent = np.repeat(np.arange(len(chosen)), number)
        child_of_code_0 = np.cumsum(number) - number - self._first_code[chosen]
        code = np.arange(len(parent)) - child_of_code_0[parent]

        won = search.branches.where(search.branches.attribute == chosen[search.branches.node])
        is_spread = (won.code == MISSING) & self._rules.spreads
        own, spread = won.where(~is_spread), won.where(is_spread)
        counts = np.zeros((len(level.counts), len(parent)))
        counts[:, child_of_code_0[own.node] + own.code] = own.counts
        if is_spread.any():
            missing = np.zeros_like(search.nodes.counts)
            missing[:, spread.node] = spread.counts
            known = counts.sum(axis=0)
            counts += missing[:, parent] * ratio(known, np.bincount(parent, known).astype(float)[parent])

        check_sums(
            f"at depth {search.nodes.depth}, the branches of a split",
            sum_by(parent, counts, len(chosen)),
            search.nodes.counts * (chosen != NO_SPLIT),
            are_fractional=self._shares_rows,
        )
        above, depth = place[parent], search.nodes.depth + 1
        return parent, self._new_level(
            level.tree[above], earlier_nodes + above, depth, code, counts, level.prediction[above]
        )

    def _separate(self, levels: list[_Level], trees: int) -> list[Grown]:
        forest = _Level(
            *(
                np.concatenate([getattr(level, field.name) for level in levels], -1)
                for field in fields(_Level)
            )
        )
        grown = []
        for number in range(trees):
            own = forest.tree == number
            parent = (np.cumsum(own) - 1)[forest.parent[own]]
            parent[0] = -1
            tree = Tree(
                attributes=self._attributes,
                target=self._target,
                missing=self._rules.missing,
                parent=parent,
                depth=forest.depth[own],
                code=forest.code[own],
                attribute=forest.attribute[own],
                threshold=forest.threshold[own],
                counts=forest.counts[:, own].T,
                prediction=forest.prediction[own],
                cut=np.zeros(len(parent), bool),
            )
            grown.append(Grown(tree, forest.outcome[own], forest.threshold_count[own]))
        return grown
