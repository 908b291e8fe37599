"""The score of a split in two, from the sums of its sides, and where the rows with no value go."""

import math
from typing import NamedTuple

import numpy as np

from ...model.arrays import Flags, Floats, Ints, ratio, sum_by
from ...model.attribute import LEFT, MISSING, RIGHT
from ...model.settings import Settings
from ...model.target import Target
from ..counts import Cells
from ..gains import Branches


def bits_to_name_a_set(values: Floats | Ints) -> Floats:
    """log₂(2^(V−1) − 1): there are 2^(V−1) − 1 ways to part V values in two."""
    halves = np.maximum(values, 2) - 1.0
    return np.asarray(halves + np.log2(1 - 0.5**halves))


def bits_to_name_a_short_set(values: Ints, size: int) -> Floats:
    """log₂ of the ways to set so many values apart, and a bit for each value after the first."""

    def bits(of: int) -> float:
        shorter = min(size, of - size)
        return math.log2(math.comb(of, shorter)) - (2 * shorter == of) + shorter - 1

    return np.array([bits(each) for each in values.tolist()], float)


class SideScores(NamedTuple):
    score: Floats  # the fall in impurity; -inf where a side would have too few rows
    missing_goes_left: Flags  # used only under `join`


class Sides:
    """Scores binary splits. In its methods, column i of `left` and `right` belongs to `candidate[i]`."""

    def __init__(self, cells: Cells, target: Target, settings: Settings) -> None:
        self.cells, self.target, self.settings = cells, target, settings
        self.known = cells.known
        whole = self.known + cells.missing
        self.has_missing: Flags = target.weight(cells.missing) > 0
        self._joins = settings.missing == "join" and bool(self.has_missing.any())
        self._before = self._impurity(self.known if settings.spreads else whole)
        if settings.missing == "branch":
            self._before -= self._impurity(cells.missing)
        self._weight = target.weight(whole)
        if cells.centres is not None:
            whole = target.with_centres(whole, cells.centres)
        self.tolerance = target.tolerance(whole)

    def _impurity(self, sums: Floats) -> Floats:
        return self.target.total_impurity(sums, self.settings.criterion)

    def _placements(self, candidate: Ints, left: Floats, right: Floats) -> list[tuple[Floats, Floats]]:
        if not self._joins:
            return [(left, right)]
        missing = self.cells.missing.take(candidate, axis=1)
        return [(left + missing, right), (left, right + missing)]

    def _fall(self, candidate: Ints, left: Floats, right: Floats) -> Floats:
        gain = self.target.gain_of_sides(self._before[candidate], left, right, self.settings.criterion)
        return np.asarray(gain / self._weight[candidate])

    def scored(self, candidate: Ints, left: Floats, right: Floats) -> SideScores:
        """Under `join`, rows with no value take the side where they gain most, and in a tie the larger."""
        weight = self.target.weight
        scores = [
            self._fall_if_large(candidate, *sides) for sides in self._placements(candidate, left, right)
        ]
        goes_left = weight(left) >= weight(right) * (1 - 1e-12)
        if not self._joins:
            return SideScores(scores[0], goes_left)
        with_left, with_right = np.where(weight(right) > 0, scores[0], -np.inf), scores[1]
        margin = self.tolerance[candidate] * np.where(goes_left, -1, 1)
        goes_left = with_left >= with_right + margin
        return SideScores(np.where(goes_left, with_left, with_right), goes_left)

    def _fall_if_large(self, candidate: Ints, left: Floats, right: Floats) -> Floats:
        fall, target = self._fall(candidate, left, right), self.target
        for side in (left, right) if self.settings.min_leaf else ():
            rows = target.rows(side)
            if self.settings.spreads:
                share = ratio(target.weight(side), target.weight(self.known)[candidate])
                rows = rows + share * target.rows(self.cells.missing)[candidate]
            fall[self.settings.is_too_small(rows)] = -np.inf
        return fall

    def branches(self, is_left: Flags, missing_side: Ints, has_split: Flags) -> Branches:
        """The sums of each candidate's sides, given the side of each cell and that of its missing rows."""
        cells, candidates = self.cells, self.cells.candidates
        sums = sum_by(cells.candidate * 3 + np.where(is_left, LEFT, RIGHT), cells.sums, candidates * 3)
        sums[:, np.arange(candidates) * 3 + missing_side] += cells.missing
        candidate, code = np.divmod(np.arange(candidates * 3), 3)
        every = Branches(cells.node_of[candidate], cells.attribute_of[candidate], code, sums)
        return every.where((self.target.weight(sums) > 0) & has_split[candidate])

    def missing_side(self, goes_left: Flags) -> Ints:
        """For each candidate: LEFT or RIGHT under `join`, and otherwise MISSING."""
        return np.where(self.settings.missing == "join", np.where(goes_left, LEFT, RIGHT), MISSING)
