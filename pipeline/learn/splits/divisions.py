"""Every way to divide a candidate's ordered cells in two, scored for all candidates at once."""

from functools import cached_property

import numpy as np

from ...model.arrays import Floats, Ints, between, first_of_each, greatest_by
from ...model.settings import Settings
from ...model.target import Target
from ..counts import Cells
from .sides import Sides

NO_DIVISION = -1


class Divisions(Sides):
    """Division i sends a candidate's cells up to and including i to the left.

    Each side of it must have at least `least_rows` that have a value.
    """

    def __init__(self, cells: Cells, target: Target, settings: Settings, least_rows: float = 0.0) -> None:
        super().__init__(cells, target, settings)
        self._is_first = first_of_each(cells.candidate)
        self.is_last = np.roll(self._is_first, -1)
        self.left = self._running_sums()
        self.right = target.without(self.known.take(cells.candidate, axis=1), self.left)
        self.right[:, self.is_last] = 0
        self.score, self.missing_goes_left = self.scored(cells.candidate, self.left, self.right)

        # With every value on the left, a division still separates rows with a value from rows without.
        may_be_whole = self._is_first & (not settings.spreads) | (settings.missing == "join")
        self.is_allowed = (~self.is_last | (may_be_whole & self.has_missing[cells.candidate])) & (
            self.score > -np.inf
        )
        if least_rows:
            smaller = np.minimum(target.rows(self.left), target.rows(self.right))
            self.is_allowed &= self.is_last | (smaller >= least_rows)

    def _running_sums(self) -> Floats:
        """Cumulative sums, restarted at each candidate so that a small node is as precise as a large one."""
        sums, known, candidate = self.cells.sums, self.known, self.cells.candidate
        # With a numeric target, one node's sums may be so large that their rounding error exceeds the next
        # node's sums.
        if (scale := self.target.common_scale(known)) is None:
            return self._restarted(sums, known)
        of_cell = scale.take(candidate, axis=1)
        return self._restarted(sums / of_cell, known / scale) * of_cell

    def _restarted(self, sums: Floats, known: Floats) -> Floats:
        starts, running = np.flatnonzero(self._is_first), sums.copy()
        running[:, starts[1:]] -= known[:, self.cells.candidate[starts[:-1]]]
        np.cumsum(running, axis=1, out=running)
        rounding = running[:, starts] - sums[:, starts]
        if rounding.any():
            running -= np.repeat(rounding, np.diff(starts, append=sums.shape[1]), axis=1)
        return running

    @cached_property
    def best(self) -> Ints:
        """Each candidate's best division, the first if several tie, or NO_DIVISION."""
        candidate, score = self.cells.candidate, np.where(self.is_allowed, self.score, -np.inf)
        least = greatest_by(candidate, score, self.cells.candidates) - self.tolerance
        tied = np.flatnonzero(self.is_allowed & (score >= least[candidate]))
        first = tied[first_of_each(candidate[tied])]
        best = np.full(self.cells.candidates, NO_DIVISION)
        best[candidate[first]] = first
        return best

    def neighbours(self, division: Ints) -> tuple[Floats, Floats]:
        """The last value on the left of each division, and the first on the right, if there is one.

        A division after a bin lies on that bin's edge, which is then given twice.
        """
        cells = self.cells
        has_next = ~self.is_last[division] & (cells.low[division] == cells.high[division])
        return cells.high[division], np.where(has_next, cells.low[division + has_next], cells.high[division])

    def midpoints(self, division: Ints) -> Floats:
        return between(*self.neighbours(division))
