"""Where C4.5 chooses differently from ID3, to the tolerances that make it agree with Weka's J48."""

import numpy as np

from ..options import Criterion
from ..tree import MISSING, NO_SPLIT, Flags, Floats, Ints
from .counts import Branches, Cells, first_of_each
from .cuts import NO_CUT, Cuts, greatest_by
from .gains import Gains, gain_ratio

EPSILON = 1e-6
MIN_BRANCH_ROWS = 2
_MOST_ROWS_ASKED_OF_A_SIDE = 25
_LEAST_GAP_TO_CUT = 1e-5
_MANY_VALUES_SHARE = 0.3
_AVERAGE_GAIN_SLACK = 1e-3


def scan_for_best(group: Ints, score: Floats, groups: int) -> Ints:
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


def majority(counts: Floats) -> Ints:
    """The first class that has, within EPSILON, the most rows."""
    return np.asarray(np.argmax(counts > counts.max(axis=0) - EPSILON, axis=0))


class TrainingSets:
    """What C4.5 remembers of each tree's whole training set. It is noted at the roots."""

    def __init__(self, root_counts: Floats, attributes: int) -> None:
        self._rows = root_counts.sum(axis=0)
        self._classes = np.count_nonzero(root_counts, axis=0)
        self._categories = np.zeros((len(self._rows), attributes))
        self._numbers: dict[int, list[Floats]] = {}

    def note_categories(self, branches: Branches) -> None:
        np.add.at(self._categories, (branches.node, branches.attribute), branches.code != MISSING)

    def note_numbers(self, attribute: int, cells: Cells) -> None:
        self._numbers[attribute] = [cells.low[cells.node == tree] for tree in range(len(self._rows))]

    def best_cuts(self, attribute: int, cuts: Cuts, tree: Ints) -> tuple[Ints, Floats, Ints]:
        """Each node's best cut of those with enough rows on both sides, its threshold, and their number."""
        cells = cuts.cells
        least = 0.1 * cuts.known.sum(axis=0) / self._classes[tree]
        least = np.clip(least, MIN_BRANCH_ROWS, _MOST_ROWS_ASKED_OF_A_SIDE)[cells.node] - EPSILON
        allowed = np.flatnonzero(
            (cuts.left.sum(axis=0) > least)
            & (cuts.right.sum(axis=0) > least)
            & (cells.high + _LEAST_GAP_TO_CUT < np.roll(cells.low, -1))
        )
        winner = scan_for_best(cells.node[allowed], cuts.score[allowed], cuts.nodes)
        found = winner >= 0
        best, threshold = np.full(cuts.nodes, NO_CUT), np.full(cuts.nodes, np.nan)
        best[found] = allowed[winner[found]]
        threshold[found] = cuts.thresholds(best[found])
        for number, values in enumerate(self._numbers[attribute]):
            # C4.5 lowers a threshold to a value that occurs in the training set.
            own = found & (tree == number)
            lowered = values[np.searchsorted(values, threshold[own] + EPSILON, side="right") - 1]
            threshold[own] = np.where(np.isfinite(lowered), lowered, threshold[own])
        return best, threshold, np.bincount(cells.node[allowed], minlength=cuts.nodes)

    def has_many_values(self, tree: Ints) -> Flags:
        many = self._categories > _MANY_VALUES_SHARE * self._rows[:, None] - EPSILON
        return np.asarray((many & ~many.all(axis=1, keepdims=True))[tree])


def eligible_scores(
    branches: Branches, gains: Gains, threshold_cost: Floats, has_many_values: Flags, criterion: Criterion
) -> Floats:
    """Each candidate's score, or -inf where C4.5 would not take it.

    A candidate needs two branches of two rows, and a numeric one must gain more than its threshold costs.
    For the gain ratio it must also gain at least the average.
    """
    is_large = (branches.counts.sum(axis=0) > MIN_BRANCH_ROWS - EPSILON) & ~np.isnan(gains.weight)
    large_branches = np.zeros(gains.gain.shape, int)
    np.add.at(large_branches, (branches.node[is_large], branches.attribute[is_large]), 1)
    gain = gains.gain - np.nan_to_num(threshold_cost)
    valid = (large_branches >= 2) & (np.isnan(threshold_cost) | (gain > EPSILON))
    if criterion != "gain-ratio":
        return np.where(valid, gain if criterion == "gain" else gains.gini_gain, -np.inf)
    averaged = valid & ~has_many_values
    number = averaged.sum(axis=1, keepdims=True)
    average = (gain * averaged).sum(axis=1, keepdims=True) / np.maximum(number, 1)
    eligible = valid & (number > 0) & (gain >= average - _AVERAGE_GAIN_SLACK)
    return np.where(eligible, gain_ratio(gain, gains.split_info), -np.inf)


def choose(scores: Floats, order: Ints) -> tuple[Ints, Flags]:
    """The winner at each node, or NO_SPLIT, and the attributes that score the same."""
    nodes, attributes = scores.shape
    winner = scan_for_best(np.repeat(np.arange(nodes), attributes), scores[:, order].ravel(), nodes)
    chosen = np.where(winner >= 0, order[winner % attributes], NO_SPLIT)
    best = np.where(winner >= 0, scores[np.arange(nodes), chosen], np.inf)
    return chosen, scores >= best[:, None] - EPSILON
