"""Every way to cut a numeric attribute in two, scored for all open nodes at once."""

from itertools import product

import numpy as np

from ..tree import LEFT, MISSING, RIGHT, Floats, Ints
from .counts import Branches, Cells, first_of_each, sum_by
from .impurity import total_entropy, total_gini
from .rules import TIE, Rules

NO_CUT = -1
_MOST_CLASSES_FOR_CORNERS = 4


class Cuts:
    """Cut i sends a node's cells up to and including i to the left."""

    def __init__(self, cells: Cells, rules: Rules) -> None:
        self.cells = cells
        self.nodes = cells.missing.shape[1]
        self._impurity = total_gini if rules.criterion == "gini" else total_entropy
        self._is_first = first_of_each(cells.node)
        self.is_cut = ~np.roll(self._is_first, -1)

        self.known = cells.known
        whole = self.known + cells.missing
        if rules.spreads:
            before = self._impurity(self.known)
        else:
            before = self._impurity(whole) - self._impurity(cells.missing)
            # One value still separates the rows that have it from those that don't.
            self.is_cut |= self._is_first & (cells.missing.sum(axis=0)[cells.node] > 0)
        self._before, self._n = before[cells.node], whole.sum(axis=0)[cells.node]

        self.left = self._running_counts()
        self.right = np.maximum(self.known.take(cells.node, axis=1) - self.left, 0)
        self.score = self._score(self.left, self.right)

    def _running_counts(self) -> Floats:
        """Sums that start afresh at each node, so that a small node is as precise as a large one."""
        counts, starts = self.cells.counts, np.flatnonzero(self._is_first)
        running = counts.copy()
        running[:, starts[1:]] -= self.known[:, self.cells.node[starts[:-1]]]
        np.cumsum(running, axis=1, out=running)
        rounding = running[:, starts] - counts[:, starts]
        if rounding.any():
            running -= np.repeat(rounding, np.diff(starts, append=counts.shape[1]), axis=1)
        return running

    def _score(self, left: Floats, right: Floats) -> Floats:
        """The gain, or the fall in the Gini index."""
        return np.asarray((self._before - self._impurity(left) - self._impurity(right)) / self._n)

    def best_score(self) -> Floats:
        return greatest_by(self.cells.node[self.is_cut], self.score[self.is_cut], self.nodes)

    def best(self) -> Ints:
        """Each node's best cut, the lowest if several tie, or NO_CUT."""
        node = self.cells.node
        tied = np.flatnonzero(self.is_cut & (self.score >= self.best_score()[node] - TIE))
        lowest = tied[first_of_each(node[tied])]
        best = np.full(self.nodes, NO_CUT)
        best[node[lowest]] = lowest
        return best

    def ceiling(self) -> Floats:
        """For each cell, a score that no cut inside it or at its edges can pass.

        The counts left of such a cut lie in a box between those at the cell's edges. Impurity is concave,
        so it is least at a corner. With too many corners, leaving the cell's rows out bounds it too.
        """
        counts = self.cells.counts
        below = np.maximum(self.left - counts, 0)
        if len(counts) > _MOST_CLASSES_FOR_CORNERS:
            return self._score(below, self.right)
        # At a node's first cell the roll brings another node's score, but there the lower edge cuts nothing
        # off, and scores no more than the upper edge.
        ceiling = np.maximum(self.score, np.where(self._is_first, -np.inf, np.roll(self.score, 1)))
        for corner in list(product((0.0, 1.0), repeat=len(counts)))[1:-1]:
            moved = counts * np.array(corner)[:, None]
            np.maximum(ceiling, self._score(below + moved, self.right + (counts - moved)), out=ceiling)
        return ceiling

    def thresholds(self, cut: Ints) -> Floats:
        """The midpoint of each cut's neighbours."""
        cells = self.cells
        following = np.minimum(cut + 1, len(cells.node) - 1)
        has_next = (following > cut) & (cells.node[following] == cells.node[cut])
        return midpoint(cells.high[cut], np.where(has_next, cells.low[following], cells.high[cut]))

    def branches(self, attribute: int, best: Ints) -> Branches:
        """The label counts of each node's cut: left, right and missing."""
        cells = self.cells
        code = np.where(np.arange(len(cells.node)) <= best[cells.node], LEFT, RIGHT)
        counts = sum_by(cells.node * 3 + code, cells.counts, self.nodes * 3)
        counts[:, MISSING::3] = cells.missing
        node, code = np.divmod(np.arange(self.nodes * 3), 3)
        every = Branches(node, np.full_like(node, attribute), code, counts)
        return every.where(counts.any(axis=0) & (best[node] != NO_CUT))


def greatest_by(group: Ints, score: Floats, groups: int) -> Floats:
    """The greatest score of each group, or -inf. The groups are in order."""
    greatest = np.full(groups, -np.inf)
    starts = np.flatnonzero(first_of_each(group))
    greatest[group[starts]] = np.maximum.reduceat(score, starts)
    return greatest


def midpoint(lower: Floats, upper: Floats) -> Floats:
    """A threshold t with lower <= t < upper: halfway, and finite if it can be."""
    with np.errstate(all="ignore"):
        middle = lower / 2 + upper / 2
        under_upper = np.where(np.isinf(upper), 0.0, upper - np.maximum(1, abs(upper)))
        middle = np.where(np.isneginf(lower), under_upper, middle)
        # Halfway from 0.36 to 0.403 is 0.3815 to a person, though doubles may give a neighbour of it.
        scale = 10.0 ** (14 - np.floor(np.log10(np.maximum(abs(lower), abs(upper)))))
        tidy = np.rint(middle * scale) / scale + 0.0
        middle = np.where((scale >= 1) & (scale <= 1e22) & (lower < tidy) & (tidy < upper), tidy, middle)
    return np.where((lower <= middle) & (middle < upper), middle, lower)
