"""Where C4.5 chooses differently from ID3, to the tolerances that make it agree with Weka's J48."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.messages import Message, _, sentences
from ...model.arrays import Flags, Floats, Ints, Predictions, first_of_each, greatest_by, ratio
from ...model.attribute import Attribute
from ...model.classes import Classes
from ...model.reasons import Barred, ClassTie, Growth
from ...model.settings import Settings
from ...model.target import Predicted, Target
from ..candidates import Candidates, OpenNodes
from ..counts import Cells
from ..splits.divisions import NO_DIVISION, Divisions
from .id3 import ChosenSplits, Id3

EPSILON = 1e-6
MIN_BRANCH_ROWS = 2
_SHARE_OF_A_CLASS_ASKED_OF_A_SIDE = 0.1
_MOST_ROWS_ASKED_OF_A_SIDE = 25
_LEAST_GAP_TO_DIVIDE = 1e-5
_MANY_VALUES_SHARE = 0.3
_AVERAGE_GAIN_SLACK = 1e-3


class C45(Id3):
    title = "C4.5"
    always_prunes_by = ("collapse",)
    needs_classes = True
    favours_positive = False

    def __init__(self, attributes: Sequence[Attribute], target: Target, settings: Settings) -> None:
        super().__init__(attributes, target, settings)
        # The values of each attribute in each tree's training set.
        self._values: dict[int, list[Floats]] = {}

    @staticmethod
    def defaults(rows: int, target: Target) -> dict[str, Any]:
        return {"criterion": "gain-ratio", "missing": "spread", "prune": "pessimistic"}

    def note_roots(self, cells: Cells, nodes: OpenNodes) -> None:
        values = np.split(cells.low, np.searchsorted(cells.candidate, np.arange(1, cells.candidates)))
        for place, attribute in enumerate(cells.attributes.tolist()):
            self._values[attribute] = values[place * len(nodes.tree) : (place + 1) * len(nodes.tree)]

    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
        """The first class that has, within EPSILON, the most rows."""
        assert isinstance(self.target, Classes)
        counts = self.target.costed_counts(sums) * self._rows_per_weight(sums)
        is_best = counts > counts.max(axis=0) - EPSILON
        tie = np.where(is_best.sum(axis=0) > 1, ClassTie.FIRST, ClassTie.NONE)
        return Predicted(np.argmax(is_best, axis=0), tie, is_best)

    def _rows_per_weight(self, sums: Floats) -> Floats:
        return ratio(self.target.rows(sums), self.target.weight(sums))

    def stops(self, sums: Floats, depth: int, is_exhausted: Flags) -> dict[Growth, Flags]:
        counts = self.target.counts(sums) * self._rows_per_weight(sums)
        return super().stops(sums, depth, is_exhausted) | {
            Growth.PURE: counts.sum(axis=0) - counts.max(axis=0) < EPSILON,
            Growth.TOO_FEW_FOR_C45: self.target.rows(sums) < 2 * MIN_BRANCH_ROWS - EPSILON,
        }

    def thresholds(self, divisions: Divisions, nodes: OpenNodes) -> tuple[Ints, Floats, Floats]:
        """The best threshold with enough rows on each side, lowered to a value in the training set."""
        cells, rows = divisions.cells, self.target.rows
        tree = nodes.tree[cells.node_of]
        classes = np.count_nonzero(self.target.counts(nodes.root_sums), axis=0)[tree]
        least = _SHARE_OF_A_CLASS_ASKED_OF_A_SIDE * rows(divisions.known) / classes
        least = np.clip(least, MIN_BRANCH_ROWS, _MOST_ROWS_ASKED_OF_A_SIDE)[cells.candidate] - EPSILON
        allowed = np.flatnonzero(
            divisions.is_allowed
            & (rows(divisions.left) > least)
            & (rows(divisions.right) > least)
            & (cells.high + _LEAST_GAP_TO_DIVIDE < np.roll(cells.low, -1))
        )
        winner = _scan_for_best(cells.candidate[allowed], divisions.score[allowed], cells.candidates)
        found = np.flatnonzero(winner >= 0)
        best, threshold = np.full(len(winner), NO_DIVISION), np.full(len(winner), np.nan)
        best[found] = allowed[winner[found]]
        threshold[found] = divisions.midpoints(best[found])
        attribute = cells.attribute_of
        starts = first_of_each(attribute[found]) | first_of_each(tree[found])
        for own in np.split(found, np.flatnonzero(starts))[1:]:
            values = self._values[attribute[own[0]]][tree[own[0]]]
            lowered = values[np.searchsorted(values, threshold[own] + EPSILON, side="right") - 1]
            threshold[own] = np.where(np.isfinite(lowered), lowered, threshold[own])
        return best, threshold, np.bincount(cells.candidate[allowed], minlength=len(winner)).astype(float)

    def choose(self, candidates: Candidates) -> ChosenSplits:
        """A candidate needs two branches of two rows, and a number must gain more than its threshold costs.

        Under the gain ratio, a candidate must also gain at least the average of its node's candidates.
        """
        nodes, gains, criterion = candidates.nodes, candidates.gains, self.settings.criterion
        is_number = np.array([not attribute.is_coded for attribute in self.attributes])
        cost = is_number * candidates.bits / self.target.rows(nodes.sums)[:, None]
        gain = gains.gain - cost
        bars = self.bars(candidates) | {
            Barred.SMALL_BRANCHES: self._large_branches(candidates) < 2,
            Barred.THRESHOLD_COST: is_number & (gain <= EPSILON),
        }
        average = None
        if criterion == "gain-ratio":
            averaged = ~np.any(list(bars.values()), axis=0) & ~self._has_many_values(nodes)
            with np.errstate(invalid="ignore"):
                average = (gain * averaged).sum(axis=1) / averaged.sum(axis=1)
            bars[Barred.BELOW_AVERAGE] = ~(gain >= average[:, None] - _AVERAGE_GAIN_SLACK)
        barred = np.select(list(bars.values()), list(bars), Barred.NONE)
        taken_off = cost * (criterion not in ("gini", "error"))
        score = np.where(barred, -np.inf, gains.score(criterion, taken_off))

        node, order = np.arange(len(score)), self._tie_order
        found = _scan_for_best(np.repeat(node, len(order)), score[:, order].ravel(), len(node))
        winner = order[found % len(order)]
        tied = score >= np.where(found >= 0, score[node, winner], np.inf)[:, None] - EPSILON
        growth = np.where(found >= 0, Growth.BEST_SPLIT, Growth.NO_GAIN_FOR_C45)
        choice = ChosenSplits(
            winner, growth, score, barred, tied, taken_off, np.where(is_number, cost, np.nan), average
        )
        return self._unless_too_weak(choice, candidates)

    def _large_branches(self, candidates: Candidates) -> Ints:
        branches = candidates.branches
        is_large = self.target.rows(branches.sums) > MIN_BRANCH_ROWS - EPSILON
        is_large &= ~np.isnan(candidates.gains.weight)
        large = np.zeros(candidates.bits.shape, int)
        np.add.at(large, (branches.node[is_large], branches.attribute[is_large]), 1)
        return large

    def _has_many_values(self, nodes: OpenNodes) -> Flags:
        """The categorical attributes of high cardinality.

        The average gain leaves them out, unless every attribute is one of them.
        """
        values = [
            [len(own) * attribute.is_coded for own in self._values[position]]
            for position, attribute in enumerate(self.attributes)
        ]
        many = np.array(values) > _MANY_VALUES_SHARE * self.target.rows(nodes.root_sums) - EPSILON
        return np.asarray((many & ~many.all(axis=0)).T[nodes.tree])

    @staticmethod
    def why_threshold_moved(threshold: str) -> Message | None:
        return _(
            "C4.5 takes the best with enough rows on each side, and lowers it to a value in "
            "the data: {threshold}.",
            threshold=threshold,
        )

    @staticmethod
    def who_may_win(criterion: str) -> Message | None:
        branches = _(
            "Under C4.5, an attribute must have two branches of {least} rows or more.", least=MIN_BRANCH_ROWS
        )
        average = _(
            "It must also gain at least the average of those that do. That average leaves out attributes "
            "with at least {share:.0%} as many values as the table has rows, unless all have so many.",
            share=_MANY_VALUES_SHARE,
        )
        return sentences(branches, average if criterion == "gain-ratio" else None)

    def why_best(self) -> Message:
        if self.settings.criterion == "gain-ratio":
            return _("highest gain ratio of those with at least the average gain")
        return super().why_best()


def _scan_for_best(group: Ints, score: Floats, groups: int) -> Ints:
    """Visit each group's scores in order, from a best of 0, taking one only if it is better by EPSILON.

    Returns the place of each group's winner, or -1.
    """
    winner, best = np.full(groups, -1), np.zeros(groups)
    # Scores far below a group's greatest are overtaken anyway; leaving them out keeps the rounds few.
    running = np.flatnonzero(score >= greatest_by(group, score, groups)[group] - 100 * EPSILON)
    while len(running := running[score[running] > best[group[running]] + EPSILON]):
        taken = running[first_of_each(group[running])]
        winner[group[taken]], best[group[taken]] = taken, score[taken]
    return winner
