"""Every way to divide a candidate's ordered cells in two, scored for all candidates at once."""

import numpy as np

from ...model.arrays import Floats, Ints, first_of_each, greatest_by, sum_by
from ...model.attribute import LEFT, MISSING, RIGHT
from ...model.settings import Settings
from ...model.target import Target
from ..counts import Cells
from ..gains import Branches

NO_DIVISION = -1


class Divisions:
    """Division i sends a candidate's cells up to and including i to the left."""

    def __init__(self, cells: Cells, target: Target, settings: Settings) -> None:
        self.cells, self._target, self._criterion = cells, target, settings.criterion
        self._is_first = first_of_each(cells.candidate)
        self.is_allowed = ~np.roll(self._is_first, -1)

        self.known = cells.known
        whole = self.known + cells.missing
        if settings.spreads:
            before = self._impurity(self.known)
        else:
            before = self._impurity(whole) - self._impurity(cells.missing)
            # One value still separates the rows that have it from those that don't.
            self.is_allowed |= self._is_first & (target.weight(cells.missing) > 0)[cells.candidate]
        self._before, self._n = before[cells.candidate], target.weight(whole)[cells.candidate]
        self._tolerance = target.tolerance(whole)

        self.left = self._running_sums()
        self.right = np.maximum(self.known.take(cells.candidate, axis=1) - self.left, 0)
        self.score = self._score(self.left, self.right)

    def _impurity(self, sums: Floats) -> Floats:
        return self._target.total_impurity(sums, self._criterion)

    def _running_sums(self) -> Floats:
        """They start afresh at each candidate, so that a small node is as precise as a large one."""
        sums, starts = self.cells.sums, np.flatnonzero(self._is_first)
        running = sums.copy()
        running[:, starts[1:]] -= self.known[:, self.cells.candidate[starts[:-1]]]
        np.cumsum(running, axis=1, out=running)
        rounding = running[:, starts] - sums[:, starts]
        if rounding.any():
            running -= np.repeat(rounding, np.diff(starts, append=sums.shape[1]), axis=1)
        return running

    def _score(self, left: Floats, right: Floats) -> Floats:
        """The gain, or the fall in the Gini index."""
        return np.asarray((self._before - self._impurity(left) - self._impurity(right)) / self._n)

    def best_score(self) -> Floats:
        allowed = self.is_allowed
        return greatest_by(self.cells.candidate[allowed], self.score[allowed], self.cells.candidates)

    def best(self) -> Ints:
        """Each candidate's best division, the first if several tie, or NO_DIVISION."""
        candidate = self.cells.candidate
        tied = np.flatnonzero(
            self.is_allowed & (self.score >= (self.best_score() - self._tolerance)[candidate])
        )
        first = tied[first_of_each(candidate[tied])]
        best = np.full(self.cells.candidates, NO_DIVISION)
        best[candidate[first]] = first
        return best

    def ceiling(self) -> Floats:
        """For each cell, a score that no division inside it or at its edges can pass.

        Impurity is concave, so over the sums that could lie left of such a division it is least at a
        corner. With too many corners, leaving the cell's rows out bounds it too.
        """
        sums = self.cells.sums
        below = np.maximum(self.left - sums, 0)
        if not (corners := self._target.corners(sums)):
            return self._score(below, self.right)
        # At a candidate's first cell the roll brings another's score. There the lower edge divides nothing
        # off, and scores no more than the upper edge.
        ceiling = np.maximum(self.score, np.where(self._is_first, -np.inf, np.roll(self.score, 1)))
        for moved in corners:
            np.maximum(ceiling, self._score(below + moved, self.right + (sums - moved)), out=ceiling)
        return ceiling

    def branches(self, best: Ints) -> Branches:
        """The sums of each candidate's division: missing, left and right."""
        cells = self.cells
        code = np.where(np.arange(len(cells.candidate)) <= best[cells.candidate], LEFT, RIGHT)
        sums = sum_by(cells.candidate * 3 + code, cells.sums, cells.candidates * 3)
        sums[:, MISSING::3] = cells.missing
        candidate, code = np.divmod(np.arange(cells.candidates * 3), 3)
        every = Branches(cells.node_of[candidate], cells.attribute_of[candidate], code, sums)
        return every.where(sums.any(axis=0) & (best[candidate] != NO_DIVISION))

    def neighbours(self, division: Ints) -> tuple[Floats, Floats]:
        """The last value on the left of each division, and the first on the right, if there is one."""
        cells = self.cells
        following = np.minimum(division + 1, len(cells.candidate) - 1)
        has_next = (following > division) & (cells.candidate[following] == cells.candidate[division])
        return cells.high[division], np.where(has_next, cells.low[following], cells.high[division])

    def midpoints(self, division: Ints) -> Floats:
        """Thresholds t with lower <= t < upper: halfway, and finite if they can be."""
        lower, upper = self.neighbours(division)
        with np.errstate(all="ignore"):
            middle = lower / 2 + upper / 2
            under_upper = np.where(np.isinf(upper), 0.0, upper - np.maximum(1, abs(upper)))
            middle = np.where(np.isneginf(lower), under_upper, middle)
            # Halfway from 0.36 to 0.403 is 0.3815 to a person, though doubles may give a neighbour of it.
            scale = 10.0 ** (14 - np.floor(np.log10(np.maximum(abs(lower), abs(upper)))))
            tidy = np.rint(middle * scale) / scale + 0.0
            middle = np.where((scale >= 1) & (scale <= 1e22) & (lower < tidy) & (tidy < upper), tidy, middle)
        return np.where((lower <= middle) & (middle < upper), middle, lower)
