"""The search for the best split of every open node of a level."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..tree import NO_SPLIT, Attribute, Flags, Floats, Ints
from . import c45
from .checks import check_sums
from .counts import Branches, Cells, RowCounter, sum_by
from .cuts import NO_CUT, Cuts
from .description import gains_by_chance
from .gains import Gains, measure
from .rules import TIE, Rules

# Wider than any rounding in a bin's ceiling, so that no bin that could tie stays closed.
_CEILING_SLACK = 1e-9
_MOST_ROWS_TO_LIST_THRESHOLDS = 100


class OpenNodes(NamedTuple):
    """The nodes of a level that are searched. The first `shown` are those of the tree that is stored."""

    depth: int
    tree: Ints
    counts: Floats
    are_fractional: bool  # whether rows may have been shared out among branches
    classes: Ints  # how many the node's tree has
    used: Flags  # nodes × attributes: the categorical attributes on the path
    shown: int


class Listing(NamedTuple):
    """Candidate thresholds of one attribute at small nodes, for a student to compare with."""

    attribute: int
    node: Ints
    threshold: Floats
    n_left: Floats
    score: Floats


class Search:
    """The candidates of a level, their figures and the winners. Tables are nodes × attributes."""

    def __init__(
        self,
        counter: RowCounter,
        nodes: OpenNodes,
        attributes: Sequence[Attribute],
        rules: Rules,
        training_sets: c45.TrainingSets | None,
    ) -> None:
        self.nodes, self._counter, self._rules, self._training_sets = nodes, counter, rules, training_sets
        self._attributes = attributes
        shape = (len(nodes.tree), len(attributes))
        self.n = nodes.counts.sum(axis=0)
        self.threshold = np.full(shape, np.nan)
        self.threshold_is_best = np.ones(shape, bool)
        self.threshold_cost = np.full(shape, np.nan)
        self.listings: list[Listing] = []
        self._threshold_count = np.ones(shape, int)
        self._is_binned = np.zeros(len(attributes), bool)

        parts = [self._unused(branches) for branches in self._categories()]
        parts += [self._cut(attribute, cuts) for attribute, cuts in self._exact_cuts(parts[:])]
        self.branches = Branches.joined(parts)
        self.gains = self._measure(self.branches)
        self.eligible, self.chosen, self.tied = self._choose()

    def _measure(self, branches: Branches) -> Gains:
        nodes, attributes = self.threshold.shape
        return measure(branches, nodes, attributes, spread=self._rules.spreads)

    def _categories(self) -> Iterator[Branches]:
        categorical = [attribute for attribute in self._attributes if attribute.is_categorical]
        for attribute, branches in zip(categorical, self._counter.categories(), strict=True):
            self._check(attribute, sum_by(branches.node, branches.counts, len(self.n)))
            yield branches

    def _cuts(self, attribute: int, cells: Cells) -> Cuts:
        self._check(self._attributes[attribute], cells.known + cells.missing)
        return Cuts(cells, self._rules)

    def _check(self, attribute: Attribute, totals: Floats) -> None:
        what = f"at depth {self.nodes.depth}, the counts of {attribute.name!r}"
        check_sums(what, totals, self.nodes.counts, are_fractional=self.nodes.are_fractional)

    def _unused(self, branches: Branches) -> Branches:
        if self._training_sets and self.nodes.depth == 0:
            self._training_sets.note_categories(branches)
        return branches.where(~self.nodes.used[branches.node, branches.attribute])

    def _exact_cuts(self, categories: list[Branches]) -> Iterator[tuple[int, Cuts]]:
        """Each numeric attribute's cuts, counted by value wherever the node's winner could lie."""
        binned: dict[int, tuple[Cells, Floats, Floats]] = {}
        best = np.full(len(self.n), -np.inf)
        # C4.5 needs every cut, since it charges an attribute for their number.
        for attribute, cells in self._counter.numbers(may_bin=not self._training_sets):
            cuts = self._cuts(attribute, cells)
            own_best = cuts.best_score()
            best = np.maximum(best, own_best)
            if cells.is_bin.any():
                binned[attribute] = cells, cuts.ceiling(), own_best
            else:
                yield attribute, cuts
        if not binned:
            return
        if categories:
            branches = Branches.joined(categories)
            best = np.maximum(best, self._scores(branches, self._measure(branches)).max(axis=1))

        promising, bars = {}, {}
        for attribute, (cells, ceiling, own_best) in binned.items():
            # A gain ratio is that of the attribute's best cut by gain, so each must find its own. So must
            # an attribute whose rows all share a bin, or it would have no cut to show.
            needs_own = np.isinf(own_best) | (self._rules.criterion == "gain-ratio")
            bars[attribute] = np.where(needs_own, own_best, best) - _CEILING_SLACK
            promising[attribute] = cells, ceiling >= bars[attribute][cells.node]
        for attribute, cells in self._counter.open_bins(promising):
            cuts = self._cuts(attribute, cells)
            self._is_binned[attribute] = True
            self.threshold_is_best[:, attribute] = cuts.best_score() >= bars[attribute] + _CEILING_SLACK / 2
            yield attribute, cuts

    def _cut(self, attribute: int, cuts: Cuts) -> Branches:
        """Settle an attribute's threshold at each node, and return the counts of its sides."""
        if self._training_sets:
            if self.nodes.depth == 0:
                self._training_sets.note_numbers(attribute, cuts.cells)
            best, threshold, number = self._training_sets.best_cuts(attribute, cuts, self.nodes.tree)
            self.threshold[:, attribute] = threshold
            self.threshold_cost[:, attribute] = np.log2(np.maximum(number, 1)) / self.n
        else:
            best = cuts.best()
            self.threshold[best != NO_CUT, attribute] = cuts.thresholds(best[best != NO_CUT])
            number = np.bincount(cuts.cells.node[cuts.is_cut], minlength=len(best))
        self._threshold_count[:, attribute] = number
        if not self._is_binned[attribute]:
            self._list_thresholds(attribute, cuts)
        return cuts.branches(attribute, best)

    def _list_thresholds(self, attribute: int, cuts: Cuts) -> None:
        node = cuts.cells.node
        is_small = self.n <= _MOST_ROWS_TO_LIST_THRESHOLDS
        is_small[self.nodes.shown :] = False
        cut = np.flatnonzero(cuts.is_cut & is_small[node])
        n_left = cuts.left[:, cut].sum(axis=0)
        self.listings.append(Listing(attribute, node[cut], cuts.thresholds(cut), n_left, cuts.score[cut]))

    def _scores(self, branches: Branches, gains: Gains) -> Floats:
        """-inf for a candidate that can't be chosen, such as one that doesn't separate the node's rows."""
        eligible = gains.branches >= 2
        if self._rules.distrusts_many_values:
            eligible &= ~gains_by_chance(branches, gains.branches, self.nodes.counts, self.nodes.classes)
        return np.where(eligible, gains.score(self._rules.criterion), -np.inf)

    def _choose(self) -> tuple[Flags, Ints, Flags]:
        rules = self._rules
        others = [attribute for attribute in range(len(self._is_binned)) if attribute not in rules.preferred]
        order = np.array([*rules.preferred, *others])
        if self._training_sets:
            many = self._training_sets.has_many_values(self.nodes.tree)
            scores = c45.eligible_scores(
                self.branches, self.gains, self.threshold_cost, many, rules.criterion
            )
            chosen, tied = c45.choose(scores, order)
        else:
            scores = self._scores(self.branches, self.gains)
            tied = np.isfinite(scores) & (scores >= scores.max(axis=1, keepdims=True) - TIE)
            chosen = np.where(tied.any(axis=1), order[np.argmax(tied[:, order], axis=1)], NO_SPLIT)
        return np.isfinite(scores), chosen, tied & (tied.sum(axis=1, keepdims=True) > 1)

    def of_chosen(self, table: Floats) -> Floats:
        """Each node's entry for its chosen attribute, or NaN."""
        return np.where(self.chosen == NO_SPLIT, np.nan, table[np.arange(len(self.n)), self.chosen])

    def thresholds_of_chosen(self) -> Floats:
        """How many thresholds each node's winner had to choose from; 1 for a categorical attribute."""
        number = self.of_chosen(self._threshold_count.astype(float))
        uncounted = (self.chosen != NO_SPLIT) & self._is_binned[self.chosen]
        if uncounted.any():
            distinct = self._counter.distinct_values(np.where(uncounted, self.chosen, NO_SPLIT))
            number = np.where(uncounted, np.maximum(distinct - 1, 1), number)
        return number
