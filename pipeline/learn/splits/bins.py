"""A threshold lies on an edge between bins. If the target jumps there, those bins are counted by value.

Where the target changes gradually, a round edge is as good as any threshold near it. A jump, as at a legal
limit, may lie anywhere in the two bins beside the edge.
"""

import numpy as np

from ...model.arrays import Flags, Floats, Ints
from ..candidates import OpenNodes
from ..counts import Cells
from .divisions import NO_DIVISION, Divisions

# A jump makes the two bins differ at least half as much as the split's two sides do, even if it lies in the
# middle of a bin. Gains grow as the square of a difference, which gives 1/4; the rest allows for noise.
_LEAST_SHARE_OF_CONTRAST = 1 / 8
# Chance alone gives two bins so different less than once in a million times.
_LEAST_BITS_OF_A_JUMP = 20


def _beside_jumps(divisions: Divisions, nodes: OpenNodes) -> Flags:
    """The bins on both sides of each candidate's best edge, if the target jumps there."""
    cells, target, criterion = divisions.cells, divisions.target, divisions.settings.criterion
    edge: Ints = divisions.best[divisions.best != NO_DIVISION]
    edge = edge[~divisions.is_last[edge]]
    edge = edge[cells.is_bin[edge] | cells.is_bin[edge + 1]]
    below, above = cells.sums[:, edge], cells.sums[:, edge + 1]

    def gain(left: Floats, right: Floats) -> Floats:
        return target.gain_of_sides(target.total_impurity(left + right, criterion), left, right, criterion)

    whole = nodes.sums[:, cells.node_of[cells.candidate[edge]]]

    def contrast(*groups: Floats) -> Floats:
        """The gain of telling two groups apart, if each were as large as the node."""
        return gain(*(sums * (target.weight(whole) / target.weight(sums)) for sums in groups))

    a_bit = target.worth_of_a_bit(whole, criterion) * target.weight(whole)
    sides = contrast(divisions.left[:, edge], divisions.right[:, edge])
    is_jump = gain(below, above) >= _LEAST_BITS_OF_A_JUMP * a_bit
    is_jump &= contrast(below, above) >= _LEAST_SHARE_OF_CONTRAST * sides
    is_beside = np.zeros(len(cells.candidate), bool)
    is_beside[edge[is_jump]] = is_beside[edge[is_jump] + 1] = True
    return is_beside


def worth_opening(divisions: Divisions, nodes: OpenNodes) -> Flags:
    """The bins beside a jump, and any bin that holds all of a node's values and so has no edge to offer."""
    return (_beside_jumps(divisions, nodes) | _is_only(divisions.cells)) & divisions.cells.is_bin


def narrowed_by_splits(cells: Cells, nodes: OpenNodes) -> Flags:
    """Each node's only cell of an attribute that a split above it asks about.

    With no edge left, the attribute could never win again, however much the target depends on it.
    """
    return _is_only(cells) & nodes.asked[cells.node_of, cells.attribute_of][cells.candidate]


def _is_only(cells: Cells) -> Flags:
    return np.asarray(np.bincount(cells.candidate)[cells.candidate] == 1)


def cut_by_plans(cells: Cells, nodes: OpenNodes) -> Flags:
    """The bins that a plan's threshold cuts through."""
    is_cut = np.zeros(len(cells.candidate), bool)
    for node, plan in nodes.plans.items():
        is_planned = ((cells.node_of == node) & (cells.attribute_of == plan.attribute))[cells.candidate]
        for at in (at for split in plan.splits for at in split.thresholds or ()):
            is_cut |= is_planned & (cells.low < at) & (at < cells.high)
    return is_cut
