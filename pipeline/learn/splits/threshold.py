"""A number or a date, split in two at a threshold."""

import math

import numpy as np

from ...model.split import NO_BRANCH, Split
from ..candidates import Columns, OpenNodes, Proposal
from ..methods.id3 import Id3
from .divisions import NO_DIVISION, Divisions

# `Split.branches`, by where rows with no value go: their own branch, LEFT, RIGHT, or (at -1) no branch.
_BRANCHES = [np.array(each, np.int16) for each in ([0, 1, 2], [0, 0, 1], [1, 0, 1], [NO_BRANCH, 0, 1])]
_KNOWN_OR_NOT = np.array([1, 0], np.int16)


def propose(divisions: Divisions, nodes: OpenNodes, method: Id3) -> Proposal:
    cells, attribute = divisions.cells, divisions.cells.attribute_of
    best, threshold, choices = method.thresholds(divisions, nodes)
    found = np.flatnonzero(best != NO_DIVISION)
    goes_left, lower, upper = np.zeros(len(best), bool), np.zeros(len(best)), np.zeros(len(best))
    goes_left[found] = divisions.missing_goes_left[best[found]]
    lower[found], upper[found] = divisions.neighbours(best[found])
    if method.settings.missing == "join":
        threshold[found[divisions.is_last[best[found]]]] = np.nan
    missing_side = divisions.missing_side(goes_left)
    routing = np.where(method.has_missing[attribute] & (not method.settings.spreads), missing_side, -1)

    def split(place: int) -> Split:
        position, middle = int(attribute[place]), float(threshold[place])
        if math.isnan(middle):
            return Split(position, (), _KNOWN_OR_NOT)
        at = method.threshold_in_tree(
            method.attributes[position], float(lower[place]), middle, float(upper[place])
        )
        return Split(position, (at,), _BRANCHES[routing[place]])

    is_left = np.arange(len(cells.candidate)) <= best[cells.candidate]
    return Proposal(
        "threshold",
        cells.node_of,
        attribute,
        divisions.branches(is_left, missing_side, best != NO_DIVISION),
        split,
        first_code=1 - method.has_missing_branch[attribute],
        missing_side=missing_side * divisions.has_missing,
        threshold=threshold,
        bits=np.log2(np.maximum(choices, 1)),
        is_best=np.bincount(cells.candidate, cells.is_bin, len(best)) == 0,
        listings={"stored_thresholds": _listing(divisions, nodes, method)},
    )


def _listing(divisions: Divisions, nodes: OpenNodes, method: Id3) -> Columns:
    """The thresholds of small nodes, for a student to compare with."""
    cells = divisions.cells
    is_threshold = divisions.is_allowed & ~(divisions.is_last & (method.settings.missing == "join"))
    listed = np.flatnonzero(is_threshold & method.is_listed(nodes)[cells.node_of][cells.candidate])
    return {
        "node": cells.node_of[cells.candidate[listed]],
        "attribute": cells.attribute_of[cells.candidate[listed]],
        "threshold": divisions.midpoints(listed),
        "n_left": method.target.weight(divisions.left[:, listed]),
        "gain": divisions.score[listed],
    }
